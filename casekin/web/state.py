"""The library that a server answers from, which may not exist yet, and the adding of files."""

import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from casekin.backend.folder import is_library
from casekin.core.errors import CasekinError
from casekin.core.messages import Message
from casekin.core.records import Outcome, silent
from casekin.core.scratch import scratch_folder
from casekin.core.settings import Device
from casekin.datasets import demo
from casekin.library import Library, law_of, size_of, version_of
from casekin.output.schemas import Health
from casekin.web.guard import log_crash

_MOST_REFUSALS = 100
_MOST_DEMO_CASES = 200  # a larger library is not read to see whether it is fiction
_STOPPING_SECONDS = 5
_EMPTY: Health = {
    "status": "ok",
    "cases": 0,
    "articles": 0,
    "jurisdiction": None,
    "register": None,
    "demo_query": None,
}


class NotNowError(CasekinError):
    """A request that is sound, and that the library's state rules out."""


class AppState:
    """The demo stands in while the library is empty. It is kept apart, so the two never mix."""

    def __init__(self, folder: Path, device: Device = "auto") -> None:
        self._folder, self._device = folder.expanduser(), device
        self._stack = ExitStack()
        self.scratch = self._stack.enter_context(scratch_folder())
        self._opening, self._adding, self._building_demo = (threading.Lock() for _ in range(3))
        self._own: Library | None = None
        self._demo: Library | None = None
        self._is_filled = self._is_stopping = False
        self._health: tuple[object, Health] | None = None
        self.job: dict[str, Any] = {"running": False}

    def stop_adding(self) -> bool:
        """Files that are being added are left out. Returns whether that work has ended in time."""
        self._is_stopping = True
        return self._adding.acquire(timeout=_STOPPING_SECONDS)

    def close(self) -> None:
        with self._stack:
            for library in (self._own, self._demo):
                if library is not None:
                    library.close()

    def find(self) -> Library | None:
        if not self._is_filled and is_library(self._folder):
            self._is_filled = any(size_of(self._open()))
        return self._own if self._is_filled else self._demo

    def health(self) -> Health:
        """It loads no model, waits for no writer, and counts only after a change."""
        if (library := self.find()) is None:
            return _EMPTY

        def work(own: Library) -> Health:
            version, known = version_of(own), self._health
            if not known or known[0] != version:
                self._health = known = version, _health_of(own)
            return known[1]

        return library.read(work)

    def library(self) -> Library:
        if (library := self.find()) is None:
            raise NotNowError(Message("no_cases_yet"))
        return library

    def open_demo(self) -> None:
        with self._building_demo:
            if self.find() is None:
                library = Library.open(self.scratch / "demo", create=True)
                demo.load_demo(library, silent)
                self._demo = library

    def add(self, receive: Callable[[Path, Path], None]) -> None:
        """`receive` fills a folder of judgments and one of statutes. A thread then reads them."""
        # A job says that it has ended just before it lets go.
        if not self._adding.acquire(timeout=0 if self.job["running"] else 0.1):
            raise NotNowError(Message("being_added"))
        try:
            # A file's path is part of its cases' identity, so no two uploads may share one.
            upload = tempfile.TemporaryDirectory(prefix="upload-", dir=self.scratch)
            receive(Path(upload.name, "judgments"), Path(upload.name, "statutes"))
        except BaseException:
            self._adding.release()
            raise
        self.job = {"running": True}
        threading.Thread(target=self._ingest, args=(upload,), daemon=True).start()

    def _open(self) -> Library:
        with self._opening:
            if self._own is None:
                self._own = Library.open(self._folder, create=True, device=self._device)
            return self._own

    def _ingest(self, upload: tempfile.TemporaryDirectory[str]) -> None:
        counts: Counter[str] = Counter()
        refusals: list[Outcome] = []
        error: object = Message("internal_error")
        judgments, statutes = ([*Path(upload.name).glob(name)] for name in ("judg*", "stat*"))

        def watch(step: str, done: int, total: int | None) -> None:
            if self._is_stopping:
                raise NotNowError(Message("stopping"))
            self.job = {"running": True, "step": step, "done": done, "total": total}

        def count(outcome: Outcome) -> None:
            if outcome.id or outcome.error:  # else it is a note on an act
                counts[outcome.status] += 1
            if outcome.error and len(refusals) < _MOST_REFUSALS:
                name = Path(outcome.source.removeprefix(upload.name)).parts[3:]
                refusals.append(replace(outcome, source="/".join(name)))

        try:
            self._open().add(*judgments, statutes=statutes, on_outcome=count, progress=watch)
            error = None
        except CasekinError as failure:
            error = failure.args[0]
        except Exception as crash:
            log_crash(crash)
        finally:
            upload.cleanup()
            self.job = {"running": False, "counts": counts, "refused": refusals, "error": error}
            self._adding.release()


def _health_of(library: Library) -> Health:
    (cases, articles), law = size_of(library), law_of(library)
    return {
        "status": "ok",
        "cases": cases,
        "articles": articles,
        "jurisdiction": law.JURISDICTION,
        "register": day.isoformat() if (day := law.register_date()) else None,
        "demo_query": demo.QUERY
        if 0 < cases <= _MOST_DEMO_CASES and demo.is_demo(library)
        else None,
    }
