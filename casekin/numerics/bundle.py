"""A folder of arrays and JSON that knows when it is damaged. Models and indices are stored so."""

import io
import json
import mmap
import threading
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Loaded = TypeVar("Loaded")

_CHECKSUMS = "checksums.json"
_VALUES = "values.json"
_BLOCK = 1 << 16  # bytes


class DamagedError(Exception):
    """A bundle's files are missing, or are not as they were written."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder} is damaged")
        self.folder = folder


class Pieces:
    """An array that grows with a library. Each block is checked when it is first read."""

    def __init__(
        self, array: NDArray[Any], checksums: Sequence[int] = (), folder: Path = Path()
    ) -> None:
        """Without `checksums` it has just been made, and is trusted."""
        self._array, self._checksums, self._folder = np.ascontiguousarray(array), checksums, folder
        self._bytes = self._array.reshape(-1).view(np.uint8).data
        self._row_bytes = self._array[:1].nbytes
        # For each block, how many before it are yet to be checked.
        self._unchecked = np.arange(max(len(checksums), 1))
        blocks = -(-len(self._bytes) // _BLOCK)
        if checksums and (checksums[0], len(checksums)) != (self._shape_checksum(), 1 + blocks):
            raise DamagedError(folder)

    def __len__(self) -> int:
        return len(self._array)

    def checksums(self) -> list[int]:
        """Of its type and shape, and then of each block."""
        blocks = range(0, len(self._bytes), _BLOCK)
        return [self._shape_checksum(), *(zlib.crc32(self._bytes[at:][:_BLOCK]) for at in blocks)]

    def whole(self) -> NDArray[Any]:
        self._check(np.array([0]), np.array([len(self)]))
        return self._array

    def take(self, rows: NDArray[np.intp]) -> NDArray[Any]:
        self._check(rows, rows + 1)
        return self._array[rows]

    def joined(self, starts: NDArray[Any], ends: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
        self._check(starts, ends)
        parts = map(self._array.data.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        return np.frombuffer(b"".join(parts), self._array.dtype).astype(dtype)

    def _check(self, starts: NDArray[Any], ends: NDArray[Any]) -> None:
        if not (before := self._unchecked)[-1]:
            return
        first = starts.astype(np.int64) * self._row_bytes // _BLOCK
        last = -(-ends.astype(np.int64) * self._row_bytes // _BLOCK)
        if not (is_new := before[last] > before[first]).any():
            return
        is_left = np.diff(before)
        for block in {b for own in map(range, first[is_new], last[is_new]) for b in own}:
            data = self._bytes[block * _BLOCK :][:_BLOCK]
            if is_left[block] and zlib.crc32(data) != self._checksums[1 + block]:
                raise DamagedError(self._folder)
            is_left[block] = 0
        self._unchecked = np.append(0, is_left.cumsum())  # a race only repeats a check

    def _shape_checksum(self) -> int:
        return zlib.crc32(f"{self._array.dtype.str}{self._array.shape}".encode())


@dataclass
class Bundle:
    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    large: dict[str, Pieces] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / _VALUES).write_text(json.dumps(self.values, ensure_ascii=False), "utf-8")
        large = {name: pieces.whole() for name, pieces in self.large.items()}
        for name, array in (self.arrays | large).items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            # Written by Python, since numpy's own writer hides why a write failed.
            (folder / f"{name}.npy").write_bytes(buffer.getbuffer())
        by_block = {f"{name}.npy": pieces.checksums() for name, pieces in self.large.items()}
        checksums = {f.name: by_block.get(f.name) or _checksum(f) for f in sorted(folder.iterdir())}
        (folder / _CHECKSUMS).write_text(json.dumps(checksums), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        """Arrays are mapped, not read. A writer may delete the folder at any moment."""
        try:
            checksums = dict(json.loads((folder / _CHECKSUMS).read_bytes()))
            whole = {name: own for name, own in checksums.items() if not isinstance(own, list)}
            if _VALUES not in whole or any(_checksum(folder / n) != whole[n] for n in whole):
                raise DamagedError(folder)
            bundle = cls(json.loads((folder / _VALUES).read_bytes()))
            for name in (name for name in checksums if name != _VALUES):
                array, stem = np.asarray(np.load(folder / name, mmap_mode="r")), Path(name).stem
                if name in whole:
                    bundle.arrays[stem] = array
                else:
                    bundle.large[stem] = Pieces(array, checksums[name] or [0], folder)
            return bundle
        except (FileNotFoundError, ValueError, TypeError, EOFError) as error:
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
