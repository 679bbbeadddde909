"""Time a command as a user runs it. Needs a POSIX system, for the peak memory."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float  # with those of its workers
    gigabytes: float


def python(*arguments: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    unit = 1 if sys.platform == "darwin" else 1024
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9)


def casekin(*arguments: object) -> Cost:
    return python("-m", "casekin", *arguments)


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{what}: {ours:.4g} s; {peer}: {theirs:.4g} s; ratio {ours / theirs:.4g}", flush=True)
