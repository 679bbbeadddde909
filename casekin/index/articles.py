"""The index of the loaded statutes' articles. It is in the library's folder, as they are."""

import copy
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from casekin.backend.embedded.arrays import Arrays, ArrayScorer, build_arrays
from casekin.backend.embedded.nearest import Nearest
from casekin.backend.interfaces import Schema
from casekin.backend.statutes import Statutes
from casekin.core.records import Analysed, Features, Floats, Progress, Provision
from casekin.index.fields import VECTOR
from casekin.law import LegalSystem
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever.articles import (
    FIELDS,
    ArticleDocument,
    article_bags,
    full_text,
    latest_editions,
)
from casekin.retriever.bm25 import lucene_postings
from casekin.retriever.dense import Encoder

_BATCH = 512  # articles for a transformer: what an interruption may cost


def build_article_index(
    documents: Sequence[ArticleDocument],
    law: LegalSystem,
    transformer: Encoder | None,
    progress: Progress,
) -> Bundle:
    """A term is found by its hash, so that opening the index reads no vocabulary."""
    bags = []
    for done, document in enumerate(documents, start=1):
        bags.append(article_bags(document, law))
        progress("Indexing articles", done, len(documents))
    terms = sorted({term for own in bags for bag in own.values() for term in bag}, key=_hash)
    columns = Vocabulary(terms, np.ones(len(terms), np.int32), 1)

    def matrix_of(field: str) -> sparse.csr_array | Floats:
        if transformer and field == VECTOR:
            return article_vectors(documents, law, transformer, progress)
        return lucene_postings(columns.counts([own[field] for own in bags]), FIELDS[field]).T

    # Each field has its own b, so it is stored with its scores ready.
    schema: Schema = {
        **dict.fromkeys(FIELDS, "sparse"),
        **({VECTOR: "dense"} if transformer else {}),
    }
    names = [str(document.provision) for document in documents]
    bundle = build_arrays(names, range(len(names)), names, schema, matrix_of)
    bundle.arrays["hashes"] = np.array([*map(_hash, terms)], np.uint32)
    bundle.arrays["priors"] = np.array([document.prior for document in documents], np.float32)
    return bundle


class ArticleIndex:
    def __init__(self, folder: Path) -> None:
        bundle = Bundle.load(folder)
        self._arrays, self._hashes = Arrays(bundle, "cpu"), bundle.arrays["hashes"]
        self.priors: Floats = bundle.arrays["priors"]

    def with_vectors(self, vectors: Floats) -> "ArticleIndex":
        """For an encoder that is being validated."""
        index = copy.copy(self)
        index._arrays = copy.copy(self._arrays)
        index._arrays.dense = {VECTOR: Nearest(vectors, None, "cpu")}
        return index

    def scores(self, features: Features) -> dict[str, Floats]:
        """Of every article, in each of the features' fields."""
        return ArrayScorer(self._arrays, features, self._columns, lambda _: ()).score_all()

    def document(self, row: int, statutes: Statutes, law: LegalSystem) -> ArticleDocument:
        provision = Provision.parse(self._arrays.ids[row])
        return latest_editions(statutes.articles(provision.act, provision.article), law)[0]

    def _columns(self, terms: Collection[str]) -> dict[str, int]:
        wanted = np.array([*map(_hash, terms)], np.uint32)
        places = np.searchsorted(self._hashes, wanted).clip(max=len(self._hashes) - 1)
        found = zip(terms, places.tolist(), self._hashes[places] == wanted, strict=True)
        return {term: place for term, place, is_known in found if is_known}


def article_vectors(
    documents: Sequence[ArticleDocument], law: LegalSystem, transformer: Encoder, progress: Progress
) -> Floats:
    parts = []
    for start in range(0, len(documents), _BATCH):
        batch = documents[start : start + _BATCH]
        parts.append(transformer.encode([Analysed(full_text(own, law), {}) for own in batch]))
        progress("Encoding articles", start + len(batch), len(documents))
    return np.concatenate(parts)


def _hash(term: str) -> int:
    return zlib.crc32(term.encode(errors="surrogatepass"))
