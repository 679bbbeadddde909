"""Infer the provisions of unseen facts: CAIL2018's offences, or held-out civil judgments'."""

import datetime
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.manifest import KBERT
from casekin.core.records import Progress, Provision
from casekin.core.settings import LINEAR, KBertTraining
from casekin.eval.civil import fifth_of
from casekin.eval.experiment import DEFAULT, Row, scratch_copy, summarise, trained_transformers
from casekin.eval.selfcheck import Half, offence_of, read_cail
from casekin.inspection import prepared
from casekin.law import legal_system
from casekin.library import Library
from casekin.numerics.metrics import Scores

_DEPTH = 100
_LIKELY = 0.5  # for F1, a label is predicted if it is the first, or at least this likely


Chances = Mapping[str, float]


@dataclass(frozen=True)
class Facts:
    protocol: str
    labelled: Sequence[tuple[str, Collection[str]]]
    label_of: Callable[[Provision], str | None]
    hold_out: Collection[str] = ()  # the library's cases that they come from
    days: Sequence[datetime.date | None] = ()  # of those cases, which cite the law of their day

    @classmethod
    def cail(cls, file: Path, half: Half, limit: int | None) -> "Facts":
        """In the order of a hash, so that any `limit` is a fair sample."""
        found = sorted(read_cail(file, half), key=lambda pair: _hash(pair[0])[1:])[:limit]
        labelled = [(facts, set(map(str, articles))) for facts, articles in found]
        return cls(f"offences, {half} half", labelled, lambda p: str(offence_of(p) or "") or None)

    @classmethod
    def civil(cls, library: Library, half: Half, limit: int | None) -> "Facts":
        """A fifth of the library's civil cases, told without their cause or citations."""
        law = legal_system(library.jurisdiction)
        cases = (case for case in fifth_of(library, half) if case.kind == "civil")
        held = [case for case in cases if law.deciding_provisions(case)][:limit]
        if not held:
            raise InputError(
                "the library has too few civil cases that cite a substantive provision; "
                "add some, or give a file of CAIL2018 facts"
            )
        labelled = [(law.narrative(c), set(map(str, law.deciding_provisions(c)))) for c in held]
        ids, days = {case.id for case in held}, [case.date for case in held]
        return cls(f"civil provisions, {half} fifth", labelled, str, ids, days)


def evaluate_statutes(
    library: Library, facts: Facts, kbert: KBertTraining | None, progress: Progress
) -> list[Row]:
    """With `kbert`, that is trained in a copy of the library, and gets a row."""
    inferred = {}
    if facts.hold_out or kbert:
        with scratch_copy(library) as copy:
            if facts.hold_out:
                copy.drop("kbert")
                copy.train(hold_out=facts.hold_out, progress=progress)
            as_it_is = KBERT not in trained_transformers(library) or not facts.hold_out
            inferred[DEFAULT if as_it_is else LINEAR] = _infer(copy, facts, progress)
            if kbert:
                chosen = replace(kbert, use=True)
                copy.fine_tune(chosen, hold_out=facts.hold_out, progress=progress)
                inferred["K-BERT"] = _infer(copy, facts, progress)
    else:
        inferred[DEFAULT] = _infer(library, facts, progress)
    inferred["most frequent"] = [_most_frequent(library, facts)] * len(facts.labelled)
    truths = [labels for _, labels in facts.labelled]
    scores = {system: _by_item(chances, truths) for system, chances in inferred.items()}
    rows = [summarise(system, facts.protocol, scores) for system in inferred]
    rows = [
        replace(row, metrics={**row.metrics, **_by_label(row.scores, inferred[row.system], truths)})
        for row in rows
    ]
    counts = {"facts": len(truths), "articles": len(set().union(*truths))}
    return [replace(rows[0], details=counts), *rows[1:]]


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _infer(library: Library, facts: Facts, progress: Progress) -> list[Chances]:
    inferred: list[Chances] = []
    for (text, _), day in prepared(
        library, [*zip_longest(facts.labelled, facts.days)], lambda own: own[0][0]
    ):
        has_words = any(map(str.isalnum, text))
        chances: dict[str, float] = {}
        for one in library.statutes(text, k=_DEPTH, as_of=day) if has_words else ():
            if label := facts.label_of(one.provision):
                chances.setdefault(label, one.score)
        inferred.append(chances)
        progress("Inferring provisions", len(inferred), len(facts.labelled))
    return inferred


def _most_frequent(library: Library, facts: Facts) -> Chances:
    """By the cases that the models learnt from; by its civil ones for civil facts."""
    law = legal_system(library.jurisdiction)
    cited = [
        set(filter(None, map(facts.label_of, law.deciding_provisions(case))))
        for case in library.cases()
        if case.id not in facts.hold_out and (case.kind == "civil" or not facts.hold_out)
    ]
    counts = Counter(label for labels in cited for label in sorted(labels))
    return {label: count / len(cited) for label, count in counts.most_common(_DEPTH)}


def _by_item(inferred: Sequence[Chances], truths: Sequence[Collection[str]]) -> dict[str, Scores]:
    """A recall for each true label: tolerance -1 admits as many labels as are true."""
    ranked = [(list(chances), truth) for chances, truth in zip(inferred, truths, strict=True)]
    wanted = [(label, order, len(truth)) for order, truth in ranked for label in sorted(truth)]
    return {
        "R@-1": np.array([label in order[:n] for label, order, n in wanted], float),
        "R@10": np.array([label in order[:10] for label, order, _ in wanted], float),
        **{
            f"P@{k}": np.array([len({*order[:k]} & {*truth}) / k for order, truth in ranked])
            for k in (5, 10)
        },
    }


def _by_label(
    scores: Mapping[str, Scores], inferred: Sequence[Chances], truths: Sequence[Collection[str]]
) -> dict[str, float]:
    """Macro means are over the labels that are true of some facts."""
    places = defaultdict(list)
    for place, label in enumerate(label for truth in truths for label in sorted(truth)):
        places[label].append(place)
    predicted: Counter[str] = Counter()
    right: Counter[str] = Counter()
    errors = np.zeros(10)  # of the first label, by tenths of its chance
    for chances, truth in zip(inferred, truths, strict=True):
        for place, (label, chance) in enumerate(chances.items()):
            predicted[label] += place == 0 or chance >= _LIKELY
            right[label] += (place == 0 or chance >= _LIKELY) and label in truth
            errors[min(int(10 * chance), 9)] += (chance - (label in truth)) * (place == 0)
    f1 = [2 * right[label] / (predicted[label] + len(own)) for label, own in places.items()]
    return {
        "micro F1": 2 * right.total() / (predicted.total() + len(scores["R@10"])),
        "macro F1": float(np.mean(f1)),
        **{
            f"macro {name}": float(np.mean([scores[name][own].mean() for own in places.values()]))
            for name in ("R@-1", "R@10")
        },
        "ECE": float(np.abs(errors).sum() / len(truths)),
    }
