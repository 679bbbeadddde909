"""Cases' vectors on disk, so that an interrupted encoding resumes."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from casekin.core.errors import LibraryError
from casekin.core.records import Analysed, Floats
from casekin.retriever.dense import Encoder

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"


@dataclass(frozen=True)
class CachedEncoder:
    """A vector is kept under a hash of its text and its encoder. No query is kept."""

    encoder: Encoder
    identity: str
    file: Path

    def encode(self, texts: Sequence[Analysed], *, queries: bool = False) -> Floats:
        if queries:
            return self.encoder.encode(texts, queries=True)
        keys = [hashlib.sha256((self.identity + text.text).encode()).digest() for text in texts]
        try:
            with closing(sqlite3.connect(self.file, timeout=30)) as cache, cache:
                cache.execute(_TABLE)
                marks = ",".join("?" * len(keys))
                known = dict(cache.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", keys))
                if missing := {k: t for k, t in zip(keys, texts, strict=True) if k not in known}:
                    vectors = self.encoder.encode(list(missing.values())).astype("<f4")
                    fresh = dict(zip(missing, map(np.ndarray.tobytes, vectors), strict=True))
                    cache.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                    known |= fresh
        except sqlite3.Error as error:
            raise LibraryError(
                f"{self.file} cannot be used ({error}); check the disk, or delete that file"
            ) from error
        return np.stack([np.frombuffer(known[key], "<f4") for key in keys])
