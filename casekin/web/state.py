"""The library that a server answers from, which may not exist yet, and the adding of files."""

import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar, cast

from casekin.backend.formats import is_library
from casekin.core.errors import CasekinError
from casekin.core.messages import Message
from casekin.core.records import silent
from casekin.core.scratch import scratch_folder
from casekin.core.settings import Device
from casekin.datasets import demo
from casekin.inspection import is_training_due, law_of, size_of, version_of
from casekin.library import Library
from casekin.output.schemas import Health
from casekin.web.guard import log_crash
from casekin.web.jobs import Change, Job
from casekin.web.search_pool import SearchPool

Answer = TypeVar("Answer")

_MOST_JOBS = 20  # whose results are kept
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

    def __init__(self, folder: Path, device: Device = "auto", workers: int | None = None) -> None:
        self._folder, self._device = folder.expanduser(), device
        self._stack = ExitStack()
        self.scratch = self._stack.enter_context(scratch_folder())
        self._opening, self._adding, self._building_demo = (threading.Lock() for _ in range(3))
        self._own: Library | None = None
        self._demo: Library | None = None
        self._is_filled = self._is_stopping = False
        self._searches = SearchPool(self._folder.absolute(), workers)
        self._writing = threading.Lock()
        self._waiting: list[None] = []  # one for each change that a training has to give way to
        self._known: dict[str, tuple[object, object]] = {}
        self._jobs: deque[Job] = deque(maxlen=_MOST_JOBS)

    def stop_adding(self) -> bool:
        """Files that are being added are left out. Returns whether that work has ended in time."""
        self._is_stopping = True
        return all(own.acquire(timeout=_STOPPING_SECONDS) for own in (self._adding, self._writing))

    def close(self) -> None:
        with self._stack:
            self._searches.close()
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

        return self.remembered("health", library, _health_of)

    def remembered(self, name: str, library: Library, work: Callable[[Library], Answer]) -> Answer:
        """An answer that is worked out again only after the library has changed."""

        def once(own: Library) -> Answer:
            version, known = version_of(own), self._known.get(name)
            if not known or known[0] != version:
                self._known[name] = known = version, work(own)
            return cast(Answer, known[1])

        return library.read(once)

    def library(self) -> Library:
        if (library := self.find()) is None:
            raise NotNowError(Message("no_cases_yet"))
        return library

    def search(self, work: Callable[[Library], Answer]) -> Answer:
        library = self.library()
        return work(library) if library is self._demo else self._searches.run(work, library)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A training that is under way is given up, and starts again afterwards."""
        self._waiting.append(None)
        try:
            with self._writing:
                yield
        finally:
            self._waiting.pop()
            self._start_training()

    def open_demo(self) -> None:
        with self._building_demo:
            if self.find() is None:
                library = Library.open(self.scratch / "demo", create=True)
                demo.load_demo(library, silent)
                self._demo = library

    def own_library(self) -> Library:
        """To be changed, as the demo may not be."""
        if self.library() is self._demo:
            raise NotNowError(Message("demo_is_fixed"))
        return self._open()

    def add(self, prepare: Callable[[Path], Change]) -> Job:
        """`prepare` puts the files in a private folder. A thread then makes its change."""
        # A job says that it has ended just before it lets go.
        if not self._adding.acquire(timeout=0 if self.job().running else 0.1):
            raise NotNowError(Message("being_added"))
        try:
            # A file's path is part of its cases' identity, so no two uploads may share one.
            upload = tempfile.TemporaryDirectory(prefix="upload-", dir=self.scratch)
            change = prepare(Path(upload.name))
        except BaseException:
            self._adding.release()
            raise
        self._jobs.append(job := Job(running=True))
        threading.Thread(target=self._run, args=(job, change, upload), daemon=True).start()
        return job

    def job(self, ticket: str | None = None) -> Job:
        """By default the last. One that this server never had is neither running nor ended."""
        return next((j for j in [*self._jobs][::-1] if ticket in (None, j.ticket)), Job())

    def _open(self) -> Library:
        with self._opening:
            if self._own is None:
                self._own = Library.open(self._folder, create=True, device=self._device)
            return self._own

    def _run(self, job: Job, change: Change, upload: tempfile.TemporaryDirectory[str]) -> None:
        def watch(step: str, done: int, total: int | None) -> None:
            if self._is_stopping:
                raise NotNowError(Message("stopping"))
            job.progress = step, done, total

        try:
            with self.changing():
                change(self._open(), job, watch)
        except CasekinError as failure:
            job.error = failure.args[0]
        except Exception as crash:
            job.error = Message("internal_error")
            log_crash(crash)
        finally:
            upload.cleanup()
            job.has_ended, job.running = True, False
            self._adding.release()

    def _start_training(self) -> None:
        if self._own is not None and not self._is_stopping:
            threading.Thread(target=self._train, args=(self._own,), daemon=True).start()

    def _train(self, library: Library) -> None:
        """Models that are outgrown still serve, so after a failure the next change tries again."""

        def give_way(*_: object) -> None:
            if self._waiting or self._is_stopping:
                raise NotNowError(Message("stopping"))

        with self._writing:
            try:
                give_way()
                if is_training_due(library):
                    library.add(progress=give_way)
            except CasekinError:
                pass
            except Exception as crash:
                log_crash(crash)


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
