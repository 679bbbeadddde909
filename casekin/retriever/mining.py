"""Choose the training pairs of the dense retriever (G-DPR, algorithm 2, step 2).

Without labels, a case's facts are the query. Its positives are cases under the same law, and its
hard negatives are the cases that BM25 ranks highest among those under other law.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import Floats

# Graph similarities: a positive must exceed the first, and a negative must not exceed the second.
SAME_LAW = 0.5
_RELATED_LAW = 0.3
# Among cases under the same law, those with similar facts are preferred by this much.
_FACTS_BONUS = 0.2
_OWN_JUDGMENT_SHARE = 0.3
_CHOICES = 10
_QUERY_WORDS = 24
_BLOCK = 512

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Pairs:
    positives: Rows  # (queries, choices)
    hard_negatives: Rows  # (queries, choices)
    chances: NDArray[np.float64]  # with which each query is drawn
    # (queries, cases): which cases are too close to a query to be pushed away from it.
    false_negatives: Callable[[Rows, Rows], Mask]
    own_share: float = 0.0  # how often a case's facts are paired with its own full text

    def draw(
        self, random: np.random.Generator, size: int, negatives: int
    ) -> tuple[Rows, Rows, Mask]:
        """Queries; their positives and then their hard negatives; and the false negatives."""
        queries = random.choice(len(self.chances), size, p=self.chances)
        choice = random.integers(self.positives.shape[1], size=size)
        own = random.random(size) < self.own_share
        positives = np.where(own, queries, self.positives[queries, choice])
        width = self.hard_negatives.shape[1]
        hard = (self.hard_negatives[queries, (choice + n) % width] for n in range(negatives))
        cases = np.concatenate([positives, *hard])
        return queries, cases, self.false_negatives(queries, cases)


def mine_pairs(
    queries: sparse.csr_array, postings: sparse.csr_array, law: sparse.csr_array, least: int = 1
) -> Pairs:
    """`queries` holds TF-IDF rows, `postings` BM25 scores as (words, cases), and `law` each case's
    unit vector in the graph. A case with too few positives is its own.
    """
    size = queries.shape[0]
    keywords = _keywords(queries)
    positives, negatives = [], []
    for start in range(0, size, _BLOCK):
        rows = np.arange(start, min(start + _BLOCK, size))
        own = (np.arange(len(rows)), rows)
        lexical = (keywords[rows] @ postings).toarray()
        legal = (law @ law[rows].T.toarray()).T
        lexical[own], legal[own] = 0, 0
        lexical /= lexical.max(axis=1, keepdims=True) + 1e-9
        best = _top(legal + _FACTS_BONUS * lexical, least)
        positives.append(
            np.where(np.take_along_axis(legal, best, 1) > SAME_LAW, best, rows[:, None])
        )
        negatives.append(_top(lexical - (legal > _RELATED_LAW), least))

    def false_negatives(batch: Rows, cases: Rows) -> Mask:
        related: Mask = (law[batch] @ law[cases].T).toarray() > _RELATED_LAW
        return related | np.equal.outer(batch, cases)

    found = np.concatenate(positives), np.concatenate(negatives)
    return Pairs(*found, _chances(law), false_negatives, _OWN_JUDGMENT_SHARE)


def mine_judged_pairs(
    queries: sparse.csr_array,
    postings: sparse.csr_array,
    law: sparse.csr_array,
    judged: Sequence[Mapping[int, bool]],
    least: int = 1,
) -> Pairs:
    """`judged` says of some cases whether they are relevant to each query.

    A case that nobody judged may well be relevant if it is under the law of those that are.
    """
    relevant = [[case for case, good in own.items() if good] for own in judged]

    def maybe_relevant(query: int) -> Mask:
        mask: Mask = law @ law[relevant[query] or [0]].mean(axis=0) > _RELATED_LAW
        mask[list(judged[query])] = list(judged[query].values())
        return mask

    keywords = _keywords(queries)
    negatives = []
    for query in range(len(judged)):
        lexical = (keywords[[query]] @ postings).toarray()
        negatives.append(_top(np.where(maybe_relevant(query), -1, lexical), least)[0])
    width = max(len(negatives[0]), *map(len, relevant))
    positives = np.array([np.resize(own or [0], width) for own in relevant])
    usable = np.array([bool(own) for own in relevant])
    return Pairs(
        positives,
        np.array(negatives),
        usable / usable.sum(),
        lambda batch, cases: np.array([maybe_relevant(query)[cases] for query in batch]),
    )


def _chances(law: sparse.csr_array) -> NDArray[np.float64]:
    """A case's weight is 1 / √(cases under the same law), so rare law is drawn more often."""
    alike = law @ law.sum(axis=0)
    weights = np.clip(alike.astype(np.float64), 5, None) ** -0.5
    weights[alike == 0] = weights.min()
    chances: NDArray[np.float64] = weights / weights.sum()
    return chances


def _keywords(queries: sparse.csr_array) -> sparse.csr_array:
    """Only each query's highest TF-IDF words: they decide BM25's order, and have short postings."""
    kept = queries.copy()
    for start, end in zip(kept.indptr, kept.indptr[1:], strict=False):
        weights = kept.data[start:end]
        weights[np.argsort(-weights)[_QUERY_WORDS:]] = 0
    kept.eliminate_zeros()
    return kept.sign()


def _top(scores: Floats, least: int) -> Rows:
    count = min(max(_CHOICES, least), scores.shape[1])
    rows: Rows = torch.from_numpy(scores).topk(count).indices.numpy()
    return rows
