"""A piece of the fuzzer's work, in a worker, whose limits catch a parser that runs away."""

from operator import methodcaller

import pytest

from casekin.ingest import workers
from tests.ingest import fuzzing


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_no_repeated_piece_breaks_a_parser(target):
    pumps = [fuzzing.pump(target, seed) for seed in range(25)]
    faults = workers.each(methodcaller("run", 1500), pumps)
    assert {pump: fault for pump, fault in zip(pumps, faults, strict=True) if fault} == {}


def test_a_damaged_zip_is_read_or_refused():
    faults = workers.each(fuzzing.read_damaged, range(80))
    assert {seed: fault for seed, fault in enumerate(faults) if fault} == {}
