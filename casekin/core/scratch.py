"""Temporary folders for private files. Making one clears those that killed processes left."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".casekin-scratch-"
_FILES, _LOCK = "files", "lock"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Only this user can enter it. It is in the system's temporary folder, or in `parent`."""
    parent = parent or Path(tempfile.gettempdir())
    _clear_abandoned(parent)
    root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        # The system frees the lock however the process ends.
        with FileLock(root / _LOCK, thread_local=False):
            (root / _FILES).mkdir()
            yield root / _FILES
    finally:
        shutil.rmtree(root, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    """A folder gets its `files` only once it is locked, so one that is just being made is safe."""
    for root in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # which includes a lock that is held
            is_own = os.name == "nt" or root.lstat().st_uid == os.getuid()
            if is_own and not root.is_symlink() and (root / _FILES).is_dir():
                FileLock(root / _LOCK).acquire(blocking=False).lock.release()
                shutil.rmtree(root)
