"""A script that watches one worker, and ends it when it overruns or its caller is gone.

It is a process and not a thread, since a worker that is stuck in C runs no Python. It imports
nothing of casekin's. On its input the worker tells what it may use. On its standard error, which
the caller reads, it tells why it ended the worker.
"""

import os
import shutil
import sys
import threading
import time
from contextlib import suppress

import psutil

_GULP_SECONDS = 0.005
_POLL_SECONDS = 0.04
_SEARCH_SECONDS = 0.25  # for new programs, which takes longer than a poll
_MOST_OF_THE_MEMORY = 0.75
_STALL_SECONDS = 120  # without using the processor


class Watch:
    def __init__(self, caller: int, worker: int) -> None:
        self.caller, self.worker = psutil.Process(caller), psutil.Process(worker)
        self.programs: set[psutil.Process] = set()  # that the worker has started
        # The task's number, its seconds and bytes, and whether it is running.
        self.state = [0.0] * 4
        self.has_ended = threading.Event()

    def listen(self) -> None:
        """In gulps: to wake for each of a thousand lines a second would slow the worker."""
        left = b""
        while more := os.read(0, 1 << 16):
            *lines, left = (left + more).split(b"\n")
            self.state = [*map(float, lines[-1].split())] if lines else self.state
            time.sleep(_GULP_SECONDS)
        self.has_ended.set()

    def run(self) -> str:
        """Time is the processor's, so that a busy or sleeping machine refuses no file."""
        last_task = searched = stalled = 0.0
        most = _MOST_OF_THE_MEMORY * psutil.virtual_memory().total
        start = last = self._usage()
        while not self.has_ended.is_set() and is_alive(self.caller):
            task, seconds, memory, is_running = state = self.state
            if task != last_task:
                last_task, start = task, last
            elif is_running and time.monotonic() - searched > _SEARCH_SECONDS:
                self._find_programs()
                searched = time.monotonic()
            usage = self._usage()
            stalled = stalled + _POLL_SECONDS if is_running and usage[0] == last[0] else 0
            if is_running and self.state == state:
                if usage[0] - start[0] > seconds or stalled > _STALL_SECONDS:
                    return "time"
                if usage[1] - start[1] > min(memory, most):
                    return "memory"
            last = usage
            self.has_ended.wait(_POLL_SECONDS)
        return ""

    def end(self) -> None:
        self._find_programs()
        for process in (self.worker, *self.programs):
            with suppress(psutil.Error):
                process.kill()

    def _find_programs(self) -> None:
        own = os.getpid(), os.getppid()  # on Windows a launcher stands between the two
        self.programs = set(filter(is_alive, self.programs))
        for parent in (self.worker, *self.programs):
            with suppress(psutil.Error):
                self.programs |= {p for p in parent.children(recursive=True) if p.pid not in own}

    def _usage(self) -> tuple[float, int]:
        seconds, memory = 0.0, 0
        for process in (self.worker, *self.programs):
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        return seconds, memory


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def main(caller: str, worker: str, scratch: str) -> None:
    watch = Watch(int(caller), int(worker))
    threading.Thread(target=watch.listen, daemon=True).start()
    print("watching", flush=True)
    with suppress(OSError):
        print(watch.run(), file=sys.stderr, flush=True)
    watch.end()
    psutil.wait_procs(watch.programs, timeout=1)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
