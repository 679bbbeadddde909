"""Run systems over queries, and compare each with the default."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from casekin.core.errors import InputError
from casekin.core.manifest import CROSS_ENCODER, ENCODER, KBERT, RERANKER
from casekin.core.query import SIGNALS
from casekin.core.records import Progress, Topic
from casekin.core.scratch import scratch_folder
from casekin.eval.trec import read_run
from casekin.inspection import prepared
from casekin.library import Library
from casekin.numerics import metrics
from casekin.numerics.metrics import Qrels, Run, Scores
from casekin.rerank.reranker import DEPTH

DEFAULT = "default"
RERANKED, UNRERANKED = "reranked", "before reranking"
# G-DPR's ablations are `dense` and `graph`. The last two are the same with BM25 kept.
SYSTEMS = {
    DEFAULT: SIGNALS,
    "bm25": ("bm25",),
    "graph and DPR": ("dense", "graph"),
    "dense": ("dense",),
    "graph": ("graph",),
    "without graph": ("bm25", "dense"),
    "without DPR": ("bm25", "graph"),
}
_DEPTH = 1000


@dataclass(frozen=True)
class Row:
    system: str
    protocol: str
    metrics: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    p_against_default: Mapping[str, float] = field(default_factory=dict)
    published: bool = False
    queries: Sequence[str] = ()
    scores: Mapping[str, Scores] = field(default_factory=dict)
    run: Run = field(default_factory=dict)
    details: Mapping[str, int] = field(default_factory=dict)  # counts that the figures rest on


@contextmanager
def scratch_copy(library: Library) -> Iterator[Library]:
    """An evaluation never changes the library that it measures."""
    with (
        scratch_folder() as scratch,
        library.copy(scratch / "library") as copy,
    ):
        yield copy


def trained_transformers(library: Library) -> list[str]:
    """Those trained on the library's cases or on labels, which no copy can hold out again."""
    models = library.info()["models"] or {}
    in_use = {
        ENCODER: models.get("encoder_tuned_from"),
        KBERT: models.get("provision_model") == KBERT,
        RERANKER: (models.get("reranking") or {}).get("by_default"),
    }
    return [part for part, is_used in in_use.items() if is_used]


def run_systems(library: Library, queries: Sequence[Topic], progress: Progress) -> dict[str, Run]:
    """With the reranked and the plain ranking, where the library has a reranker."""
    runs = {system: run_system(library, queries, system, progress) for system in SYSTEMS}
    info = library.info()
    if reranking := (info["models"] or {}).get("reranking"):
        if reranking["by_default"]:
            runs[RERANKED] = runs[DEFAULT]
        other = UNRERANKED if reranking["by_default"] else RERANKED
        runs[other] = run_system(library, queries, other, progress)
        if reranking["labelled"]:
            runs[f"{RERANKED}, trained on labels, not out of fold"] = runs.pop(RERANKED)
    elif CROSS_ENCODER in info["optional_models"]:
        runs[RERANKED] = run_system(library, queries, RERANKED, progress)
    return runs


def run_system(library: Library, queries: Sequence[Topic], system: str, progress: Progress) -> Run:
    """Without a pool, the best are reranked as in a search, and the rest follow as they are."""
    reranking = (library.info()["models"] or {}).get("reranking")
    rerank = system == RERANKED or (
        system == DEFAULT and bool(reranking and reranking["by_default"])
    )
    run = {}
    for query in prepared(library, queries, lambda query: query.text):
        rank = partial(library.rank, query.text, signals=SYSTEMS.get(system, SIGNALS))
        try:
            if query.within is None:
                best = rank(k=DEPTH, rerank=True).ids if rerank else ()
                run[query.id] = [*dict.fromkeys([*best, *rank(k=_DEPTH, rerank=False).ids])]
            else:
                run[query.id] = [*rank(within=query.within, rerank=rerank).ids]
        except InputError as error:
            raise InputError(f"query {query.id}: {error}") from error
        progress(f"Searching with {system}", len(run), len(queries))
    return run


def read_runs(files: Sequence[Path], qrels: Qrels) -> dict[str, Run]:
    """Saved runs, each under its file's name."""
    runs: dict[str, Run] = {}
    for file in files:
        name = str(file) if file.stem in runs or file.stem in (*SYSTEMS, RERANKED) else file.stem
        runs[name] = read_run(file)
        if runs[name].keys().isdisjoint(qrels):
            raise InputError(f"{file} has none of the judged queries; check its query ids")
    return runs


def score_runs(runs: Mapping[str, Run], qrels: Qrels, protocol: str, relevant: int) -> list[Row]:
    scores = {system: metrics.measure(run, qrels, relevant) for system, run in runs.items()}
    return [
        summarise(system, protocol, scores, queries=list(qrels), run=run)
        for system, run in runs.items()
    ]


def summarise(
    system: str,
    protocol: str,
    scores: Mapping[str, Mapping[str, Scores]],
    queries: Sequence[str] = (),
    run: Run | None = None,
) -> Row:
    own = scores[system]
    baseline = scores.get(DEFAULT, {}) if system != DEFAULT else {}
    return Row(
        system,
        protocol,
        metrics={name: float(values.mean()) for name, values in own.items()},
        intervals={name: metrics.interval(values) for name, values in own.items()},
        p_against_default={name: metrics.paired_p(own[name], baseline[name]) for name in baseline},
        queries=queries,
        scores=own,
        run=run or {},
    )


def evaluate_queries(
    library: Library,
    queries: Sequence[Topic],
    qrels: Qrels,
    saved: Mapping[str, Run],
    relevant: int,
    progress: Progress,
) -> list[Row]:
    """Score the queries that have judgments."""
    if not (judged := [query for query in queries if query.id in qrels]):
        raise InputError("no query has judgments; the ids in the two files must be the same")
    if set(library.ids()).isdisjoint(case for cases in qrels.values() for case in cases):
        raise InputError(
            "no judged case is in the library; ingest with --id-column to keep their ids"
        )
    runs = run_systems(library, judged, progress)
    return score_runs(runs | dict(saved), {q.id: qrels[q.id] for q in judged}, "qrels", relevant)
