"""Number the words and nodes, so that a bag of them is stored as one small blob."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress, filterfalse, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

IN_LIST = "IN (SELECT value FROM json_each(?))"
_ENTRY = np.dtype([("id", "<i4"), ("value", "<f4")])
_LEAST_VALUE = 1e-30  # a number whose last byte is lost is smaller


def as_list(values: Collection[object]) -> str:
    """The parameter of `IN_LIST`."""
    return json.dumps(list(values), ensure_ascii=False)


def _entries(blob: bytes) -> NDArray[np.void]:
    entries = np.frombuffer(blob, _ENTRY)
    if (entries["value"] < _LEAST_VALUE).any():
        raise sqlite3.DatabaseError("a case's terms are zeroed")
    return entries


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

    def pack(self, bag: Mapping[str, float]) -> bytes:
        known, row = self._ids, np.empty(len(bag), _ENTRY)
        ids = np.fromiter(map(known.get, bag, repeat(-1)), np.int32, len(bag))
        if unseen := [*compress(bag, (ids < 0).tolist())]:
            known.update(self.ids(unseen))
            numbered = [*enumerate((name for name in unseen if name not in known), len(self))]
            self._connection.executemany("INSERT INTO vocabulary VALUES (?, ?)", numbered)
            known.update((name, number) for number, name in numbered)
            ids[ids < 0] = [known[name] for name in unseen]
        row["id"], row["value"] = ids, np.fromiter(bag.values(), np.float32, len(bag))
        return row.tobytes()

    def unpack_counts(self, blob: bytes) -> dict[str, int]:
        row = _entries(blob)
        ids, known = row["id"].tolist(), self._names
        if unseen := [*filterfalse(known.__contains__, ids)]:
            query = f"SELECT id, name FROM vocabulary WHERE id {IN_LIST}"
            known.update(self._sql(query, (as_list(unseen),)))
        return dict(
            zip(map(known.__getitem__, ids), row["value"].astype(int).tolist(), strict=True)
        )

    def keep_only(self, blobs: Iterable[bytes]) -> None:
        """Delete the terms that none of these bags has. The others keep their numbers."""
        is_unused = np.ones(len(self), bool)
        for blob in blobs:
            is_unused[_entries(blob)["id"]] = False
        unused = as_list(np.flatnonzero(is_unused).tolist())
        self._sql(f"DELETE FROM vocabulary WHERE id {IN_LIST}", (unused,))
        self._ids, self._names = {}, {}

    def stack(self, blobs: Sequence[bytes]) -> sparse.csr_array:
        """(bags, terms)."""
        entries = _entries(b"".join(blobs))
        starts = np.cumsum([0, *map(len, blobs)]) // _ENTRY.itemsize
        starts = starts.astype(np.int32 if len(entries) < 2**31 else np.int64)
        parts = (entries["value"].copy(), entries["id"].copy(), starts)
        return sparse.csr_array(parts, shape=(len(blobs), len(self)))
