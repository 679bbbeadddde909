"""End a program quietly on Ctrl-C, wherever that finds it."""

import _thread
import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

INTERRUPTED = 130
_RETRY_SECONDS = 0.05


def run_interruptibly(main: Callable[[], None]) -> None:
    """The first Ctrl-C unwinds `main`, and a second ends the process at once, as a kill would."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return main()  # a job in the background ignores it
    handler = _Handler()
    atexit.register(handler.leave)  # first, so that it runs last
    sys.unraisablehook = handler.on_unraisable
    try:
        try:
            signal.signal(signal.SIGINT, handler)
            main()
        finally:
            handler.is_over = True
    except BaseException:
        if not handler.was_pressed:  # or else a library may have made any error of it
            raise
    if handler.was_pressed:
        sys.exit(INTERRUPTED)
    return None


class _Handler:
    def __init__(self) -> None:
        self.was_pressed = self.is_over = self._is_retry = False

    def __call__(self, _: int, frame: FrameType | None) -> None:
        is_retry, self._is_retry = self._is_retry, False
        if self.was_pressed and not is_retry:
            os._exit(INTERRUPTED)
        self.was_pressed = True
        if _is_importing(frame):  # torch aborts if its import is broken off
            self._retry()
        elif not self.is_over:
            raise KeyboardInterrupt

    def on_unraisable(self, unraisable: Any) -> None:
        """A finaliser swallows the interruption, and would print it."""
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            self._retry()
        elif not self.was_pressed:
            sys.__unraisablehook__(unraisable)

    def leave(self) -> None:
        """Without finalising Python, which aborts if a thread is still inside compiled code."""
        if self.was_pressed:
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(INTERRUPTED)

    def _retry(self) -> None:
        def press() -> None:
            time.sleep(_RETRY_SECONDS)
            self._is_retry = True
            _thread.interrupt_main()

        _thread.start_new_thread(press, ())  # `threading` takes locks that the caller may hold


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
