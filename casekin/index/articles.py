"""The index of the loaded statutes' articles. It is in the library's folder, as they are."""

import copy
import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

from casekin.backend.embedded.postings import Postings
from casekin.backend.embedded.scoring import field_scores
from casekin.backend.statutes import Statutes
from casekin.core.records import Analysed, Floats, Progress, Provision
from casekin.index.fields import VECTOR
from casekin.law import LegalSystem
from casekin.numerics.bundle import Bundle, Pieces
from casekin.numerics.vocabulary import Bag
from casekin.retriever.articles import (
    FIELDS,
    ArticleDocument,
    article_bags,
    full_text,
    latest_editions,
)
from casekin.retriever.dense import Encoder

_MOST_KEPT = 5000
_BATCH = 512  # articles for a transformer: what an interruption may cost


def build_article_index(
    documents: Sequence[ArticleDocument],
    law: LegalSystem,
    transformer: Encoder | None,
    progress: Progress,
) -> Bundle:
    """A term is found by its hash, so that opening the index reads no vocabulary."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    fields = {field: (array("f"), array("i"), array("i", [0])) for field in FIELDS}
    for done, document in enumerate(documents, start=1):
        for field, bag in article_bags(document, law).items():
            counts, terms, starts = fields[field]
            counts.extend(bag.values())
            terms.extend(map(numbers.__getitem__, bag))
            starts.append(len(terms))
        progress("Indexing articles", done, len(documents))
    hashes, columns = np.unique(np.fromiter(map(_hash, numbers), np.uint32), return_inverse=True)

    bundle = Bundle({"names": [str(document.provision) for document in documents]})
    for field, (counts, terms, starts) in fields.items():
        parts = np.array(counts), columns[np.array(terms)], np.array(starts)
        matrix = sparse.csr_array(parts, shape=(len(documents), len(hashes)))
        Postings.store(matrix, bundle, field)
    if transformer:
        bundle.large[VECTOR] = Pieces(article_vectors(documents, law, transformer, progress))
    bundle.arrays["hashes"] = hashes
    bundle.arrays["priors"] = np.array([document.prior for document in documents], np.float32)
    return bundle


class ArticleIndex:
    def __init__(self, folder: Path) -> None:
        bundle = Bundle.load(folder)
        self._names: list[str] = bundle.values["names"]
        self._postings = {f: Postings.restore(bundle, f) for f in FIELDS}
        self._vectors, self._hashes = bundle.large.get(VECTOR), bundle.arrays["hashes"]
        self._read: dict[int, ArticleDocument] = {}
        self.priors: Floats = bundle.arrays["priors"]

    def with_vectors(self, vectors: Floats) -> "ArticleIndex":
        """For an encoder that is being validated."""
        index = copy.copy(self)
        index._vectors = Pieces(vectors)
        return index

    def scores(self, bags: Mapping[str, Bag]) -> dict[str, Floats]:
        """The BM25 of every article, in each of `FIELDS`."""
        columns = self._columns({term for bag in bags.values() for term in bag})
        return {
            field: field_scores([self._postings[field]], bag, columns, FIELDS[field])[0]
            for field, bag in bags.items()
        }

    def cosines(self, vector: Floats) -> Floats:
        assert self._vectors is not None  # an encoder is adopted with its vectors
        cosines: Floats = self._vectors.whole() @ vector
        return cosines

    def document(self, row: int, statutes: Statutes, law: LegalSystem) -> ArticleDocument:
        """Those that were read lately are kept: this index is replaced if any article changes."""
        if not (known := self._read.get(row)):
            provision = Provision.parse(self._names[row])
            known = latest_editions(statutes.articles(provision.act, provision.article), law)[0]
            self._read = self._read if len(self._read) < _MOST_KEPT else {}
            self._read[row] = known
        return known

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
