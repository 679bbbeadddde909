"""Tantivy, as the peer for phrases and updates. It has one token a character, as casekin has."""

from collections.abc import Iterable
from pathlib import Path

import tantivy

from casekin.backend.tokens import tokens


class Tantivy:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="spaces").build()
        self._index = tantivy.Index(schema, str(folder))
        analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build()
        self._index.register_tokenizer("spaces", analyser)

    def add(self, texts: Iterable[str]) -> None:
        writer = self._index.writer()
        for text in texts:
            writer.add_document(tantivy.Document(text=tokens(text)))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def count(self, phrase: str) -> int:
        query = tantivy.Query.phrase_query(self._index.schema, "text", tokens(phrase).split())
        return self._index.searcher().search(query, 1).count
