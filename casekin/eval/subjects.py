"""Infer the charge or the cause of action of unseen facts."""

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress, Provision
from casekin.eval.experiment import DEFAULT, Row, summarise
from casekin.eval.selfcheck import Half, half_of, with_label_mean
from casekin.graph import nodes
from casekin.ingest.reading import read_plain
from casekin.ingest.tables import parse_lines
from casekin.inspection import subject_chances
from casekin.law import LegalSystem, legal_system
from casekin.library import Library
from casekin.retriever.graph import FAIR_CHANCE

_FEW = 5
_BINS = 10


@dataclass(frozen=True)
class LabelledFacts:
    text: str
    subjects: Sequence[str]  # as graph nodes; any of them is a right answer
    provisions: Sequence[Provision] = ()  # the substantive ones that the court cited


def subjects_named(labels: Iterable[str], law: LegalSystem) -> list[str]:
    """One label may list several charges: 盗窃罪、抢夺罪."""
    found = []
    for name in (name for label in labels for name in label.replace("罪、", "罪\n").split("\n")):
        if charge := law.find_charge(name):
            found.append(nodes.node(nodes.CHARGE, charge))
        elif cause := law.find_cause(name):
            found.append(nodes.node(nodes.CAUSE, cause))
    return list(dict.fromkeys(found))


def read_labelled_facts(file: Path, half: Half, law: LegalSystem) -> list[LabelledFacts]:
    """A label that casekin does not know is kept as it is written, and so counts as missed."""
    labelled = []
    for number, record in parse_lines(read_plain(file).split("\n")):
        match record:
            case {"text": str(text), "label": str(label)}:
                labels, cited = [label], list[object]()
            case {"facts": str(text), "causes": [str(), *_] as causes, **others}:
                articles = others.get("articles")
                labels, cited = [*map(str, causes)], articles if isinstance(articles, list) else []
            case _:
                raise InputError(
                    f"{file}, line {number}: expected `text` and `label`, or `facts` and `causes`"
                )
        if half_of(text) == half and any(map(str.isalnum, text)):
            kind = nodes.CHARGE if labels[0].endswith("罪") else nodes.CAUSE
            subjects = subjects_named(labels, law) or [nodes.node(kind, labels[0])]
            found = filter(None, (law.find_provision(str(name)) for name in cited))
            substantive = [p for p in dict.fromkeys(found) if law.role(p) == "substantive"]
            labelled.append(LabelledFacts(text, subjects, substantive))
    if not labelled:
        raise InputError(f"{file} has no facts in its {half} half")
    return labelled


def evaluate_subjects(library: Library, file: Path, half: Half, progress: Progress) -> list[Row]:
    """A row for causes, one for charges and one for cited articles, where the file has such."""
    law = legal_system(library.jurisdiction)
    labelled = read_labelled_facts(file, half, law)
    inferred, cited = [], []
    for facts in labelled:
        inferred.append(subject_chances(library, facts.text))
        if facts.provisions:
            given = [one.provision for one in library.statutes(facts.text, k=_FEW)]
            cited.append(
                bool(_with_successors(given, law) & _with_successors(facts.provisions, law))
            )
        progress("Inferring charges and causes", len(inferred), len(labelled))
    rows = []
    for kind in (nodes.CAUSE, nodes.CHARGE):
        own = [i for i, facts in enumerate(labelled) if nodes.of_kind(facts.subjects, kind)]
        if own:
            truths = [labelled[i].subjects for i in own]
            rows.append(_row(f"{kind}s, {half} half", [inferred[i] for i in own], truths))
    if cited:
        scores = {DEFAULT: {"in five": np.array(cited, float)}}
        row = summarise(DEFAULT, f"a cited article or its successor, {half} half", scores)
        rows.append(replace(row, details={"facts": len(cited)}))
    return rows


def calibration_error(chances: Sequence[float], right: Sequence[float]) -> float:
    """The expected calibration error, over tenths of the chance."""
    bins = np.minimum(np.multiply(chances, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(chances, right))).sum() / len(bins))


def _row(
    protocol: str, inferred: Sequence[Mapping[str, float]], truths: Sequence[Collection[str]]
) -> Row:
    """Charges and causes compete in one list, since the kind of matter is not told."""
    ranked = [sorted(chances, key=lambda label: -chances[label]) for chances in inferred]
    right = {
        name: [
            float(bool({*order[:k]} & {*own})) for order, own in zip(ranked, truths, strict=True)
        ]
        for name, k in (("first", 1), ("in five", _FEW))
    }
    right["shown"] = [
        float(any(chances.get(label, 0) >= FAIR_CHANCE for label in own))
        for chances, own in zip(inferred, truths, strict=True)
    ]
    row = summarise(DEFAULT, protocol, {DEFAULT: {n: np.array(own) for n, own in right.items()}})
    row = with_label_mean(row, "first", truths, "first, by label")
    error = calibration_error([max(one.values(), default=0) for one in inferred], right["first"])
    counts = {"facts": len(truths), "labels": len(set().union(*truths))}
    return replace(row, metrics={**row.metrics, "ECE": error}, details=counts)


def _with_successors(provisions: Iterable[Provision], law: LegalSystem) -> set[tuple[str, str]]:
    """Without versions, since a list of cited articles has no date to tell them by."""
    found = set()
    for one in provisions:
        successors = law.counterparts(one, datetime.date.max) or ()
        found |= {(p.act, p.article) for p in (one, *(own.provision for own in successors))}
    return found
