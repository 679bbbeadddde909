"""Read the public judgments from which the shipped weights learn: their choosing halves alone."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ahocorasick

from casekin.eval.selfcheck import half_of
from casekin.eval.subjects import subjects_named
from casekin.graph import nodes
from casekin.law import china

# A text with this share of a LeCaRD query's pieces is taken for that query's source judgment.
_PIECE, _SOURCE_SHARE = 16, 0.25


class Example(NamedTuple):
    source: str
    text: str
    subjects: Sequence[str]  # as graph nodes


def read_examples(data: Path) -> list[Example]:
    queries = [china.normalise(row["q"]) for row in _rows(data / "lecard/data/query/query.json")]
    pieces = ahocorasick.Automaton()
    for number, query in enumerate(queries):
        for start in range(0, len(query) - _PIECE + 1, _PIECE):
            pieces.add_word(query[start : start + _PIECE], (number, start))
    pieces.make_automaton()

    def is_source(text: str) -> bool:
        found = Counter(number for number, _ in {piece for _, piece in pieces.iter(text)})
        return any(n * _PIECE >= _SOURCE_SHARE * len(queries[q]) for q, n in found.items())

    examples = []
    for source, raw, labels in _labelled(data):
        if half_of(raw) == "choose" and not is_source(text := china.normalise(raw)):
            examples.append(Example(source, text, subjects_named(labels, china)))
    for source, raw in dict.fromkeys(_judgments(data)):
        if half_of(raw) == "choose" and not is_source(text := china.normalise(raw)):
            case = china.parse_judgment("", text, {})
            examples.append(Example(source, china.narrative(case), nodes.subjects_of(case, china)))
    return [example for example in examples if example.subjects and example.text]


def _labelled(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    for row in _rows(data / "questions/facts.jsonl"):
        yield "CJRC", row["text"], [row["label"]]
    for row in _rows(data / "cail/2018/sample.jsonl"):
        charges = [re.sub(r"[\[\]]", "", name) + "罪" for name in row["meta"]["accusation"]]
        yield "CAIL2018", row["fact"], charges


def _judgments(data: Path) -> Iterator[tuple[str, str]]:
    for file in sorted((data / "lecard/data/candidates").rglob("*.json")):
        yield "LeCaRD", json.loads(file.read_bytes())["qw"]
    for row in _rows(data / "clcr/corpus.jsonl"):
        yield "CLCR", row["text"]


def _rows(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
