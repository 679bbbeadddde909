"""Cases' vectors on disk, so that an interrupted encoding resumes."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from casekin.core.errors import LibraryError
from casekin.core.records import Analysed, Floats
from casekin.neural.prepared import Prepared
from casekin.retriever.dense import Encoder

_TABLES = """CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS encoders (key BLOB PRIMARY KEY, identity TEXT NOT NULL)"""


@dataclass(frozen=True)
class CachedEncoder:
    """A vector is kept under a hash of its text and its encoder. No query is kept."""

    encoder: Encoder
    identity: str
    file: Path

    @cached_property
    def queries(self) -> Prepared[Floats]:
        encode = self.encoder.encode
        return Prepared(lambda texts: encode([Analysed(t, {}) for t in texts], queries=True))

    def encode(self, texts: Sequence[Analysed], *, queries: bool = False) -> Floats:
        if queries and len(texts) == 1:
            return self.queries.get(texts[0].text)[None]
        if queries:
            return self.encoder.encode(texts, queries=True)
        keys = [vector_key(self.identity, text.text) for text in texts]
        with _opened(self.file) as cache:
            marks = ",".join("?" * len(keys))
            known = dict(cache.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", keys))
            if missing := {k: t for k, t in zip(keys, texts, strict=True) if k not in known}:
                vectors = self.encoder.encode(list(missing.values())).astype("<f4")
                fresh = dict(zip(missing, map(np.ndarray.tobytes, vectors), strict=True))
                cache.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                known |= fresh
            owners = ((key, self.identity) for key in keys)
            cache.executemany("INSERT OR IGNORE INTO encoders VALUES (?, ?)", owners)
        return np.stack([np.frombuffer(known[key], "<f4") for key in keys])


def vector_key(identity: str, text: str) -> bytes:
    return hashlib.sha256((identity + text).encode()).digest()


def prune(file: Path, identity: str | None, keys: Collection[bytes]) -> None:
    """Delete these vectors, and all but this encoder's."""
    if identity is None:
        file.unlink(missing_ok=True)
    elif file.exists():
        with _opened(file) as cache:
            cache.executemany("DELETE FROM encoders WHERE key = ?", zip(keys))
            cache.execute("DELETE FROM encoders WHERE identity != ?", (identity,))
            cache.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM encoders)")
            cache.executescript("VACUUM")


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=30)) as cache, cache:
            cache.executescript(_TABLES)
            yield cache
    except sqlite3.Error as error:
        raise LibraryError(
            f"{file} cannot be used ({error}); check the disk, or delete that file"
        ) from error
