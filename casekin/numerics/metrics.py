"""Ranking measures, with their intervals and paired tests."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Run = Mapping[str, Sequence[str]]  # from each query to its case ids, best first
Qrels = Mapping[str, Mapping[str, int]]  # from each query to its cases' grades
Scores = NDArray[np.float64]  # one for each query

MEASURES = ("MAP", "P@5", "P@10", "P@20", "NDCG@5", "NDCG@10", "NDCG@20", "NDCG@30")
RESAMPLES = 10_000
_SEED = 0
_CHUNK = 100


def measure(run: Run, qrels: Qrels, relevant: int) -> dict[str, Scores]:
    """Each measure for each query of `qrels`; a query that the run lacks scores zero.

    MAP and P@k count grades of `relevant` and above. NDCG's gain is the grade.
    """
    import ir_measures

    precision = {f"P@{k}": ir_measures.P(rel=relevant) @ k for k in (5, 10, 20)}
    gain = {f"NDCG@{k}": ir_measures.nDCG @ k for k in (5, 10, 20, 30)}
    measures = {"MAP": ir_measures.AP(rel=relevant)} | precision | gain
    # ir-measures would break ties between real scores its own way.
    ranks = {
        query: {case: float(-rank) for rank, case in enumerate(ids)} for query, ids in run.items()
    }
    grades = {query: dict(cases) for query, cases in qrels.items()}
    found = ir_measures.iter_calc(list(measures.values()), grades, ranks)
    values = {(score.measure, score.query_id): score.value for score in found}
    return {
        name: np.array([values.get((definition, query), 0.0) for query in qrels])
        for name, definition in measures.items()
    }


def interval(scores: Scores) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean."""
    random = np.random.default_rng(_SEED)
    means = [
        random.choice(scores, (_CHUNK, len(scores))).mean(1) for _ in range(RESAMPLES // _CHUNK)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def paired_p(ours: Scores, theirs: Scores) -> float:
    """The two-sided p of a randomisation test that flips the signs of the queries' differences."""
    random = np.random.default_rng(_SEED)
    differences = ours - theirs
    shape = (_CHUNK, len(differences))
    sums = [random.choice([-1.0, 1.0], shape) @ differences for _ in range(RESAMPLES // _CHUNK)]
    as_large = np.count_nonzero(np.abs(sums) >= abs(differences.sum()) - 1e-12)
    return float((as_large + 1) / (RESAMPLES + 1))


def pearson(a: Scores, b: Scores) -> float:
    """Zero where either is constant."""
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else 0.0


def pearson_interval(a: Scores, b: Scores) -> tuple[float, float]:
    """The 95% percentile bootstrap interval, over the pairs."""
    draws = np.random.default_rng(_SEED).integers(len(a), size=(RESAMPLES // 5, len(a)))
    low, high = np.percentile([pearson(a[draw], b[draw]) for draw in draws], [2.5, 97.5])
    return float(low), float(high)
