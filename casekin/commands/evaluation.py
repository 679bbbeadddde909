"""The `casekin eval` commands."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from casekin.commands import layouts, pair_evaluation, training
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    AskLlmOption,
    BatchSizeOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
    LlmModelOption,
)
from casekin.commands.streams import shown_progress, tell
from casekin.core.settings import (
    DenseTraining,
    FusionTraining,
    Hardware,
    HypernymTraining,
    KBertTraining,
    MatcherTraining,
    RerankerTraining,
    VerdictTraining,
)
from casekin.eval.ablation import evaluate_layers
from casekin.eval.aila import AILA, Split, evaluate_aila
from casekin.eval.charges import few_words, shared_charges
from casekin.eval.civil import LEAST_CASES, civil_cases, civil_tasks
from casekin.eval.experiment import Row, evaluate_queries, read_runs
from casekin.eval.folds import out_of_fold
from casekin.eval.lecard import RELEVANT_GRADE, LeCaRD, evaluate_lecard
from casekin.eval.questions import evaluation_for
from casekin.eval.report import check_folder, write_report
from casekin.eval.selfcheck import Half, known_item, same_offence
from casekin.eval.sentences import evaluate_sentences
from casekin.eval.similarity import Pairs, evaluate_similarity
from casekin.eval.statutes import Facts, evaluate_statutes
from casekin.eval.trec import read_qrels
from casekin.ingest.reading import read_queries
from casekin.library import Library

app = typer.Typer(help="Measure the library's search.", no_args_is_help=True)
app.add_typer(pair_evaluation.app)

RunsOption = Annotated[
    list[Path] | None, typer.Option("--run", help="Also score this TREC run. May be repeated.")
]
OutOption = Annotated[
    Path,
    typer.Option(
        "--out",
        metavar="DIR",
        help="Where runs, scores, settings and the chart go.",
        callback=check_folder,
    ),
]
FactsArgument = Annotated[
    Path | None,
    typer.Argument(help="CAIL2018 facts; by default $CASEKIN_DATA/cail/2018/sample.jsonl."),
]
HalfOption = Annotated[Half, typer.Option(help="Tune on `choose`; publish `report`.")]
_DEFAULT_OUT = Path("casekin-eval")
_RERANKERS = {"verdicts": VerdictTraining, "reranker": RerankerTraining}
_TRAINED: dict[str, type[DenseTraining | MatcherTraining]] = {
    kind.MODEL: kind for kind in (DenseTraining, RerankerTraining, FusionTraining)
}


@app.command()
@training.pretrained
def lecard(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="LeCaRD's data folder.")],
    runs: RunsOption = None,
    hold_out_sources: Annotated[
        bool,
        typer.Option(
            "--hold-out-sources", help="Add a row trained without the queries' own judgments."
        ),
    ] = False,
    train: Annotated[
        Literal["dense", "reranker", "fusion"] | None,
        typer.Option(help="Add rows trained on the labels, out of fold."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="How many, by query.")] = 5,
    tokens: training.Tokens = None,
    max_windows: training.MaxWindows = None,
    from_current: training.FromCurrent = None,
    negatives: training.Negatives = None,
    temperature: training.Temperature = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    results: OutOption = _DEFAULT_OUT,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """MAP, P@k and NDCG@k on LeCaRD, under both protocols."""
    kind = _TRAINED[train or "dense"]
    if not train:
        training.refuse(context, ["folds"], "needs --train")
    if from_current:
        training.refuse(context, RerankerTraining.SHAPE, "does not go with --from-current")
    for other in _TRAINED.values():
        training.refuse_settings(other, context, f"--train {other.MODEL}", kind if train else None)
    supervised = training.settings_of(kind, context)
    with (
        Library.open(library, device=device, batch_size=batch_size) as opened,
        shown_progress() as progress,
    ):
        data = LeCaRD.load(folder)
        saved = read_runs(runs or [], data.qrels)
        saved |= out_of_fold(opened, data, folds, supervised, progress) if train else {}
        rows = evaluate_lecard(opened, data, saved, hold_out=hold_out_sources, progress=progress)
        settings = {"library": opened.info(), "data": str(folder), "relevant_grade": RELEVANT_GRADE}
    if train:
        settings |= {"folds": folds, "training": asdict(supervised)}
    _finish(rows, as_json, results, settings)


@app.command()
def run(
    queries: Annotated[
        Path, typer.Argument(help='JSON Lines of {"id", "text"} and optional "within".')
    ],
    qrels: Annotated[Path, typer.Argument(help="TREC relevance judgments.")],
    relevant: Annotated[
        int, typer.Option(min=1, help="The least grade that MAP and P@k count.")
    ] = 1,
    judged: Annotated[
        bool, typer.Option("--judged", help="Rank only each query's judged cases.")
    ] = False,
    runs: RunsOption = None,
    out: OutOption = _DEFAULT_OUT,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Score the library on your own queries and judgments."""
    asked, grades = read_queries(queries), read_qrels(qrels)
    if unmatched := grades.keys() ^ {query.id for query in asked}:
        tell(f"note: {len(unmatched):,} queries are in only one of the two files, and are left out")
    with Library.open(library) as opened, shown_progress() as progress:
        if judged:
            held = set(opened.ids())
            asked = [
                replace(q, within=tuple(held.intersection(grades.get(q.id, ())))) for q in asked
            ]
        rows = evaluate_queries(
            opened, asked, grades, read_runs(runs or [], grades), relevant, progress
        )
        settings = {
            "library": opened.info(),
            "data": [str(queries), str(qrels)],
            "relevant_grade": relevant,
            "judged_only": judged,
        }
    _finish(rows, as_json, out, settings)


@app.command()
def sentences(
    train: Annotated[
        Literal["verdicts", "reranker"] | None, typer.Option(help="Add a row with this reranker.")
    ] = None,
    half: HalfOption = "report",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """How far the top ten's median sentence is from that of held-out cases."""
    with Library.open(library) as opened, shown_progress() as progress:
        rows = evaluate_sentences(opened, half, train and _RERANKERS[train](), progress)
    layouts.print_rows(rows, as_json)


@app.command()
def selfcheck(
    facts: FactsArgument = None,
    half: HalfOption = "report",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Same-offence@10, same-cause@10 and known-item, which need no relevance labels."""
    facts = _cail_facts(facts)
    with Library.open(library) as opened, shown_progress() as progress:
        rows = same_offence(opened, facts, half, progress) if facts else []
        rows += known_item(opened, half, progress)
        if len(held := civil_cases(opened, half)) >= LEAST_CASES:
            rows += civil_tasks(opened, held, half, progress)
    layouts.print_rows(rows, as_json)


@app.command()
def charges(
    facts: FactsArgument = None,
    half: HalfOption = "report",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Whether hits share a held-out case's charges, and whether a few words find the offence."""
    facts = _cail_facts(facts)
    with Library.open(library) as opened, shown_progress() as progress:
        rows = shared_charges(opened, half, progress)
        rows += few_words(opened, facts, half, progress) if facts else []
    layouts.print_rows(rows, as_json)


@app.command()
def graph(
    folder: Annotated[Path, typer.Argument(help="LeCaRD's data folder.")],
    facts: FactsArgument = None,
    half: HalfOption = "report",
    ask_llm: AskLlmOption = False,
    out: OutOption = _DEFAULT_OUT,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """What each layer of the graph adds, on LeCaRD and on same-offence@10."""
    with Library.open(library) as opened, shown_progress() as progress:
        rows = evaluate_layers(
            opened,
            LeCaRD.load(folder),
            _cail_facts(facts),
            half,
            ask_llm=ask_llm,
            progress=progress,
        )
        settings = {"library": opened.info(), "data": str(folder), "ask_llm": ask_llm}
    _finish(rows, as_json, out, settings)


@app.command()
def aila(
    folder: Annotated[Path, typer.Argument(help="AILA 2019's folder.")],
    split: Annotated[
        Split, typer.Option(help="Queries 1 to 10 are `tune`, and 11 to 50 `test`.")
    ] = "test",
    out: OutOption = _DEFAULT_OUT,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Precedent and statute retrieval on AILA 2019."""
    with Library.open(library) as opened, shown_progress() as progress:
        rows = evaluate_aila(opened, AILA.load(folder, split), split, progress)
        settings = {"library": opened.info(), "data": str(folder), "split": split}
    _finish(rows, as_json, out, settings)


@app.command()
def similarity(
    folder: Annotated[Path, typer.Argument(help="Holds similarity_scores.csv and documents/.")],
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Hier-SPCNet's measures against experts' scores for pairs of judgments."""
    with Library.open(library) as opened, shown_progress() as progress:
        rows = evaluate_similarity(opened, Pairs.load(folder), progress)
    layouts.print_rows(rows, as_json)


@app.command()
@training.pretrained
def statutes(
    context: typer.Context,
    facts: Annotated[
        Path | None,
        typer.Argument(
            help="Facts with their articles, cause or charge, or questions with their articles. "
            "By default, the library's civil cases."
        ),
    ] = None,
    half: HalfOption = "report",
    limit: Annotated[int | None, typer.Option(min=1, help="Score only so many facts.")] = None,
    model: Annotated[
        Literal["kbert"] | None, typer.Option(help="Also train and score this model.")
    ] = None,
    tokens: training.Tokens = None,
    loss: training.LossOption = None,
    knowledge: training.Knowledge = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Score the law that is found for unseen facts and questions."""
    kbert = training.settings_of(KBertTraining, context) if model else None
    if not model:
        training.refuse_settings(KBertTraining, context, "--model kbert")
    with (
        Library.open(library, device=device, batch_size=batch_size) as opened,
        shown_progress() as progress,
    ):
        if facts and (evaluate := evaluation_for(facts)):
            if kbert or limit:
                raise typer.BadParameter(
                    "--model and --limit are for CAIL2018's facts or your cases"
                )
            rows = evaluate(opened, facts, half, progress)
        else:
            data = Facts.cail(facts, half, limit) if facts else Facts.civil(opened, half, limit)
            rows = evaluate_statutes(opened, data, kbert, progress)
    layouts.print_rows(rows, as_json)


@app.command()
@training.pretrained
def hypernyms(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(help="WordNet subtrees. Without them, the courts' tree of causes is used."),
    ] = None,
    glosses: training.Glosses = None,
    llm: training.GlossLlm = None,
    llm_model: LlmModelOption = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ancestor and edge F1 of trees that are rebuilt from their terms."""
    from casekin.eval.hypernyms import Taxonomies, evaluate_hypernyms  # imports torch

    settings = training.settings_of(HypernymTraining, context)
    data = Taxonomies.wordnet(folder) if folder else Taxonomies.causes()
    with shown_progress() as progress:
        rows = evaluate_hypernyms(data, settings, Hardware(device, batch_size), progress)
    layouts.print_rows(rows, as_json)


def _cail_facts(given: Path | None) -> Path | None:
    usual = Path(os.environ.get("CASEKIN_DATA", "."), "cail", "2018", "sample.jsonl")
    if given or usual.is_file():
        return given or usual
    tell("note: the task on CAIL2018's facts was skipped; give a file of them")
    return None


def _finish(rows: Sequence[Row], as_json: bool, out: Path, settings: Mapping[str, object]) -> None:
    layouts.print_rows(rows, as_json)
    if any("not out of fold" in row.system for row in rows):
        tell(
            "note: if the reranker has learnt from these labels, every row that uses it is inflated"
        )
    write_report(out, rows, settings)
    tell(f"Runs, per-query scores, settings and a chart are in {out}")
