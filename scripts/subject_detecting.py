"""Fit the detector of legal matters to texts that tell of one, and to texts that do not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from casekin.graph.matters import MatterDetector, cues_of
from casekin.graph.subjects import SubjectModel
from casekin.numerics.vocabulary import Bag, Vocabulary

Doubles = NDArray[np.float64]
Judged = tuple[Bag, bool]  # a text's terms, and whether it tells of a legal matter

# Tuned by cross-validation on the texts.
_WORDING_PENALTY, _LINE_PENALTY, _HINT_WEIGHT = 0.05, 0.1, 0.2
# Wrong law misleads more than none, so the logit is lowered by this. Tuned on held-out small talk.
_MARGIN = 1.0
_FOLDS, _SEED, _LEAST_WEIGHT = 5, 0, 0.05


def fit_detector(
    model: SubjectModel, texts: Sequence[Judged], hints: Sequence[Judged], questions: Sequence[Bag]
) -> MatterDetector:
    """`hints` are words and descriptions, which teach only the wording.

    `questions` are real, and all legal. They add no term, so that no name of theirs is shipped.
    """
    cues = Vocabulary.of([cues_of(bag) for bag, _ in (*texts, *hints)])
    texts = [*texts, *((bag, True) for bag in questions)]
    rows = cues.counts([cues_of(bag) for bag, _ in (*texts, *hints)])
    targets = np.array([is_legal for _, is_legal in (*texts, *hints)], float)
    own = slice(len(texts))
    weights = np.full(len(targets), _HINT_WEIGHT)
    weights[own] = 1
    weights[targets == 0] *= (weights @ targets) / (weights @ (1 - targets))

    # The line must see the wording as it scores for a text that it has not learnt from.
    folds = np.full(len(targets), -1)
    folds[own] = np.random.default_rng(_SEED).integers(_FOLDS, size=len(texts))
    wording = np.zeros(len(targets))
    for held in (folds == fold for fold in range(_FOLDS)):
        wording[held] = (rows @ _regress(rows, targets, weights * ~held, _WORDING_PENALTY)[1:])[
            held
        ]
    traits = np.column_stack([wording[own], model.evidence([bag for bag, _ in texts])[1]])
    line = _regress(sparse.csr_array(traits), targets[own], np.ones(len(texts)), _LINE_PENALTY)
    line[0] -= _MARGIN

    learnt = _regress(rows, targets, weights, _WORDING_PENALTY)[1:].round(2).tolist()
    kept = {c: w for c, w in zip(cues.names, learnt, strict=True) if abs(w) >= _LEAST_WEIGHT}
    return MatterDetector(kept, line.round(3).tolist())


def _regress(rows: sparse.csr_array, targets: Doubles, weights: Doubles, penalty: float) -> Doubles:
    """Logistic regression: the intercept, and then a weight for each column."""

    def loss(line: Doubles) -> tuple[float, Doubles]:
        logits = rows @ line[1:] + line[0]
        errors = weights * (special.expit(logits) - targets)
        misfit = weights @ np.logaddexp(0, (1 - 2 * targets) * logits)
        gradient = np.append(errors.sum(), rows.T @ errors + penalty * line[1:])
        return misfit + penalty * line[1:] @ line[1:] / 2, gradient

    start = np.zeros(1 + rows.shape[1])
    line: Doubles = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x
    return line
