"""Labelled pairs of texts: classes, as in ATEC, or grades, as in the STS tasks of each year."""

import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from casekin.core.errors import InputError
from casekin.core.records import Floats, Progress
from casekin.core.settings import FusionTraining, Hardware, RerankerTraining
from casekin.eval.experiment import DEFAULT, Row, summarise
from casekin.law import LegalSystem, legal_system
from casekin.neural.fitting import Run
from casekin.numerics import metrics
from casekin.numerics.metrics import Scores
from casekin.rerank import nonlinear
from casekin.rerank.capsule import CapsuleNetwork
from casekin.rerank.groups import Group, readings_of
from casekin.rerank.nonlinear import NonlinearFusion
from casekin.rerank.reading import Reading
from casekin.rerank.word_vectors import WordTable, word2vec
from casekin.training.examples import read_pairs

Classes = NDArray[np.bool_]

_SUFFIXES = (".tsv", ".csv", ".jsonl")
_MIN_PAIRS = 20
_THRESHOLDS = 200
# The fusion paper's Table V: Pearson and Spearman.
_PUBLISHED = {
    "2012": (0.652, 0.643),
    "2013": (0.683, 0.679),
    "2014": (0.694, 0.702),
    "2015": (0.691, 0.687),
}


def load_pairs(path: Path) -> dict[str, list[Group]]:
    """By the folder that holds them. A data set's language is that of most of its texts."""
    files = [f for f in sorted(path.rglob("[!.]*")) if f.suffix.lower() in _SUFFIXES]
    if path.is_dir() and not files:
        raise InputError(f"{path} holds no file that ends in {', '.join(_SUFFIXES)}")
    labelled = [(file.parent.name, pair) for file in files or [path] for pair in read_pairs(file)]
    if len(labelled) < _MIN_PAIRS:
        raise InputError(f"{path} has {len(labelled)} labelled pairs, and {_MIN_PAIRS} are needed")
    read = cache(partial(Reading.of_text, law=_language([pair.first for _, pair in labelled])))
    sets: dict[str, list[Group]] = {}
    for name, (first, second, gain) in labelled:
        sets.setdefault(name, []).append(Group(read(first), [read(second)], [gain]))
    return sets


@dataclass(frozen=True)
class Experiment:
    training: FusionTraining | RerankerTraining
    hardware: Hardware
    progress: Progress

    def rows(self, sets: Mapping[str, Sequence[Group]]) -> list[Row]:
        """Each set is scored by a model trained on the others. Of a lone set, a fifth is tested."""
        everything = [group for groups in sets.values() for group in groups]
        are_classes = {group.gains[0] for group in everything} <= {0, 1}
        splits = {name: (_others(sets, name), own) for name, own in sets.items()}
        if len(sets) == 1:
            ordered = sorted(everything, key=_digest)
            splits = {
                "a held-out fifth": (ordered[len(ordered) // 5 :], ordered[: len(ordered) // 5])
            }
        rows = []
        for protocol, (rest, tested) in splits.items():
            self.progress(f"Training for {protocol}", 0, None)
            tuning = rest[: len(rest) // 8 + 1] if are_classes else []
            scores = self._scores(rest[len(tuning) :], [*tuning, *tested])
            truth = np.array([group.gains[0] for group in [*tuning, *tested]])
            own = (
                _classified(protocol, scores, truth == 1, len(tuning))
                if are_classes
                else _correlated(protocol, scores, truth)
            )
            details = {"training pairs": len(rest), "test pairs": len(tested)}
            rows += [replace(own[0], details=details), *own[1:]]
        return rows

    def _scores(self, train: Sequence[Group], tested: Sequence[Group]) -> dict[str, Floats]:
        """Word vectors are also trained on the test texts, whose labels stay unseen."""
        training, texts = self.training, readings_of([*train, *tested])
        with tempfile.TemporaryDirectory() as scratch:
            run = Run(training, self.hardware, Path(scratch, "checkpoint"), self.progress)
            if isinstance(training, RerankerTraining):
                tokens = training.bert(texts[0].law.BERT) or word2vec(texts)
                network = CapsuleNetwork.new(training, texts, tokens, None, self.hardware)
                network.learn(train, run)
                return {DEFAULT: network.scores(tested)}
            fusion = NonlinearFusion(WordTable(word2vec(texts)), self.hardware, training.seed)
            fusion.learn(train, run)
        signals = zip(nonlinear.SIGNALS, fusion.signals(tested).T, strict=True)
        return {DEFAULT: fusion.scores(tested), **dict(signals)}


def _classified(
    protocol: str, scores: Mapping[str, Floats], truth: Classes, tuning: int
) -> list[Row]:
    """A system's threshold has the best sum of accuracy and F1 on the first, `tuning`, pairs."""
    predicted = {
        system: own[tuning:] >= _threshold(own[:tuning], truth[:tuning])
        for system, own in scores.items()
    }
    predicted["majority class"] = np.full(len(truth) - tuning, truth[:tuning].mean() > 0.5)
    truth = truth[tuning:]
    correct = {name: {"accuracy": (own == truth).astype(float)} for name, own in predicted.items()}
    rows = []
    for system, own in predicted.items():
        row = summarise(system, protocol, correct)
        f1 = {"F1": _f1(own, truth), "macro F1": (_f1(own, truth) + _f1(~own, ~truth)) / 2}
        rows.append(replace(row, metrics={**row.metrics, **f1}))
    return rows


def _threshold(scores: Floats, truth: Classes) -> float:
    def objective(threshold: float) -> float:
        return float(((scores >= threshold) == truth).mean()) + _f1(scores >= threshold, truth)

    return float(max(np.quantile(scores, np.linspace(0, 1, _THRESHOLDS)), key=objective))


def _f1(predicted: Classes, truth: Classes) -> float:
    return float(2 * (predicted & truth).sum() / max(predicted.sum() + truth.sum(), 1))


def _correlated(protocol: str, scores: Mapping[str, Floats], truth: Scores) -> list[Row]:
    rows = []
    for system, own in scores.items():
        given = own.astype(np.float64)
        found = {
            "pearson": metrics.pearson(given, truth),
            "spearman": metrics.pearson(stats.rankdata(given), stats.rankdata(truth)),
        }
        bounds = {"pearson": metrics.pearson_interval(given, truth)}
        rows.append(Row(system, protocol, found, bounds))
    if protocol in _PUBLISHED:
        figures = dict(zip(("pearson", "spearman"), _PUBLISHED[protocol], strict=True))
        rows.append(Row("the fusion on STS (published)", protocol, figures, published=True))
    return rows


def _others(sets: Mapping[str, Sequence[Group]], name: str) -> list[Group]:
    """Without the pairs that the tested set has too."""
    tested = set(map(_digest, sets[name]))
    rest = (group for other, groups in sets.items() if other != name for group in groups)
    return sorted((group for group in rest if _digest(group) not in tested), key=_digest)


def _digest(group: Group) -> bytes:
    return hashlib.sha256(
        "\0".join(sorted([group.query.text, group.others[0].text])).encode()
    ).digest()


def _language(texts: Sequence[str]) -> LegalSystem:
    is_english = 2 * sum(text.isascii() for text in texts) > len(texts)
    return legal_system("india" if is_english else "china")
