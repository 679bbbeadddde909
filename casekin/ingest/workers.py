"""Run readers and parsers in worker processes, so that no file can crash or freeze the caller.

`multiprocessing` would run the caller's script again, and cannot tell which task killed a worker.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from casekin.core import limits
from casekin.core.errors import InputError, LibraryError
from casekin.core.messages import Message
from casekin.ingest.worker import Reply, begin_task

Item = TypeVar("Item")
Result = TypeVar("Result")

# The package's `__init__` is not run, since it imports all of casekin.
_START = """
import importlib.util, sys
sys.path[:] = sys.argv[2:]
sys.modules["casekin"] = importlib.util.module_from_spec(importlib.util.find_spec("casekin"))
from casekin.ingest.worker import serve
serve(int(sys.argv[1]))
"""
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": str(sys.flags.utf8_mode)}
_IDLE_SECONDS = 60  # after which a worker that has no job is ended
_MOST_KEPT_BYTES = 400 * limits.MB  # a worker that has grown beyond this is not used again
_READ_AHEAD_BYTES = limits.MB


class WorkerLostError(InputError):
    """A task crashed its worker, or overran."""


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", _START, str(os.getpid())]
        try:
            self.process = subprocess.Popen(
                [*command, *map(os.path.abspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=tempfile.gettempdir(),  # Windows could not delete the caller's folder
                env=os.environ | _ENVIRONMENT,
                # Ctrl-C reaches the caller alone, which ends its workers.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise LibraryError(Message("worker_not_started", cause=error)) from error
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.pipes = self.process.stdin, self.process.stdout, self.process.stderr
        self.idle_timer: threading.Timer | None = None
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # the user's pipes may have reached their quota
                fcntl.fcntl(self.pipes[1], fcntl.F_SETPIPE_SZ, _READ_AHEAD_BYTES)

    def send(self, job: bytes) -> bool:
        """Whether it has begun."""
        with suppress(OSError):
            self.pipes[0].write(job)
            self.pipes[0].flush()
        return self.receive() is not None

    def receive(self) -> tuple[Reply, Any] | None:
        """None if it has ended."""
        try:
            kind, value = pickle.load(self.pipes[1])
        except (EOFError, pickle.UnpicklingError):
            return None
        return kind, value

    def has_grown(self) -> bool:
        import psutil

        try:
            worker = psutil.Process(self.process.pid)
            family = [worker, *worker.children()] if sys.platform == "win32" else [worker]
            return sum(process.memory_info().rss for process in family) > _MOST_KEPT_BYTES
        except psutil.Error:
            return True

    def end(self) -> str:
        """The last line of its watchdog, or of a start that failed."""
        self.process.kill()
        self.process.wait()
        said = "" if self.pipes[2].closed else self.pipes[2].read().decode(errors="replace")
        for pipe in self.pipes:
            with suppress(OSError):
                pipe.close()
        return said.strip().rpartition("\n")[2]


class _Pool:
    """The idle workers, which all threads and libraries share."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked child must not use its parent's."""
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []

    def start(self, job: bytes) -> _Worker:
        while True:
            with self._lock:
                idle = self._idle.pop() if self._idle else None
            worker = idle or _Worker()
            if worker.idle_timer:
                worker.idle_timer.cancel()
            try:
                if worker.send(job):
                    return worker
            except BaseException:
                worker.end()
                raise
            cause = worker.end()
            if not idle:
                raise LibraryError(Message("worker_not_started", cause=cause))

    def keep(self, worker: _Worker) -> None:
        worker.idle_timer = threading.Timer(_IDLE_SECONDS, self._retire, [worker])
        worker.idle_timer.daemon = True
        worker.idle_timer.start()
        with self._lock:
            self._idle.append(worker)

    def close(self) -> None:
        for worker in [*self._idle]:
            self._retire(worker)

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker not in self._idle:
                return
            self._idle.remove(worker)
        worker.end()


_pool = _Pool()
atexit.register(_pool.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.forget)


class Crew:
    """The workers that several threads wait on, so that another can stop them all."""

    def __init__(self) -> None:
        self.busy: set[_Worker] = set()
        self.is_dismissed = False

    def dismiss(self) -> None:
        self.is_dismissed = True
        for worker in [*self.busy]:
            worker.process.kill()


def stream(
    function: Callable[..., Iterable[Result]], *arguments: object, crew: Crew | None = None
) -> Generator[Result, None, None]:
    """What a generator function yields in a worker. Raises `InputError` if it fails there."""
    worker, reply = _pool.start(pickle.dumps((function, arguments))), None
    crew = crew or Crew()
    crew.busy.add(worker)
    try:
        while not crew.is_dismissed and (reply := worker.receive()) and reply[0] == "result":
            yield reply[1]
    finally:
        crew.busy.remove(worker)
        if reply and reply[0] != "result" and not (crew.is_dismissed or worker.has_grown()):
            _pool.keep(worker)
        else:
            overrun = worker.end()
    if crew.is_dismissed:
        raise CancelledError
    if not reply:
        is_known = overrun in ("time", "memory")
        raise WorkerLostError(Message(f"over_{overrun}" if is_known else "reader_crashed"))
    if reply[0] == "failed":
        raise InputError(reply[1])


def each(
    function: Callable[[Item], Result], items: Sequence[Item], crew: Crew | None = None
) -> Iterator[Result | InputError]:
    """The result for each item, or why there is none."""
    done = 0
    while done < len(items):
        try:
            for result in stream(_map, function, items[done:], crew=crew):
                done += 1
                yield result
        except InputError as error:
            if done < len(items):
                done += 1
                yield error


def _map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    for item in items:
        begin_task()
        yield function(item)
