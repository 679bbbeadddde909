"""Every Chinese judgment of the public data, parsed, without building a library."""

from collections.abc import Iterator
from pathlib import Path

from casekin.core.records import Case, Document
from casekin.ingest.columns import Columns
from casekin.ingest.files import walk
from casekin.ingest.reading import read_documents
from casekin.law import china

SOURCES = {
    "LeCaRD": "lecard/data/candidates",
    "user-files": "user-files",
    "clcr": "clcr/corpus.jsonl",
}


def judgments(data: Path, source: str) -> Iterator[Case]:
    """Each text once: LeCaRD repeats a judgment under every query that has it in its pool."""
    seen = set()
    for file in walk([data / SOURCES[source]], is_library=lambda folder: False):
        for document in read_documents(file, Columns()):
            if isinstance(document, Document) and hash(document.text) not in seen:
                seen.add(hash(document.text))
                text = china.normalise(document.text)
                yield china.parse_judgment(document.id or document.source, text, document.stated)
