"""Write an evaluation to a folder: runs, per-query scores, settings and a chart."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from casekin.core.errors import InputError
from casekin.core.paths import check_replaceable, writing
from casekin.eval.experiment import DEFAULT, SYSTEMS, Row
from casekin.eval.trec import run_lines
from casekin.numerics import metrics
from casekin.retriever import bm25

_CHARTED = ("MAP", "P@5", "NDCG@10")
_SETTINGS, _CHART = "settings.json", "chart.png"
_RESULTS, _PER_QUERY = "results.jsonl", "per-query.jsonl"


def row_json(row: Row) -> dict[str, Any]:
    fields = ("system", "protocol", "metrics", "intervals", "p_against_default", "published")
    return {name: getattr(row, name) for name in fields} | {"details": row.details}


def check_folder(folder: Path) -> Path:
    """Only an earlier evaluation may be replaced."""
    check_replaceable(folder / _SETTINGS, b'"casekin": ')
    for file in (folder / name for name in (_RESULTS, _PER_QUERY, _CHART)):
        if os.path.exists(file) and not os.path.exists(folder / _SETTINGS):
            raise InputError(f"{file} exists, and is no result of this command; choose another")
    return folder


def write_report(folder: Path, rows: Sequence[Row], settings: Mapping[str, object]) -> None:
    fixed = {
        "casekin": version("casekin"),
        "systems": SYSTEMS,
        "bm25": {"k1": bm25.K1, "b": bm25.B},
        "resamples": metrics.RESAMPLES,
        "ties": "ascending id, as a string",
    }
    per_query = [
        {"system": row.system, "protocol": row.protocol, "query_id": query}
        | {"metrics": {name: values[i] for name, values in row.scores.items()}}
        for row in rows
        for i, query in enumerate(row.queries)
    ]
    files = {
        _SETTINGS: json.dumps(fixed | dict(settings), ensure_ascii=False, indent=2) + "\n",
        _RESULTS: _lines([row_json(row) for row in rows]),
        _PER_QUERY: _lines(per_query),
    }
    for row in rows:
        if row.run:
            tag = re.sub(r"\W+", "-", row.system)
            files[f"{tag}.{row.protocol}.trec"] = "".join(run_lines(row.run, tag))
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        _draw(folder / _CHART, [row for row in rows if row.protocol == rows[0].protocol])


def _lines(records: Sequence[object]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _draw(file: Path, rows: Sequence[Row]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 1.3 + 0.3 * len(rows)), layout="constrained")
    figure.suptitle(f"Protocol {rows[0].protocol}, with 95% intervals")
    panels = figure.subplots(1, len(_CHARTED), sharey=True)
    for panel, name in zip(panels, _CHARTED, strict=True):
        for place, row in enumerate(rows):
            if name not in row.metrics:
                continue
            colour = (
                "grey" if row.published else "crimson" if row.system == DEFAULT else "steelblue"
            )
            panel.plot(100 * row.metrics[name], place, "D" if row.published else "o", color=colour)
            if bounds := row.intervals.get(name):
                panel.hlines(place, 100 * bounds[0], 100 * bounds[1], color=colour)
        panel.set_xlabel(name)
        panel.grid(axis="x", alpha=0.3)
    panels[0].set_yticks(range(len(rows)), [row.system for row in rows], parse_math=False)
    panels[0].invert_yaxis()
    figure.savefig(file, dpi=120)
