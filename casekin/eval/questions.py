"""Score the provisions that a library gives for people's questions."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress, Provision
from casekin.eval.experiment import DEFAULT, Row, summarise
from casekin.eval.selfcheck import Half, half_of, with_label_mean
from casekin.eval.subjects import calibration_error, evaluate_subjects
from casekin.ingest.reading import read_plain
from casekin.ingest.tables import parse_lines
from casekin.inspection import law_of, prepared
from casekin.law import LegalSystem
from casekin.library import Library

_CUTOFFS = (1, 5, 10)
# The topics of LawBench 2-4 under which a criminal provision may be the right answer.
_NOT_CIVIL = ("刑事辩护", "行政诉讼", "综合咨询")
_CRIMINAL = ("刑法", "刑事", "犯罪", "量刑")


@dataclass(frozen=True)
class Question:
    text: str
    provisions: tuple[Provision, ...]


def evaluation_for(path: Path) -> Callable[[Library, Path, Half, Progress], list[Row]] | None:
    """By the fields of the first record. None is for CAIL2018's."""
    match {} if path.is_dir() else next(_records(path), ("", None))[1]:
        case {"label": _} | {"causes": _}:
            return evaluate_subjects
        case {"topic": _}:
            return lambda library, path, half, progress: score_civil_topics(
                library, read_civil_topics(path, half), f"civil questions, {half} half", progress
            )
        case dict(record) if not record or record.keys() & {"问题", "text"}:
            return lambda library, path, half, progress: score_questions(
                library,
                read_questions(path, law_of(library), half),
                f"questions, {half} half",
                progress,
            )
    return None


def read_questions(path: Path, law: LegalSystem, half: Half | None) -> list[Question]:
    """STARD's folder or its queries.json, or JSON Lines with `text` and `articles`."""
    path = path / "queries.json" if path.is_dir() else path
    questions = []
    for place, record in _records(path):
        match record:
            case {"问题": str(text), "match_name": [_, *_] as names} | {
                "text": str(text),
                "articles": [_, *_] as names,
            }:
                provisions = tuple(_provision(name, law, f"{path}, {place}") for name in names)
                if half in (None, half_of(text)):
                    questions.append(Question(text, provisions))
            case _:
                raise InputError(
                    f'{path}, {place}: a question looks like {{"text": "...", "articles": ["..."]}}'
                )
    if not questions:
        raise InputError(f"{path} has no questions{f' in its {half} half' if half else ''}")
    return questions


def score_questions(
    library: Library, questions: Sequence[Question], protocol: str, progress: Progress
) -> list[Row]:
    """Recall is the share of a question's articles, in whichever numbering. MRR is cut at ten."""
    found, shares, chances = [], [], []
    for question in prepared(library, questions, lambda question: question.text):
        wanted = {(provision.act, provision.article) for provision in question.provisions}
        answer = library.statutes(question.text, k=max(_CUTOFFS))
        given = [(inferred.provision.act, inferred.provision.article) for inferred in answer]
        shares.append([len(wanted.intersection(given[:k])) / len(wanted) for k in _CUTOFFS])
        found.append(next((1 / rank for rank, key in enumerate(given, 1) if key in wanted), 0.0))
        if answer:
            chances.append((answer[0].score, given[0] in wanted))
        progress("Answering questions", len(found), len(questions))
    scores = {f"R@{k}": column for k, column in zip(_CUTOFFS, np.array(shares).T, strict=True)}
    row = summarise(DEFAULT, protocol, {DEFAULT: scores | {"MRR": np.array(found)}})
    acts = [{provision.act for provision in question.provisions} for question in questions]
    row = with_label_mean(row, "R@10", acts, "per-act mean")
    metrics = (
        {**row.metrics, "ECE": calibration_error(*zip(*chances, strict=True))}
        if chances
        else row.metrics
    )
    details = {"questions": len(questions), "answered": len(chances)}
    return [replace(row, metrics=metrics, details=details)]


def read_civil_topics(path: Path, half: Half | None) -> list[str]:
    """The questions on civil topics, of JSON Lines with `text` and `topic`."""
    texts = []
    for place, record in _records(path):
        match record:
            case {"text": str(text), "topic": str(topic)}:
                if topic not in _NOT_CIVIL and half in (None, half_of(text)):
                    texts.append(text)
            case _:
                raise InputError(f"{path}, {place}: expected text and topic")
    if not texts:
        raise InputError(f"{path} has no civil questions{f' in its {half} half' if half else ''}")
    return texts


def score_civil_topics(
    library: Library, texts: Sequence[str], protocol: str, progress: Progress
) -> list[Row]:
    """The share of civil questions whose first provision is of criminal law or procedure."""
    criminal, answered = [], 0
    for text in texts:
        acts = [inferred.provision.act for inferred in library.statutes(text, k=1)]
        criminal.append(float(any(word in act for act in acts for word in _CRIMINAL)))
        answered += bool(acts)
        progress("Answering questions", len(criminal), len(texts))
    row = summarise(DEFAULT, protocol, {DEFAULT: {"criminal first": np.array(criminal)}})
    return [replace(row, details={"questions": len(texts), "answered": answered})]


def _records(path: Path) -> Iterator[tuple[str, object]]:
    text = read_plain(path)
    if not text.lstrip().startswith("["):
        yield from ((f"line {number}", record) for number, record in parse_lines(text.split("\n")))
        return
    try:
        records = json.loads(text)
    except ValueError as error:
        raise InputError(f"{path}: it is not valid JSON ({error})") from error
    yield from ((f"question {number}", record) for number, record in enumerate(records, 1))


def _provision(name: object, law: LegalSystem, place: str) -> Provision:
    if not isinstance(name, str) or not (provision := law.find_provision(name.strip())):
        raise InputError(f"{place}: {name!r} is no provision; write it like {law.LAW_EXAMPLES}")
    return provision
