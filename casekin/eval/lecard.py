"""LeCaRD (Ma et al., SIGIR 2021) under the protocols `judged` and `pool`."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from casekin.core.errors import InputError
from casekin.core.records import Progress, Topic
from casekin.eval.experiment import (
    DEFAULT,
    Row,
    run_system,
    run_systems,
    score_runs,
    scratch_copy,
    trained_transformers,
)
from casekin.ingest.reading import read_plain
from casekin.law import legal_system
from casekin.library import Library
from casekin.numerics.metrics import MEASURES, Qrels, Run

RELEVANT_GRADE = 3
ORACLE = "oracle: true charges assumed"
HELD_OUT = "default, sources held out"

# From G-DPR's tables. They name no protocol; their baseline rows fit `judged`.
_PUBLISHED = {
    "G-DPR": (58.31, 50.09, 46.54, 40.51, 83.34, 85.04, 88.52, 93.35),
    "G-DPR without graph": (56.02, 47.10, 45.42, 40.42, 79.29, 82.37, 86.58, 91.88),
    "G-DPR without DPR": (55.35, 49.35, 44.30, 38.04, 78.87, 80.17, 81.91, 85.86),
    "SAILER": (57.7, 49.5, 44.3, 38.8, 80.9, 84.7, 88.9, 93.7),
    "CaseEncoder": (57.2, 49.2, 45.8, 39.1, 79.8, 83.5, 87.5, 92.9),
}


@dataclass(frozen=True)
class LeCaRD:
    queries: Sequence[Topic]  # each with its pool
    qrels: Qrels
    files: Mapping[str, Path]
    source_documents: frozenset[str]  # the `writId` of the judgment behind each query
    charges: Mapping[str, Sequence[str]]  # each query's true ones

    @classmethod
    def load(cls, folder: Path) -> "LeCaRD":
        """A query is its text: the `crime` field is an answer, which only the oracle reads."""
        if (folder / "data" / "query").is_dir():
            folder /= "data"
        pools: defaultdict[str, list[str]] = defaultdict(list)
        files = {}
        for file in (folder / "candidates").rglob("[!.]*.json"):
            pools[file.parent.name].append(file.stem)
            files[file.stem] = file
        try:
            lines = read_plain(folder / "query" / "query.json").split("\n")
            records = {str(r["ridx"]): r for r in map(json.loads, filter(str.strip, lines))}
            labels = json.loads(read_plain(folder / "label" / "label_top30_dict.json"))
            qrels = {query: labels[query] for query in records}
            queries = [Topic(q, r["q"], tuple(sorted(pools[q]))) for q, r in records.items()]
            sources = frozenset(Path(record.get("path", "")).stem for record in records.values())
            charges = {query: list(record.get("crime", ())) for query, record in records.items()}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} does not hold LeCaRD's queries and labels ({error!r})"
            ) from error
        if missing := [query.id for query in queries if not query.within]:
            raise InputError(
                f"{folder / 'candidates'} has no folder for query {missing[0]}; unzip it"
            )
        return cls(queries, qrels, files, sources, charges)

    def source_cases(self) -> list[str]:
        """The cases from which queries were written."""
        return [
            case_id
            for case_id, file in self.files.items()
            if json.loads(file.read_bytes()).get("writId") in self.source_documents
        ]


def check_ingested(library: Library, lecard: LeCaRD) -> None:
    if absent := lecard.files.keys() - set(library.ids()):
        raise InputError(
            f"the library lacks {len(absent):,} of LeCaRD's candidates; ingest them first"
        )


def evaluate_lecard(
    library: Library,
    lecard: LeCaRD,
    saved: Mapping[str, Run],
    *,
    hold_out: bool,
    progress: Progress,
) -> list[Row]:
    check_ingested(library, lecard)
    if hold_out and (seen := trained_transformers(library)):
        raise InputError(
            f"the library's {seen[0]} has learnt from the sources, so they cannot be held out"
        )
    runs = run_systems(library, lecard.queries, progress)
    if any(lecard.charges.values()):
        runs[ORACLE] = _run_with_true_charges(library, lecard)
    if hold_out:
        runs[HELD_OUT] = _run_without_sources(library, lecard, progress)
    published = [
        Row(
            f"{name} (published)",
            "judged",
            {m: round(v / 100, 4) for m, v in zip(MEASURES, row, strict=True)},
            published=True,
        )
        for name, row in _PUBLISHED.items()
    ]
    judged, pool = score_protocols(runs | dict(saved), lecard)
    return judged + published + pool


def score_protocols(runs: Mapping[str, Run], lecard: LeCaRD) -> tuple[list[Row], list[Row]]:
    """A case's score does not depend on the other candidates, so one run serves both protocols."""
    pools = {query.id: set(query.within or ()) for query in lecard.queries}
    judged, pool = (
        score_runs(
            {
                system: {q: [case for case in run.get(q, ()) if case in kept[q]] for q in kept}
                for system, run in runs.items()
            },
            lecard.qrels,
            protocol,
            RELEVANT_GRADE,
        )
        for protocol, kept in (("judged", lecard.qrels), ("pool", pools))
    )
    return judged, pool


def _run_with_true_charges(library: Library, lecard: LeCaRD) -> Run:
    """As if a lawyer had given the true charges to `--assume`."""
    law, run = legal_system(library.jurisdiction), {}
    for query in lecard.queries:
        known = [*filter(law.find_charge, lecard.charges[query.id])]
        run[query.id] = [*library.rank(query.text, within=query.within, assume=known).ids]
    return run


def _run_without_sources(library: Library, lecard: LeCaRD, progress: Progress) -> Run:
    with scratch_copy(library) as copy:
        copy.train(hold_out=lecard.source_cases(), progress=progress)
        return run_system(copy, lecard.queries, DEFAULT, progress)
