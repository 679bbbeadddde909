"""Number the words and nodes, so that a bag of them is stored as one small blob."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from itertools import compress, repeat

import numpy as np
from scipy import sparse

IN_LIST = "IN (SELECT value FROM json_each(?))"
_ENTRY = np.dtype([("id", "<i4"), ("value", "<f4")])


def as_list(values: Collection[object]) -> str:
    """The parameter of `IN_LIST`."""
    return json.dumps(list(values), ensure_ascii=False)


class Terms:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._sql = connection, connection.execute
        self._ids: dict[str, int] = {}
        self._names: list[str] = []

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
        row = np.frombuffer(blob, _ENTRY)
        if row.size and row["id"].max() >= len(self._names):
            query = "SELECT name FROM vocabulary WHERE id >= ? ORDER BY id"
            self._names += [name for (name,) in self._sql(query, (len(self._names),))]
        names = map(self._names.__getitem__, row["id"].tolist())
        return dict(zip(names, row["value"].astype(int).tolist(), strict=True))

    def stack(self, blobs: Sequence[bytes]) -> sparse.csr_array:
        """(bags, terms)."""
        entries = np.frombuffer(b"".join(blobs), _ENTRY)
        starts = np.cumsum([0, *map(len, blobs)]) // _ENTRY.itemsize
        starts = starts.astype(np.int32 if len(entries) < 2**31 else np.int64)
        parts = (entries["value"].copy(), entries["id"].copy(), starts)
        return sparse.csr_array(parts, shape=(len(blobs), len(self)))
