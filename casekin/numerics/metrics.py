"""Ranking measures, with their intervals and paired tests. scipy.stats is slow to import."""

import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from casekin.core.optional import require

Run = Mapping[str, Sequence[str]]  # from each query to its case ids, best first
Qrels = Mapping[str, Mapping[str, int]]  # from each query to its cases' grades
Scores = NDArray[np.float64]  # one for each query

MEASURES = ("MAP", "P@5", "P@10", "P@20", "NDCG@5", "NDCG@10", "NDCG@20", "NDCG@30")
RESAMPLES = 10_000
_SEED = 0
_BATCH = 100  # resamples in memory at a time


def measure(run: Run, qrels: Qrels, relevant: int) -> dict[str, Scores]:
    """Each measure for each query of `qrels`; a query that the run lacks scores zero.

    MAP and P@k count grades of `relevant` and above. NDCG's gain is the grade.
    """
    require("ir_measures")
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
    if len(scores) == 1:
        return float(scores[0]), float(scores[0])
    return _bootstrap((scores,), np.mean, RESAMPLES)


def paired_p(ours: Scores, theirs: Scores) -> float:
    """The two-sided p of a randomisation test that flips the signs of the queries' differences."""
    from scipy import stats

    differences, random = ours - theirs, np.random.default_rng(_SEED)
    # permutation_test does the same, and takes twenty times as long to draw its signs.
    test = stats.monte_carlo_test(
        differences,
        lambda size: random.choice([-1.0, 1.0], size) * differences,
        lambda flipped, axis: np.abs(flipped.sum(axis)).round(10),  # so that equal sums tie
        alternative="greater",
        n_resamples=RESAMPLES,
        batch=_BATCH,
    )
    return float(test.pvalue)


def pearson(a: Scores, b: Scores) -> float:
    """Zero where either is constant."""
    return float(_correlations(a, b)) if len(a) > 1 else 0.0


def pearson_interval(a: Scores, b: Scores) -> tuple[float, float]:
    """The 95% percentile bootstrap interval, over the pairs."""
    return _bootstrap((a, b), _correlations, RESAMPLES // 5) if len(a) > 1 else (0.0, 0.0)


def _correlations(a: Scores, b: Scores, axis: int = -1) -> Scores:
    from scipy import stats

    with warnings.catch_warnings(action="ignore", category=stats.DegenerateDataWarning):
        return np.asarray(np.nan_to_num(stats.pearsonr(a, b, axis=axis).statistic))


def _bootstrap(
    samples: tuple[Scores, ...], statistic: Callable[..., object], resamples: int
) -> tuple[float, float]:
    from scipy import stats

    low, high = stats.bootstrap(
        samples,
        statistic,
        paired=len(samples) > 1,
        method="percentile",
        n_resamples=resamples,
        batch=_BATCH,
        rng=_SEED,
    ).confidence_interval
    return float(low), float(high)


def ndcg(gains: Scores) -> float:
    """At ten, of gains that need not be whole, in the order in which they were ranked."""
    discounts = 1 / np.log2(np.arange(len(gains))[:10] + 2)
    return float(gains[:10] @ discounts / (np.sort(gains)[::-1][:10] @ discounts or 1))
