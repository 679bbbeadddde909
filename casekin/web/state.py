"""The library that a server answers from, which may not exist yet, and the adding of files."""

import logging
import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from casekin.backend.folder import is_library
from casekin.core.errors import CasekinError
from casekin.core.messages import Message
from casekin.core.records import Outcome, silent
from casekin.core.settings import Device
from casekin.datasets import demo
from casekin.library import Library

_MOST_REFUSALS = 100


class NotNowError(CasekinError):
    """A request that is sound, and that the library's state rules out."""


class AppState:
    """The demo stands in while the library is empty. It is kept apart, so the two never mix."""

    def __init__(self, folder: Path, device: Device = "auto") -> None:
        self._folder, self._device = folder.expanduser(), device
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._opening, self._adding = threading.RLock(), threading.Lock()
        self._own: Library | None = None
        self._demo: Library | None = None
        self._is_filled = False
        self.job: dict[str, Any] = {"running": False}

    def close(self) -> None:
        for library in (self._own, self._demo):
            if library is not None:
                library.close()
        self._scratch.cleanup()

    def find(self) -> Library | None:
        if not self._is_filled and is_library(self._folder):
            info = self._open().info()
            self._is_filled = bool(info["cases"] or info["articles"])
        return self._own if self._is_filled else self._demo

    def library(self) -> Library:
        if (library := self.find()) is None:
            raise NotNowError(Message("no_cases_yet"))
        return library

    def open_demo(self) -> None:
        with self._opening:
            if self.find() is None:
                library = Library.open(Path(self._scratch.name, "demo"), create=True)
                demo.load_demo(library, silent)
                self._demo = library

    def add(self, receive: Callable[[Path, Path], None]) -> None:
        """`receive` fills a folder of judgments and one of statutes. A thread then reads them."""
        if not self._adding.acquire(blocking=False):
            raise NotNowError(Message("being_added"))
        try:
            # A file's path is part of its cases' identity, so no two uploads may share one.
            upload = tempfile.TemporaryDirectory(prefix="upload-", dir=self._scratch.name)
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
            self.job = {"running": True, "step": step, "done": done, "total": total}

        def count(outcome: Outcome) -> None:
            counts[outcome.status] += 1
            if outcome.error and len(refusals) < _MOST_REFUSALS:
                name = Path(outcome.source.removeprefix(upload.name)).parts[3:]
                refusals.append(replace(outcome, source="/".join(name)))

        try:
            self._open().add(*judgments, statutes=statutes, on_outcome=count, progress=watch)
            error = None
        except CasekinError as failure:
            error = failure.args[0]
        except Exception:
            logging.getLogger("casekin").exception("adding files failed")
        finally:
            upload.cleanup()
            self._adding.release()
            self.job = {"running": False, "counts": counts, "refused": refusals, "error": error}
