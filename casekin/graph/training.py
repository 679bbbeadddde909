"""Train the `LawModel` on what judgments state themselves: their facts, and their law."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch.nn import functional

from casekin.bags import BagProjection
from casekin.graph import nodes
from casekin.graph.inference import NO_LAW, PRIOR_WEIGHT, UNKNOWN_WORD_WEIGHT, LawModel
from casekin.records import Floats, Progress
from casekin.vocabulary import Bag, Vocabulary, unit_rows

_MOST_WORDS = 30_000
_MOST_LABELS_A_HEAD = 800
# Tuned on same-offence@10.
_STEPS = 90
_MOST_PASSES = 30
_BATCH = 512
_LEARNING_RATE = 120.0
# What the cosine of the facts and a label's own words adds to its logit. Tuned on recall.
_DESCRIPTION_WEIGHT = 25.0
_CAUSE_PRIOR_WEIGHT = 0.7  # tuned on same-cause@10
# Every twentieth case is kept for calibration, if that gives enough of them.
_CALIBRATE_EVERY = 20
_LEAST_TO_CALIBRATE = 20
_CALIBRATED_LABELS = 10

Example = tuple[Bag, Collection[str]]


def train_law_model(
    cases: Sequence[Example],
    descriptions: Sequence[Example],
    seed: int,
    device: torch.device,
    progress: Progress,
) -> LawModel:
    """`descriptions` are articles' texts and charges' names: one more example of each label."""
    heads = _heads([*cases, *descriptions])
    labelled = set().union(*heads)
    descriptions = [example for example in descriptions if labelled.issuperset(example[1])]
    examples = [*cases, *descriptions]
    # Repeated, so that a word which only a description has is not dropped as rare.
    words = Vocabulary.of([bag for bag, _ in [*examples, *descriptions * 2]], _MOST_WORDS)
    inputs = words.tfidf([bag for bag, _ in examples], UNKNOWN_WORD_WEIGHT)
    targets = [_targets(examples, head, len(cases)) for head in heads]
    # With the prior in the logits, the weights need not learn that common offences are common.
    log_priors = torch.cat([(target.sum(0) + 0.5).log() for target in targets])

    held_out = np.arange(0, len(cases), _CALIBRATE_EVERY)
    held_out = held_out if len(held_out) >= _LEAST_TO_CALIBRATE else held_out[:0]
    taught = np.setdiff1d(np.arange(len(examples)), held_out)
    # A label that no case has is known by its description alone.
    learnt = [
        (target[: len(cases)].any(0) | (torch.arange(target.shape[1]) == 0)) for target in targets
    ]
    columns = torch.cat(learnt).numpy()
    weights = _DESCRIPTION_WEIGHT * _described(descriptions, [*heads[0], *heads[1]], words)
    weights[:, columns] += _descend(
        inputs[taught],
        [target[taught][:, own].to(device) for target, own in zip(targets, learnt, strict=True)],
        log_priors[columns].to(device),
        np.random.default_rng(seed),
        progress,
    )
    provisions, subjects = (target[: len(cases)].numpy() for target in targets)
    identity = np.array([[1, 0], [1, 0]], np.float32)
    raw = LawModel(
        words,
        heads,
        weights.astype(np.float16),
        _priors(log_priors, heads),
        _usual(subjects, provisions),
        identity,
    )
    if not held_out.size:
        return raw
    truths = provisions[held_out] > 0, subjects[held_out] > 0
    lines = map(_fit_platt, raw.shares(inputs[held_out]), truths)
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


def _priors(log_priors: torch.Tensor, heads: Sequence[Sequence[str]]) -> Floats:
    """Among causes, how common one is counts for more. Together they gain nothing on charges."""
    priors = log_priors.clone()
    is_cause = torch.tensor([nodes.kind_of(n) == nodes.CAUSE for head in heads for n in head])
    usual = PRIOR_WEIGHT * priors[is_cause]
    sharper = _CAUSE_PRIOR_WEIGHT * priors[is_cause]
    priors[is_cause] = (sharper - sharper.logsumexp(0) + usual.logsumexp(0)) / PRIOR_WEIGHT
    return priors.numpy()


def _described(descriptions: Sequence[Example], labels: Sequence[str], words: Vocabulary) -> Floats:
    """(words, labels): each label's own words, less those that many labels have."""
    bags = {label: bag for bag, own in descriptions for label in own}
    rows = words.tfidf([bags.get(label, {}) for label in labels])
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


def _heads(examples: Sequence[Example]) -> list[list[str]]:
    counts = Counter(label for _, labels in examples for label in labels)
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    provisions = [label for label in ranked if nodes.kind_of(label) == nodes.PROVISION]
    subjects = [label for label in ranked if nodes.kind_of(label) != nodes.PROVISION]
    return [[NO_LAW, *labels[:_MOST_LABELS_A_HEAD]] for labels in (provisions, subjects)]


def _targets(examples: Sequence[Example], head: Sequence[str], cases: int) -> torch.Tensor:
    """(examples, labels): a case's labels share its row. A description leaves other heads alone."""
    columns = {label: column for column, label in enumerate(head)}
    targets = np.zeros((len(examples), len(head)), np.float32)
    for row, (_, labels) in enumerate(examples):
        own = [columns[label] for label in labels if label in columns]
        if own or row < cases:
            targets[row, own or [columns[NO_LAW]]] = 1 / max(len(own), 1)
    return torch.from_numpy(targets)
