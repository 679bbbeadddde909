"""Fuzz the readers and parsers, for exceptions and for time that grows faster than the input.

    python -m benchmarks.fuzz [--rounds 300] [--length 16000] [--seed 0] [--only china]

Each finding is a line with the place in the code and the input. `Pump(...).text(length)` of
`tests/ingest/fuzzing.py` gives its text. The exit status is 1 if there is any.
"""

import argparse
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from types import FrameType

from casekin.ingest import worker, workers
from tests.ingest import fuzzing

SLOW_SECONDS = 0.1
MOST_GROWTH = 9  # for four times the length: 4 is linear, and 16 quadratic


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _place(frames: traceback.StackSummary) -> str:
    own = [frame for frame in frames if "/casekin/" in frame.filename.replace("\\", "/")][-1]
    return f"{own.filename.rpartition('casekin')[2][1:]}:{own.lineno} {own.name}"


def _hottest(work: Callable[[], object]) -> str:
    """The line of casekin after which the longest time passed."""
    spent, last = Counter[str](), ["", time.process_time()]

    def trace(frame: FrameType, *_: object) -> Callable | None:
        now, code = time.process_time(), frame.f_code
        if "casekin" not in code.co_filename:
            return None
        spent[last[0]] += now - last[1]
        last[:] = f"{code.co_filename.rpartition('casekin')[2][1:]}:{frame.f_lineno}", now
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(None)
    return spent.most_common(1)[0][0]


def examine(longest: int, trial: fuzzing.Pump | int) -> tuple[str, str] | None:
    """The place of a fault, and its kind. A number is the seed of a damaged zip."""
    worker.allow(seconds=15)
    try:
        if isinstance(trial, int):
            return fuzzing.read_damaged(trial)
        trial.run(1)
        trial.run(200)
        for length in (longest // 64, longest // 8, longest):
            if _seconds(partial(trial.run, length)) > SLOW_SECONDS:
                short, long = (_seconds(partial(trial.run, n)) for n in (length // 4, length))
                if long > max(SLOW_SECONDS, MOST_GROWTH * short):
                    growth = f"{long:.2f} s at {length:,} characters, {short:.2f} s at a quarter"
                    return _hottest(partial(trial.run, length // 2)), growth
    except Exception as error:
        return _place(traceback.extract_tb(error.__traceback__)), repr(error)[:100]
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300, help="for each target")
    parser.add_argument("--length", type=int, default=16_000, help="in characters")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a part of the targets' names")
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + given.rounds)
    targets = [target for target in fuzzing.TARGETS if given.only in target]
    trials: list = [fuzzing.pump(target, seed) for target in targets for seed in seeds]
    trials += seeds if given.only in "zips" else []
    from benchmarks import fuzz  # a worker cannot import `__main__`

    examine_one, places = partial(fuzz.examine, given.length), Counter[str]()
    for trial, found in zip(trials, workers.each(examine_one, trials), strict=True):
        if found:
            place, fault = found if isinstance(found, tuple) else (repr(trial), found)
            places[place] += 1
            if places[place] == 1:
                print(f"{place}: {fault}: {trial!r}", flush=True)
    print(f"{places.total()} of {len(trials):,} inputs found a fault, in {len(places)} places")
    sys.exit(bool(places))


if __name__ == "__main__":
    main()
