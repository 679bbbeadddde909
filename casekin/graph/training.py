"""Train the `LawModel` on what judgments state themselves: their facts, and their law."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch.nn import functional

from casekin.core.records import Floats, Progress
from casekin.graph import nodes
from casekin.graph.inference import (
    CAUSE_PRIOR_WEIGHT,
    NO_LAW,
    PRIOR_WEIGHT,
    SMOOTHING,
    UNKNOWN_WORD_WEIGHT,
    LawModel,
    sharpened,
)
from casekin.neural.bags import BagProjection
from casekin.numerics.vocabulary import Bag, Vocabulary, unit_rows

_MOST_WORDS = 30_000
_MOST_LABELS_A_HEAD = 800
_LEAST_WEIGHT = 1 / 64  # nine in ten are less, and together move a logit by about 0.01
# Tuned on same-offence@10.
_STEPS = 120
_MOST_PASSES = 30
_BATCH = 512
_LEARNING_RATE = 120.0
# What the cosine of the facts and a label's own words adds to its logit. Tuned on recall.
_DESCRIPTION_WEIGHT = 25.0
_BARE_TEXT_WEIGHT = 10.0  # tuned on held-out civil and Indian cases
# Every twentieth case is kept for calibration, if that gives enough of them.
_CALIBRATE_EVERY = 20
_LEAST_TO_CALIBRATE = 20
_CALIBRATED_LABELS = 10

Taught = tuple[Sequence[Bag], Collection[str]]  # a case's facts, any other tellings, and its law


def train_law_model(
    cases: Sequence[Taught],
    descriptions: Mapping[str, Bag],
    seed: int,
    device: torch.device,
    progress: Progress,
    bare: Collection[str] = (),
) -> LawModel:
    """`descriptions` are articles' texts and charges' names: one more example of each label.

    The `bare` labels have a statute's wording alone, which facts echo less.
    """
    heads = _heads([*(law for _, law in cases), descriptions])
    labels = [*heads[0], *heads[1]]
    described = {label: descriptions[label] for label in labels if label in descriptions}
    # The first rows are the cases' facts, in their order.
    retold = [(row, bag) for row, (bags, _) in enumerate(cases) for bag in bags[1:]]
    bags = [*(own[0] for own, _ in cases), *described.values(), *(bag for _, bag in retold)]
    owners = np.array([*range(len(cases) + len(described)), *(row for row, _ in retold)])
    # Repeated, so that a word which only a description has is not dropped as rare.
    words = Vocabulary.of([*bags, *[*described.values()] * 2], _MOST_WORDS)
    inputs = words.tfidf(bags, UNKNOWN_WORD_WEIGHT)
    laws = [*(law for _, law in cases), *([label] for label in described)]
    targets = [_targets(laws, head, len(cases)) for head in heads]
    # With the prior in the logits, the weights need not learn that common offences are common.
    log_priors = np.log(np.hstack(targets).sum(axis=0) + SMOOTHING)

    held_out = np.arange(0, len(cases), _CALIBRATE_EVERY)
    held_out = held_out if len(held_out) >= _LEAST_TO_CALIBRATE else held_out[:0]
    taught = ~np.isin(owners, held_out)
    # A label that no case has is known by its description alone.
    learnt = [own[: len(cases)].any(axis=0) | (np.arange(own.shape[1]) == 0) for own in targets]
    lessons = [own[:, kept][owners[taught]] for own, kept in zip(targets, learnt, strict=True)]
    columns = np.hstack(learnt)
    weights = _described(described, labels, words)
    weights *= np.where(np.isin(labels, [*bare]), _BARE_TEXT_WEIGHT, _DESCRIPTION_WEIGHT)
    weights[:, columns] += _descend(
        inputs[taught],
        [torch.from_numpy(lesson).to(device) for lesson in lessons],
        torch.from_numpy(log_priors[columns]).to(device),
        np.random.default_rng(seed),
        progress,
    )
    provisions, subjects = (target[: len(cases)] for target in targets)
    priors, usual = _priors(log_priors, labels), _usual(subjects, provisions)
    identity = np.array([[1, 0], [1, 0]], np.float32)
    weights[abs(weights) < _LEAST_WEIGHT] = 0
    kept = sparse.csr_array(weights)
    kept.data = kept.data.astype(np.float16).astype(np.float32)  # as they are stored
    raw = LawModel(words, heads, kept, priors, usual, identity)
    if not held_out.size:
        return raw
    truths = provisions[held_out] > 0, subjects[held_out] > 0
    lines = map(_fit_platt, raw.shares(raw.evidence(inputs[held_out])), truths)
    return replace(raw, calibration=np.array(list(lines), np.float32))


def _descend(
    inputs: sparse.csr_array,
    targets: Sequence[torch.Tensor],
    log_priors: torch.Tensor,
    random: np.random.Generator,
    progress: Progress,
) -> Floats:
    """(words, labels): the heads' weights, by SGD with momentum on their cross-entropies."""
    size, device = inputs.shape[0], log_priors.device
    model = BagProjection(np.zeros((inputs.shape[1], len(log_priors)), np.float32)).to(device)
    # A step moves each example in a small batch further, so the rate follows the batch.
    batch_size = min(_BATCH, size)
    rate = _LEARNING_RATE * batch_size / _BATCH
    optimiser = torch.optim.SGD(model.parameters(), rate, momentum=0.9, fused=True)
    steps = min(_STEPS, _MOST_PASSES * size // batch_size)
    order = np.concatenate([random.permutation(size) for _ in range(_MOST_PASSES)])
    for step in range(steps):
        batch = order[step * batch_size : (step + 1) * batch_size]
        logits = (model(inputs[batch]) + log_priors).split([t.shape[1] for t in targets], dim=1)
        losses = map(functional.cross_entropy, logits, (target[batch] for target in targets))
        optimiser.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
        optimiser.zero_grad()
        torch.autograd.backward(list(losses))
        optimiser.step()
        progress("Learning to infer the law", step + 1, steps)
    return model.export().astype(np.float32)


def _priors(log_priors: Floats, labels: Sequence[str]) -> Floats:
    """Among causes, how common one is counts for more."""
    is_cause = np.array([nodes.kind_of(label) == nodes.CAUSE for label in labels])
    factor = CAUSE_PRIOR_WEIGHT / PRIOR_WEIGHT
    return sharpened(PRIOR_WEIGHT * log_priors, is_cause, factor) / np.float32(PRIOR_WEIGHT)


def _described(descriptions: Mapping[str, Bag], labels: Sequence[str], words: Vocabulary) -> Floats:
    """(words, labels): each label's own words, less those that many labels have."""
    rows = words.tfidf([descriptions.get(label, {}) for label in labels])
    rows.data *= np.log(len(labels) / np.bincount(rows.indices)[rows.indices], dtype=np.float32)
    columns: Floats = unit_rows(rows).T.toarray()
    return columns


def _fit_platt(shares: Floats, truths: NDArray[np.bool_]) -> Floats:
    """On each case's likeliest labels. The first label is `NO_LAW`, which is never shown."""
    best = 1 + np.argsort(-shares[:, 1:], axis=1)[:, :_CALIBRATED_LABELS]
    odds = torch.tensor(np.take_along_axis(shares, best, 1)).logit(1e-6)
    applies = torch.tensor(np.take_along_axis(truths, best, 1)).float()
    identity = torch.tensor([1.0, 0.0])
    line = identity.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([line], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = (
            functional.binary_cross_entropy_with_logits(
                line[0] * odds + line[1], applies, reduction="sum"
            )
            + (line - identity).square().sum()
        )
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return (line.detach() if line[0] > 0 else identity).numpy()


def _usual(subjects: Floats, provisions: Floats) -> Floats:
    """(subjects, provisions): how the cases of each charge or cause divide among the provisions."""
    together = subjects.T @ provisions
    together[1:, 0] *= together[1:, 1:].sum(axis=1) == 0  # citing nothing says nothing of the law
    usual: Floats = together / np.maximum(together.sum(axis=1, keepdims=True), 1e-9)
    return usual


def _heads(laws: Sequence[Collection[str]]) -> list[list[str]]:
    counts = Counter(label for labels in laws for label in labels)
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    provisions = [label for label in ranked if nodes.kind_of(label) == nodes.PROVISION]
    subjects = [label for label in ranked if nodes.kind_of(label) != nodes.PROVISION]
    return [[NO_LAW, *labels[:_MOST_LABELS_A_HEAD]] for labels in (provisions, subjects)]


def _targets(laws: Sequence[Collection[str]], head: Sequence[str], cases: int) -> Floats:
    """(examples, labels): a case's labels share its row. A description leaves other heads alone."""
    columns = {label: column for column, label in enumerate(head)}
    targets = np.zeros((len(laws), len(head)), np.float32)
    for row, labels in enumerate(laws):
        own = [columns[label] for label in labels if label in columns]
        if own or row < cases:
            targets[row, own or [columns[NO_LAW]]] = 1 / max(len(own), 1)
    return targets
