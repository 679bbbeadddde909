"""The commands that bring cases into a library, and move them to a cluster."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from casekin.commands import layouts, training
from casekin.commands.groups import Group, flag, grouped
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    SERVER,
    BatchSizeOption,
    CaOption,
    DeviceOption,
    IndexOption,
    JsonOption,
    LibraryOption,
    LlmModelOption,
    ShardsOption,
    transformer_option,
)
from casekin.commands.presets import PaperPreset
from casekin.commands.streams import print_json, shown_progress, tell
from casekin.core.records import IngestStatus, Outcome
from casekin.core.settings import STATIC, Cluster, DenseTraining, Encoding, RerankerTraining
from casekin.ingest.columns import Columns
from casekin.library import Library
from casekin.output import serialise

_COLUMNS = {
    "text": "the judgment's text",
    "id": "your own id",
    "title": "the title",
    "case_number": "the case number",
    "court": "the court",
    "date": "the judgment's date",
    "cause": "the cause of action",
}
_MOST_REPEATS = 5  # of one note in the terminal


class _Report:
    """What the terminal is told of an ingest."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self.counts, self._acts, self._notes = Counter[str](), Counter[str](), Counter[str]()

    def outcome(self, outcome: Outcome) -> None:
        self.counts[outcome.status] += bool(outcome.id or outcome.error)  # else a note on an act
        if self._as_json:
            print_json(serialise.outcome_json(outcome))
        if outcome.error:
            tell(f"refused: {outcome.source}: {outcome.error}")
        elif outcome.note:
            self._notes[outcome.note] += 1
            if self._notes[outcome.note] <= _MOST_REPEATS:
                tell(f"note: {outcome.source}: {outcome.note}")

    def act(self, name: str, status: IngestStatus) -> None:
        self._acts[status] += 1

    def sum_up(self) -> None:
        for note, count in self._notes.items():
            if count > _MOST_REPEATS:
                tell(f"note: {count - _MOST_REPEATS:,} more, which --json lists: {note}")
        if self._acts:
            added, changed, same = (self._acts[s] for s in ("added", "replaced", "unchanged"))
            tell(f"Acts: {added:,} new, {changed:,} changed, {same:,} already loaded")
        tell(", ".join(f"{self.counts[status]:,} {status}" for status in get_args(IngestStatus)))


def _column(name: str, holds: str) -> Any:
    help = f"The column with {holds}."
    option = typer.Option(
        f"{flag(name)}-column", metavar="NAME", help=help, rich_help_panel="Other tables"
    )
    return Annotated[str | None, option]


@grouped(columns=Group(Columns, {name: _column(name, holds) for name, holds in _COLUMNS.items()}))
def ingest(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders or zips of judgments.")
    ] = None,
    statutes: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Laws as text, Word or Akoma Ntoso. May be repeated."),
    ] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train the models afresh in any case.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Put each judgment in the place of one of its court, number and form."
        ),
    ] = False,
    llm: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Also extract with this OpenAI-compatible server."),
    ] = None,
    llm_model: LlmModelOption = None,
    train: Annotated[
        bool, typer.Option(help="Train models that are outgrown now, or leave it to --retrain.")
    ] = True,
    preset: Annotated[
        Literal["paper"] | None,
        transformer_option("Also fine-tune a legal BERT, and train the capsule reranker."),
    ] = None,
    encoder: Annotated[
        str | None,
        transformer_option("A model on Hugging Face or in a folder, or `static`.", metavar="NAME"),
    ] = None,
    pooling: training.PoolingOption = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    max_windows: training.MaxWindows = None,
    steps: training.Steps = None,
    step_size: training.StepSize = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    server: Annotated[str | None, SERVER] = None,
    index: IndexOption = None,
    shards: ShardsOption = None,
    ca: CaOption = None,
    *,
    columns: Columns,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Add judgments to a library, or make one. Run it again whenever the files change."""
    if not (paths or statutes or retrain or llm or encoder or preset or server):
        raise typer.BadParameter("give the files or folders to read")
    if not server and (index or shards or ca):
        raise typer.BadParameter("--index, --shards and --ca need --server")
    paper = encoding = None
    if preset:
        if encoder == STATIC:
            raise typer.BadParameter("--preset paper needs a transformer as its --encoder")
        paper = PaperPreset(
            training.settings_of(DenseTraining, context, base=encoder),
            training.settings_of(RerankerTraining, context, base=encoder),
        )
    elif (steps, step_size) != (None, None):
        raise typer.BadParameter("--steps and --step-size need --preset paper")
    elif encoder in (None, STATIC) and (pooling, layers, tokens, max_windows) != (None,) * 4:
        raise typer.BadParameter("--pooling, --layers, --tokens and --max-windows need --encoder")
    elif encoder:
        encoding = Encoding(
            encoder, pooling=pooling, layers=layers, tokens=tokens, max_windows=max_windows
        )
    report = _Report(as_json)
    with Library.open(
        library, create=bool(paths or statutes), device=device, batch_size=batch_size
    ) as opened:
        with shown_progress() as progress:
            if server:
                opened.push(Cluster(server, index=index, shards=shards, ca=ca), progress=progress)
            opened.add(
                *paths or [],
                statutes=statutes or [],
                columns=columns,
                retrain=retrain,
                train=train,
                replace=replace,
                encoder=encoding,
                llm=llm,
                llm_model=llm_model,
                on_outcome=report.outcome,
                on_act=report.act,
                progress=progress,
            )
        report.sum_up()
        size = opened.info()
        if llm:
            tell(f"LLM: {layouts.llm_counts(size['llm'])}")
        elif paper and not size["llm"]:
            tell("note: without --llm, the rules alone have built the graph")
        with shown_progress() as progress:
            reports = paper.train(opened, again=retrain, progress=progress) if paper else []
    for trained in reports:
        tell(f"{trained.model}: loss {layouts.loss_course(trained)}")
    tell(f"{library} holds {size['cases']:,} cases and {size['articles']:,} articles of law")
    raise typer.Exit(bool(report.counts["refused"]))


def push(
    server: Annotated[str, SERVER],
    index: IndexOption = None,
    shards: ShardsOption = None,
    ca: CaOption = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Move a library's cases to a cluster. Its folder keeps the models, statutes and settings."""
    with Library.open(library, device=device) as opened:
        with shown_progress() as progress:
            opened.push(Cluster(server, index=index, shards=shards, ca=ca), progress=progress)
        info = opened.info()
    if as_json:
        print_json({"cases": info["cases"], **info["storage"]})
    tell(f"{info['cases']:,} cases are in {layouts.cluster_name(info['storage'])}")


def share(
    folder: Annotated[Path, typer.Argument(help="A new folder, to take to the other machine.")],
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Let another machine add cases to the library's cluster, with the library's models."""
    with Library.open(library) as opened, shown_progress() as progress:
        opened.share(folder, progress=progress)
    tell(f"On one other machine, run `casekin ingest FILES --library {folder}`")
