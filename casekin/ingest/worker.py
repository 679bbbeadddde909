"""Inside a worker process: run the caller's jobs, and tell the watchdog what each task may use."""

import copyreg
import io
import os
import pickle
import secrets
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message

Reply = Literal["begun", "result", "failed", "done"]


class _Budget:
    def __init__(self) -> None:
        self.watchdog: IO[bytes] | None = None  # outside a worker there is none, and no limit
        self.task, self.seconds, self.memory = 0, 0.0, 0
        self.scratch: Path | None = None

    def tell(self, *, is_running: bool = True) -> None:
        if self.watchdog:
            self.watchdog.write(
                b"%d %f %d %d\n" % (self.task, self.seconds, self.memory, is_running)
            )


_budget = _Budget()


def begin_task() -> None:
    """What follows is one file or one text, with limits of its own."""
    _budget.task += 1
    _budget.seconds, _budget.memory = limits.TASK_SECONDS, limits.TASK_BYTES
    _budget.tell()


def allow(seconds: float = 0, memory: int = 0) -> None:
    """Raise the task's limits to these, if they are lower."""
    _budget.seconds, _budget.memory = max(_budget.seconds, seconds), max(_budget.memory, memory)
    _budget.tell()


def extend(seconds: float) -> None:
    """Add to the task's time, before a step that is honestly long, such as a page of OCR."""
    allow(_budget.seconds + seconds)


def scratch_folder() -> Path | None:
    """It lasts as long as the worker, however that ends. None outside a worker."""
    if _budget.scratch:
        _budget.scratch.mkdir(mode=0o700, exist_ok=True)
    return _budget.scratch


def serve(caller: int) -> None:
    """A job is a generator function and its arguments."""
    jobs, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    _budget.scratch = Path(tempfile.gettempdir(), f"casekin-worker-{secrets.token_hex(8)}")
    script = Path(__file__).with_name("watchdog.py")
    watchdog = subprocess.Popen(
        [sys.executable, "-P", script, str(caller), str(os.getpid()), _budget.scratch],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert watchdog.stdout
    if not watchdog.stdout.readline():
        return
    _budget.watchdog = watchdog.stdin
    # Nothing that a library prints may reach the caller.
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

    def reply(kind: Reply, value: object = None) -> None:
        pickler = pickle.Pickler(data := io.BytesIO())
        pickler.dispatch_table = copyreg.dispatch_table | {Message: _without_errors}
        pickler.dump((kind, value))
        _budget.tell(is_running=False)  # the caller may be slow to take it
        replies.write(data.getbuffer())
        replies.flush()

    while jobs.peek(1):
        function, arguments = pickle.load(jobs)
        reply("begun")
        begin_task()
        try:
            for result in function(*arguments):
                reply("result", result)
                _budget.tell()
        except BaseException as error:  # a panic in Rust is no `Exception`
            reply("failed", _cause(error))
        else:
            reply("done")
        arguments = result = None


def _without_errors(message: Message) -> tuple[Any, ...]:
    """A library's error may hold the whole file, or refuse to be pickled. Its words are enough."""
    values = dict(message.values)
    for name, value in message.values.items():
        if isinstance(value, Exception):
            values[name] = value.args[0] if isinstance(value, InputError) else str(value)
    return partial(Message, message.key, **values), ()


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return error.args[0]  # type: ignore[no-any-return]
    if isinstance(error, MemoryError):
        return Message("over_memory")
    return Message("reader_failed", cause=f"{type(error).__name__}: {error}"[:200])
