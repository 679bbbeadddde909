"""Mix K-BERT's chances with the default models'. The two err on different facts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import special

from casekin.core.records import Analysed
from casekin.graph import nodes
from casekin.graph.inference import SUREST, WHOLE_FACTS_WORDS, likeliest
from casekin.graph.joining import InferredLaw
from casekin.neural.prepared import Prepared

Chances = Mapping[str, float]
# A logistic model: its intercept, and the weights of the default's and of K-BERT's log-odds.
Line = Sequence[float]

EVEN: Line = (0.0, 0.5, 0.5)  # where no held-out case has chosen one
_FLOOR = 1e-4  # the chance of a label that a model does not list
_HALF_TRUSTED = 100  # cases of a label. Set as for the library's vote, and not tuned.
_PULL = 1.0  # towards `EVEN`, so that a few cases move it little


class ProvisionModel(Protocol):
    """K-BERT, for those who must not import torch."""

    queries: Prepared[list[float]]

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def lines(self) -> Sequence[Line]: ...

    @property
    def cases(self) -> Sequence[int]:
        """From how many it has learnt each label, where that was recorded."""


class Opinions(NamedTuple):
    """The two models' chances for one case, and its true law."""

    default: Chances
    kbert: Chances
    truth: Collection[str]


def with_kbert(
    inferred: InferredLaw, text: Analysed, kbert: ProvisionModel, most: int
) -> InferredLaw:
    """K-BERT has learnt from whole facts under one library's law, and speaks only on such."""
    default, known = inferred.chances, set(kbert.labels)
    elsewhere = sum(default[label] for label in _by_head(default)[1] if label not in known)
    share = max(0.0, 1 - inferred.no_matter - elsewhere)
    share *= min(1, len(text.terms) / WHOLE_FACTS_WORDS) ** 2
    own = {label: chance for label, chance in default.items() if label in known}
    both = mixed(own, opinion(kbert, text, own, most), kbert.lines) if share and default else {}
    moved = {n: share * chance + (1 - share) * default.get(n, 0) for n, chance in both.items()}
    return replace(inferred, chances=likeliest(default | moved, most))


def opinion(kbert: ProvisionModel, text: Analysed, default: Chances, most: int) -> Chances:
    """On a label of which it has seen few cases, K-BERT mostly repeats the default."""
    chances = dict(zip(kbert.labels, kbert.queries.get(text.text), strict=True))
    labels = [*filter(None, {**default, **likeliest(chances, most)})]  # a removed label is blank
    seen = dict(zip(kbert.labels, kbert.cases, strict=False))
    trust = np.array([1 - _HALF_TRUSTED / (seen.get(n, np.inf) + _HALF_TRUSTED) for n in labels])
    _, usual, own = _inputs(labels, default, chances).T
    return dict(zip(labels, special.expit(usual + trust * (own - usual)).tolist(), strict=True))


def mixed(default: Chances, kbert: Chances, lines: Sequence[Line]) -> dict[str, float]:
    """`lines` has one for provisions, and one for charges and causes."""
    chances: dict[str, float] = {}
    for labels, line in zip(_by_head({**default, **kbert}), lines, strict=True):
        own = special.expit(_inputs(labels, default, kbert) @ line)
        chances |= zip(labels, np.minimum(own, SUREST).tolist(), strict=True)
    return chances


def fit_lines(cases: Sequence[Opinions]) -> list[Line]:
    """By maximum likelihood, which also calibrates the result. Neither model counts against."""
    from scipy import optimize

    lines: list[Line] = []
    for head in (0, 1):
        own = [(_by_head({**case.default, **case.kbert})[head], case) for case in cases]
        rows = np.vstack([np.zeros((0, 3)), *(_inputs(n, c.default, c.kbert) for n, c in own)])
        applies = np.array([label in case.truth for labels, case in own for label in labels])
        bounds = [(None, None), (0, None), (0, None)]
        found = optimize.minimize(_loss, EVEN, (rows, applies), jac=True, bounds=bounds)
        lines.append(found.x.round(3).tolist())
    return lines


def _loss(
    line: NDArray[np.float64], rows: NDArray[np.float64], applies: NDArray[np.bool_]
) -> tuple[float, NDArray[np.float64]]:
    logits, away = rows @ line, line - EVEN
    value = (np.logaddexp(0, logits) - applies * logits).sum() + _PULL * away @ away
    return value, rows.T @ (special.expit(logits) - applies) + 2 * _PULL * away


def _by_head(labels: Collection[str]) -> tuple[list[str], list[str]]:
    subjects = [label for label in labels if nodes.kind_of(label) != nodes.PROVISION]
    return nodes.of_kind(labels, nodes.PROVISION), subjects


def _inputs(labels: Sequence[str], *models: Chances) -> NDArray[np.float64]:
    chances = np.array([[model.get(label, 0.0) for label in labels] for model in models])
    return np.column_stack([np.ones(len(labels)), *special.logit(chances.clip(_FLOOR, SUREST))])
