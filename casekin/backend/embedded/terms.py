"""Number the words and nodes, so that a bag of them is stored as one small blob."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress, filterfalse, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.backend import packing
from casekin.backend.embedded.postings import Numbers

IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_list(values: Collection[object]) -> str:
    """The parameter of `IN_LIST`."""
    return json.dumps(list(values), ensure_ascii=False)


class Terms:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._sql = connection, connection.execute
        self._ids: dict[str, int] = {}
        self._names: dict[int, str] = {}

    def __len__(self) -> int:
        return int(self._sql("SELECT coalesce(max(id) + 1, 0) FROM vocabulary").fetchone()[0])

    def ids(self, names: Collection[str]) -> dict[str, int]:
        """Of those names that are known."""
        return dict(
            self._sql(f"SELECT name, id FROM vocabulary WHERE name {IN_LIST}", (as_list(names),))
        )

    def names(self, ids: Collection[int]) -> dict[int, str]:
        return dict(
            self._sql(f"SELECT id, name FROM vocabulary WHERE id {IN_LIST}", (as_list(ids),))
        )

    def pack_counts(self, bag: Mapping[str, int]) -> bytes:
        """The numbers and the counts, whose high bytes take little room side by side.

        They keep the text's order, or sums would be rounded differently in each library.
        """
        counts = np.fromiter(bag.values(), np.int32, len(bag))
        numbers = np.concatenate([self._numbered([*bag]), counts]).astype("<u4")
        return packing.compress(numbers.view(np.uint8).reshape(-1, 4).T.tobytes())

    def unpack_counts(self, blob: bytes) -> dict[str, int]:
        planes = np.frombuffer(packing.decompress(blob), np.uint8).reshape(4, -1)
        numbers, counts = planes.T.copy().view("<u4").reshape(2, -1)
        ids, known = numbers.tolist(), self._names
        if unseen := [*filterfalse(known.__contains__, ids)]:
            known.update(self.names(unseen))
        return dict(zip(map(known.__getitem__, ids), counts.tolist(), strict=True))

    def matrix(self, bags: Sequence[Mapping[str, float]]) -> sparse.csr_array:
        """(bags, terms)."""
        ids = self._numbered([*chain.from_iterable(bags)])
        values = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
        starts = np.cumsum([0, *map(len, bags)], dtype=np.int32)
        return sparse.csr_array((values, ids, starts), shape=(len(bags), len(self)))

    def keep_only(self, used: Iterable[Numbers]) -> None:
        """Delete all other terms. These keep their numbers."""
        is_unused = np.ones(len(self), bool)
        for own in used:
            is_unused[own] = False
        unused = as_list(np.flatnonzero(is_unused).tolist())
        self._sql(f"DELETE FROM vocabulary WHERE id {IN_LIST}", (unused,))
        self._ids, self._names = {}, {}

    def _numbered(self, names: Sequence[str]) -> NDArray[np.int32]:
        """A new name gets the next number."""
        known = self._ids
        ids = np.fromiter(map(known.get, names, repeat(-1)), np.int32, len(names))
        if unseen := [*compress(names, (ids < 0).tolist())]:
            known.update(self.ids(distinct := dict.fromkeys(unseen)))
            numbered = [*enumerate(filterfalse(known.__contains__, distinct), len(self))]
            self._connection.executemany("INSERT INTO vocabulary VALUES (?, ?)", numbered)
            known.update((name, number) for number, name in numbered)
            ids[ids < 0] = [known[name] for name in unseen]
        return ids
