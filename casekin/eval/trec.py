"""Read and write runs and relevance judgments."""

import json
import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from casekin.core.errors import InputError
from casekin.ingest.reading import read_plain
from casekin.numerics.metrics import Qrels, Run

_LOG = logging.getLogger("casekin")
# LeCaRD's own BM25 and TF-IDF runs, known by the first and last case of one query. A file's name
# would not do, since its owner may have reversed it already.
_QUERY, _WORST_FIRST = "5156", (["16478", "33568"], ["30929", "33568"])


def read_run(path: Path) -> Run:
    """A TREC run, by falling score and then ascending id; or JSON lists of ids, best first."""
    if path.suffix == ".json":
        try:
            lists = json.loads(read_plain(path)).items()
            run = {query: list(dict.fromkeys(map(str, ids))) for query, ids in lists}
        except (ValueError, AttributeError, TypeError) as error:
            raise InputError(
                f"{path} is not a JSON object of query ids and case id lists"
            ) from error
        if (own := run.get(_QUERY, []))[:1] + own[-1:] not in _WORST_FIRST:
            return run
        _LOG.warning("note: %s is LeCaRD's own, and stored worst first, so it is reversed", path)
        return {query: ids[::-1] for query, ids in run.items()}
    scores = _table(path, "query Q0 case rank score tag", value_at=4)
    return {query: sorted(cases, key=lambda c: (-cases[c], c)) for query, cases in scores.items()}


def read_qrels(path: Path) -> Qrels:
    grades = _table(path, "query 0 case grade", value_at=3)
    if not all(grade.is_integer() for cases in grades.values() for grade in cases.values()):
        raise InputError(f"{path}: grades must be whole numbers")
    return {query: {case: int(g) for case, g in cases.items()} for query, cases in grades.items()}


def run_lines(run: Run, tag: str) -> Iterator[str]:
    """The score is the negated rank, so that any evaluator keeps this order."""
    for query, ids in run.items():
        for rank, case in enumerate(ids, start=1):
            yield f"{'_'.join(query.split())} Q0 {'_'.join(case.split())} {rank} {-rank} {tag}\n"


def _table(path: Path, layout: str, value_at: int) -> dict[str, dict[str, float]]:
    table: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for number, line in enumerate(read_plain(path).splitlines(), start=1):
        if not (fields := line.split()):
            continue
        try:
            value = float(fields[value_at]) if len(fields) == len(layout.split()) else math.nan
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{path}, line {number}: expected `{layout}`")
        if table[fields[0]].setdefault(fields[2], value) != value:
            raise InputError(f"{path}, line {number}: case {fields[2]} has another value above")
    if not table:
        raise InputError(f"{path} is empty")
    return table
