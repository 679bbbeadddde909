"""A folder of arrays and JSON that knows when it is damaged. Models and indices are stored so."""

import io
import json
import mmap
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Loaded = TypeVar("Loaded")

_CHECKSUMS = "checksums.json"
_VALUES = "values.json"


class DamagedError(Exception):
    """A bundle's files are missing, or are not as they were written."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder} is damaged")
        self.folder = folder


@dataclass
class Bundle:
    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / _VALUES).write_text(json.dumps(self.values, ensure_ascii=False), "utf-8")
        for name, array in self.arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            # Written by Python, since numpy's own writer hides why a write failed.
            (folder / f"{name}.npy").write_bytes(buffer.getbuffer())
        checksums = {file.name: _checksum(file) for file in sorted(folder.iterdir())}
        (folder / _CHECKSUMS).write_text(json.dumps(checksums), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        """Arrays are mapped, not read. A writer may delete the folder at any moment."""
        try:
            checksums = dict(json.loads((folder / _CHECKSUMS).read_bytes()))
            intact = all(_checksum(folder / name) == value for name, value in checksums.items())
            if not intact or _VALUES not in checksums:
                raise DamagedError(folder)
            arrays = {
                name.removesuffix(".npy"): np.asarray(np.load(folder / name, mmap_mode="r"))
                for name in checksums
                if name != _VALUES
            }
            return cls(json.loads((folder / _VALUES).read_bytes()), arrays)
        except (FileNotFoundError, ValueError, TypeError) as error:
            raise DamagedError(folder) from error


class Latest(Generic[Loaded]):
    """Keeps what was last loaded from a folder, for any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Path, Loaded] = {}

    def get(self, folder: Path, load: Callable[[Path], Loaded]) -> Loaded:
        with self._lock:
            if folder not in (kept := self._kept):
                if not folder.is_dir():  # or a model hub would be asked for it
                    raise DamagedError(folder)
                kept = self._kept = {folder: load(folder)}
            return kept[folder]

    def put(self, folder: Path, loaded: Loaded) -> None:
        self._kept = {folder: loaded}

    def clear(self) -> None:
        self._kept = {}


def _checksum(file: Path) -> int:
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return zlib.crc32(data)
