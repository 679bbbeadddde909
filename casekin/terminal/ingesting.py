"""The `casekin ingest` command."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from casekin import serialise
from casekin.ingest.columns import Columns
from casekin.library import Library
from casekin.presets import PaperPreset
from casekin.settings import STATIC, DenseTraining, Encoding, RerankerTraining
from casekin.terminal import layouts, training
from casekin.terminal.options import (
    DEFAULT_LIBRARY,
    BatchSizeOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
    LlmModelOption,
    transformer_option,
)
from casekin.terminal.streams import print_json, shown_progress, tell


def _column(holds: str) -> Any:
    return typer.Option(
        metavar="NAME", help=f"The column with {holds}.", rich_help_panel="Other tables"
    )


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
    llm: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Also extract with this OpenAI-compatible server."),
    ] = None,
    llm_model: LlmModelOption = None,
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
    batch_size: BatchSizeOption = 8,
    text_column: Annotated[str | None, _column("the judgment's text")] = None,
    id_column: Annotated[str | None, _column("your own id")] = None,
    title_column: Annotated[str | None, _column("the title")] = None,
    case_number_column: Annotated[str | None, _column("the case number")] = None,
    court_column: Annotated[str | None, _column("the court")] = None,
    date_column: Annotated[str | None, _column("the judgment's date")] = None,
    cause_column: Annotated[str | None, _column("the cause of action")] = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Add judgments to a library, or make one. Run it again whenever the files change."""
    if not (paths or statutes or retrain or llm or encoder or preset):
        raise typer.BadParameter("give the files or folders to read")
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
    columns = Columns(
        text=text_column,
        id=id_column,
        title=title_column,
        case_number=case_number_column,
        court=court_column,
        date=date_column,
        cause=cause_column,
    )
    with Library.open(
        library, create=bool(paths or statutes), device=device, batch_size=batch_size
    ) as opened:
        with shown_progress() as progress:
            outcomes = opened.add(
                *paths or [],
                statutes=statutes or [],
                columns=columns,
                retrain=retrain,
                encoder=encoding,
                llm=llm,
                llm_model=llm_model,
                progress=progress,
            )
        for outcome in outcomes if as_json else []:
            print_json(serialise.outcome_json(outcome))
        layouts.tell_outcomes(outcomes)
        size = opened.info()
        if llm:
            tell(f"LLM: {layouts.llm_counts(size['llm'])}")
        elif paper and not size["llm"]:
            tell("note: without --llm, the rules alone have built the graph")
        with shown_progress() as progress:
            reports = paper.train(opened, again=retrain, progress=progress) if paper else []
    for report in reports:
        tell(f"{report.model}: loss {layouts.loss_course(report)}")
    tell(f"{library} holds {size['cases']:,} cases and {size['articles']:,} articles of law")
    raise typer.Exit(any(outcome.error for outcome in outcomes))
