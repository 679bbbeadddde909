"""Results go to stdout; progress and messages to stderr."""

import json
import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from casekin.core.records import Progress

# C0 and C1 controls, the separators of lines, and all that sets the direction of writing.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_LOG_EVERY_SECONDS = 10


def inert(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROL.sub("?", text)


def print_json(record: object) -> None:
    # Escapes read the same in any encoding, so they serve a GBK console and a pipe alike.
    utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    line = json.dumps(record, ensure_ascii=not utf8)
    print(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def tell(message: str) -> None:
    """One line."""
    print(inert(message).replace("\n", " "), file=sys.stderr)


@contextmanager
def told_warnings() -> Iterator[None]:
    logger, handler = logging.getLogger("casekin"), _Inert()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Inert(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(inert(self.format(record)), file=sys.stderr)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line every few seconds."""
    if not sys.stderr.isatty():
        yield _Log()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        tasks: dict[str, progress.TaskID] = {}

        def update(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                while tasks:
                    display.remove_task(tasks.popitem()[1])
                tasks[step] = display.add_task(step, total=total, count="")
            display.update(tasks[step], completed=done, count=_count(done, total))

        yield update


class _Log:
    def __init__(self) -> None:
        self._step = ""
        self._due = 0.0

    def __call__(self, step: str, done: int, total: int | None) -> None:
        if step != self._step or time.monotonic() >= self._due:
            tell(f"{step}: {_count(done, total)}" if step == self._step and done else step)
            self._step, self._due = step, time.monotonic() + _LOG_EVERY_SECONDS


def _count(done: int, total: int | None) -> str:
    return f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
