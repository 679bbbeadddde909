"""The index as segments that never change. An update adds one, and small ones are merged."""

import hashlib
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from casekin.backend.embedded import nearest
from casekin.backend.embedded.postings import Postings
from casekin.core.settings import Device
from casekin.numerics.bundle import Bundle, Pieces


def build_segment(
    ids: Sequence[str], keys: Sequence[int], texts: Sequence[int], fields: Mapping[str, Any]
) -> Bundle:
    """`fields` has each one's (rows, terms) or (rows, dimensions). `ids` must be ascending."""
    bundle = Bundle({"ids": ids, "dense": [], "sparse": []})
    bundle.arrays |= {"keys": np.array(keys, np.int64), "texts": np.array(texts, np.int64)}
    for field, matrix in fields.items():
        bundle.values["sparse" if sparse.issparse(matrix) else "dense"].append(field)
        if sparse.issparse(matrix):
            Postings.store(matrix, bundle, field)
        else:
            bundle.large[field] = Pieces(matrix)
            if len(ids) >= nearest.APPROXIMATE_FROM:
                bundle.large[f"{field}-clusters"] = Pieces(nearest.cluster(matrix))
    return bundle


def text_number(fingerprint: str) -> int:
    return int.from_bytes(hashlib.sha256(fingerprint.encode()).digest()[:8], signed=True)


class Segment:
    """Its rows are in order of id, which breaks ties."""

    def __init__(self, bundle: Bundle, device: Device) -> None:
        self.ids: list[str] = bundle.values["ids"]
        self.keys = bundle.arrays["keys"]
        self.texts = bundle.arrays["texts"]  # equal for copies of one judgment
        self.postings = {
            field: Postings.restore(bundle, field) for field in bundle.values["sparse"]
        }
        self.dense = {
            field: nearest.Nearest(
                bundle.large[field], bundle.large.get(f"{field}-clusters"), device
            )
            for field in bundle.values["dense"]
        }

    @cached_property
    def rows(self) -> dict[str, int]:
        return {own: row for row, own in enumerate(self.ids)}


def merged(segments: Sequence[Segment], gone: Collection[int], width: int) -> Bundle | None:
    """One segment, without the cases of these keys. `width` is the number of terms."""
    ids = [own for segment in segments for own in segment.ids]
    keys = np.concatenate([segment.keys for segment in segments])
    if not (rows := sorted(np.flatnonzero(~np.isin(keys, [*gone])).tolist(), key=ids.__getitem__)):
        return None
    fields = {
        field: sparse.vstack([own.postings[field].matrix(width) for own in segments], "csr")[rows]
        for field in segments[0].postings
    }
    for field in segments[0].dense:
        fields[field] = np.concatenate([own.dense[field].vectors.whole() for own in segments])[rows]
    texts = np.concatenate([segment.texts for segment in segments])[rows]
    return build_segment([ids[row] for row in rows], keys[rows].tolist(), texts.tolist(), fields)


def to_merge(sizes: Sequence[int]) -> int:
    """How many of the last. Sizes then fall by more than half, so that there are few segments.

    A case is rewritten only as often as the number of those that came with and after it doubles.
    """
    count = 1
    while count < len(sizes) and 2 * sum(sizes[-count:]) >= sizes[-count - 1]:
        count += 1
    return count


class Segments:
    """Those of one state of a library."""

    def __init__(self, by_name: Mapping[str, Segment]) -> None:
        self.by_name, self.all = by_name, [*by_name.values()]
        self.size = sum(len(segment.ids) for segment in self.all)
        self._numbers: dict[str, int] = {}  # of the terms that queries have used

    def numbers(
        self, terms: Collection[str], look_up: Callable[[Collection[str]], Mapping[str, int]]
    ) -> Mapping[str, int]:
        if unknown := [term for term in terms if term not in self._numbers]:
            self._numbers.update(look_up(unknown))
        return self._numbers


class SegmentLoader:
    """Keeps the last that were asked for, for any thread."""

    def __init__(self, folder: Path, device: Device) -> None:
        self._folder, self._device = folder, device
        self._lock = threading.Lock()
        self._kept = Segments({})

    def get(self, names: Sequence[str]) -> Segments:
        with self._lock:
            if [*(kept := self._kept).by_name] != names:
                loaded = {name: kept.by_name.get(name) or self._load(name) for name in names}
                kept = self._kept = Segments(loaded)
            return kept

    def clear(self) -> None:
        self._kept = Segments({})

    def _load(self, name: str) -> Segment:
        return Segment(Bundle.load(self._folder / name), self._device)
