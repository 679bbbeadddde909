"""Answer searches in several processes, since Python's threads share one core.

Each maps the same files, so the indices are in memory once.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import TypeVar

from casekin.inspection import has_torch_models
from casekin.library import Library

Answer = TypeVar("Answer")

MOST_WORKERS = 8  # unless more are asked for: each takes about 300 MB of its own


class SearchPool:
    """The workers start once two searches overlap, so one lawyer alone pays for none."""

    def __init__(self, folder: Path, workers: int | None) -> None:
        self._folder = folder
        self._size = workers or min(os.cpu_count() or 1, MOST_WORKERS)
        self._alone, self._starting = threading.Lock(), threading.Lock()
        self._pool: ProcessPoolExecutor | None = None

    def run(self, work: Callable[[Library], Answer], library: Library) -> Answer:
        """`library` is the one in the folder. `work` and its answer must be picklable."""
        if not self._pool and self._alone.acquire(blocking=False):
            try:
                return work(library)
            finally:
                self._alone.release()
        # A transformer uses every core itself, and each worker would hold a copy of it.
        if self._size == 1 or has_torch_models(library):
            return work(library)
        try:
            return (pool := self._started()).submit(_run, work, self._folder).result()
        except BrokenProcessPool:
            with self._starting:
                self._pool = None if self._pool is pool else self._pool
            return work(library)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _started(self) -> ProcessPoolExecutor:
        with self._starting:
            context = multiprocessing.get_context("spawn")
            self._pool = self._pool or ProcessPoolExecutor(self._size, context, _start_worker)
            return self._pool


def _start_worker() -> None:
    def end_with_the_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server finishes its requests first
    threading.Thread(target=end_with_the_server, daemon=True).start()


def _run(work: Callable[[Library], Answer], folder: Path) -> Answer:
    return work(_opened(folder))


@cache
def _opened(folder: Path) -> Library:
    return Library.open(folder)
