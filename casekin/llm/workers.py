"""A thread pool that Ctrl-C can leave. The standard one waits at exit for every running call."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")


class Workers:
    """At most `limit` daemon threads, each of which ends when no work is waiting."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._running = 0
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._lock = threading.Lock()

    def submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            self._waiting.append((future, call))
            if self._running < self.limit:
                threading.Thread(target=self._work, name="casekin-llm", daemon=True).start()
                self._running += 1
        return future

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running -= 1
                    return
                future, call = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(error)


def result_of(future: Future[T]) -> T:
    """Poll, because on Windows Ctrl-C does not break an endless wait."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()
