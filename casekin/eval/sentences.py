"""How near is the median sentence of the ten best hits to a held-out case's own?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import median

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import LIFE, Case, Progress, custody
from casekin.core.settings import MatcherTraining
from casekin.eval.experiment import DEFAULT, RERANKED, SYSTEMS, Row, scratch_copy, summarise
from casekin.eval.selfcheck import Half, half_of
from casekin.inspection import law_of
from casekin.library import Library
from casekin.numerics.metrics import Scores

MOST_CASES = 600
_LIFE_MONTHS = 300  # life and death among the hits count as the longest combined term
_COMPARED = (DEFAULT, "bm25")


def held_out_cases(library: Library, half: Half) -> list[Case]:
    """Of one defendant, with one charge and a fixed term, at first instance."""
    fitting = [
        case
        for case in library.cases()
        if half_of(case.text) == half
        and case.outcome == "convicted"
        and [len(one.convictions) for one in case.defendants] == [1]
        and (custody(case.sentence) or LIFE) < LIFE
    ]
    return [*{case.text: case for case in fitting}.values()][:: max(len(fitting) // MOST_CASES, 1)]


def evaluate_sentences(
    library: Library, half: Half, training: MatcherTraining | None, progress: Progress
) -> list[Row]:
    """A query is a case's facts without its charge. Those cases are removed, and the rest train.

    With `training`, they also train that reranker, which gets a row.
    """
    if not (cases := held_out_cases(library, half)):
        raise InputError("the library has no case of one defendant with a term of custody")
    texts = {case.text for case in cases}
    with scratch_copy(library) as rest:
        rest.remove(*(case.id for case in library.cases() if case.text in texts))
        for model in ("kbert", "reranker", "fusion", "verdicts"):  # they have seen those cases
            rest.drop(model)
        rest.train(progress=progress)
        scores = {system: errors(rest, cases, SYSTEMS[system], progress) for system in _COMPARED}
        if training:
            rest.fine_tune(replace(training, use=True), progress=progress)
            scores[RERANKED] = errors(rest, cases, SYSTEMS[DEFAULT], progress)
    return [summarise(system, f"sentences, {half} half", scores) for system in scores]


def errors(
    library: Library, cases: Sequence[Case], signals: Sequence[str], progress: Progress
) -> dict[str, Scores]:
    @cache
    def months(case_id: str) -> int | None:
        case = library.get(case_id)
        return min(custody(case.sentence) or 0, _LIFE_MONTHS) if case.sentence else None

    law, pairs = law_of(library), []
    for case in cases:
        hits = library.rank(law.narrative(case) or case.text, k=10, signals=signals).ids
        known = [own for own in map(months, hits) if own is not None]
        pairs.append((median(known or [0]), custody(case.sentence) or 0))
        progress("Searching with held-out facts", len(pairs), len(cases))
    return {
        # In hundreds, since a table gives shares in percent.
        "error in months": np.array([abs(guess - true) / 100 for guess, true in pairs]),
        "error of logarithms": np.array(
            [abs(math.log((guess + 1) / (true + 1))) for guess, true in pairs]
        ),
    }
