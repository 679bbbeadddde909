"""The `casekin train` commands, and the options that `eval` shares with them."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from casekin.errors import InputError
from casekin.eval.trec import read_qrels
from casekin.ingest.reading import read_queries
from casekin.library import Library
from casekin.settings import (
    PRETRAINED_RATE,
    DenseTraining,
    Device,
    HypernymTraining,
    KBertTraining,
    Loss,
    Pooling,
    Training,
)
from casekin.terminal import layouts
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

app = typer.Typer(help="Train a transformer or a reranker on the library.", no_args_is_help=True)

Settings = TypeVar("Settings", bound=Training)

Base = Annotated[str | None, transformer_option("The pretrained model.", "--base", "--encoder")]
Layers = Annotated[int | None, transformer_option("Keep only its first layers.")]
Steps = Annotated[int | None, transformer_option(f"Updates; {Training.steps:,} by default.")]
StepSize = Annotated[int | None, transformer_option(f"Examples in each; {Training.step_size}.")]
Rate = Annotated[float | None, transformer_option(f"At its peak; {PRETRAINED_RATE} if pretrained.")]
Seed = Annotated[int | None, transformer_option("Of the draws and the dropout; 0.")]
Tokens = Annotated[int | None, transformer_option("Tokens read at once; up to 512.")]
MaxWindows = Annotated[int | None, transformer_option("Windows read of a text; all by default.")]
PoolingOption = Annotated[Pooling | None, transformer_option("In place of the model's own.")]
Negatives = Annotated[int | None, transformer_option("Hard negatives for each query; 1.")]
Temperature = Annotated[float | None, transformer_option("Of InfoNCE; 0.05.")]
LossOption = Annotated[Loss | None, transformer_option("bce by default.")]
Knowledge = Annotated[
    str | None, transformer_option("tree (the default), graph, none, or a file of triples.")
]
Glosses = Annotated[Path | None, transformer_option("JSON of terms and their meanings.")]
GlossLlm = Annotated[str | None, typer.Option(metavar="URL", help="An LLM writes the glosses.")]
Queries = Annotated[Path | None, typer.Option(help='JSON Lines of {"id", "text"}, for --qrels.')]
Qrels = Annotated[Path | None, typer.Option(help="Learn from these judgments, not the graph.")]
Use = Annotated[
    bool | None, typer.Option(help="Switch to the new model, or not. By default, if it wins.")
]


def settings_of(kind: type[Settings], context: typer.Context, **more: Any) -> Settings:
    """From those of a command's options that were given. They have the settings' names."""
    given = {f.name: context.params.get(f.name) for f in fields(kind)} | more
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


def refuse_settings(
    kind: type[Training], context: typer.Context, needs: str, used: type[Training] | None = None
) -> None:
    """Those that were given, and that the kind of training which is `used` does not take."""
    taken = [f.name for f in fields(used)] if used else []
    for name in (f.name for f in fields(kind) if f.name not in taken):
        if context.params.get(name) is not None:
            raise typer.BadParameter(f"--{name.replace('_', '-')} needs {needs}")


def judged(queries: Path | None, qrels: Path | None) -> list[tuple[str, Mapping[str, int]]]:
    if bool(queries) != bool(qrels):
        raise typer.BadParameter("give --queries and --qrels together")
    if not (queries and qrels):
        return []
    grades = read_qrels(qrels)
    if not (found := [q for q in read_queries(queries) if q.id in grades]):
        raise InputError("no query has judgments; the ids in the two files must be the same")
    return [(query.text, grades[query.id]) for query in found]


@app.command()
def dense(
    context: typer.Context,
    queries: Queries = None,
    qrels: Qrels = None,
    relevant: Annotated[int, typer.Option(min=1, help="The least grade of a positive.")] = 1,
    triples: Annotated[Path | None, typer.Option(help="Write the training triples here.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save it for sentence-transformers.")
    ] = None,
    use: Use = None,
    base: Base = None,
    layers: Layers = None,
    tokens: Tokens = None,
    max_windows: MaxWindows = None,
    pooling: PoolingOption = None,
    negatives: Negatives = None,
    temperature: Temperature = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: Rate = None,
    seed: Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Fine-tune a transformer as the dense retriever. An interrupted run resumes."""
    settings = settings_of(DenseTraining, context, judged=judged(queries, qrels))
    train_model(settings, library, device, batch_size, as_json)


@app.command()
def statutes(
    context: typer.Context,
    model: Annotated[
        Literal["kbert", "linear"],
        typer.Option(help="linear is the default model, trained afresh."),
    ] = "kbert",
    use: Use = None,
    base: Base = None,
    layers: Layers = None,
    tokens: Tokens = None,
    loss: LossOption = None,
    knowledge: Knowledge = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: Rate = None,
    seed: Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the model that infers provisions from facts. An interrupted run resumes."""
    if model == "kbert":
        return train_model(
            settings_of(KBertTraining, context), library, device, batch_size, as_json
        )
    refuse_settings(KBertTraining, context, "--model kbert")
    return drop_model("kbert", library, device, as_json)


@app.command()
def hypernyms(
    context: typer.Context,
    use: Annotated[bool, typer.Option(help="Add the tree to the graph, or just show it.")] = False,
    drop: Annotated[
        bool, typer.Option("--drop", help="Take the last tree out of the graph instead.")
    ] = False,
    glosses: Glosses = None,
    llm: GlossLlm = None,
    llm_model: LlmModelOption = None,
    base: Base = None,
    layers: Layers = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: Rate = None,
    seed: Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Arrange the library's behaviours in a tree of hypernyms. --use adds it to the graph."""
    if drop:
        return drop_model("hypernyms", library, device, as_json)
    return train_model(settings_of(HypernymTraining, context), library, device, batch_size, as_json)


def drop_model(
    model: Literal["kbert", "hypernyms", "reranker", "fusion"],
    library: Path,
    device: Device,
    as_json: bool,
) -> None:
    with Library.open(library, device=device) as opened, shown_progress() as progress:
        opened.train(drop=[model], progress=progress)
    if as_json:
        print_json({"model": model, "used": False})
    tell(f"The default models were trained afresh, and the library does without {model}.")


def train_model(
    training: Training, library: Path, device: Device, batch_size: int, as_json: bool
) -> None:
    with (
        Library.open(library, device=device, batch_size=batch_size) as opened,
        shown_progress() as progress,
    ):
        report = opened.fine_tune(training, progress=progress)
    if as_json:
        print_json(asdict(report))
    else:
        layouts.show_training(report)
    if report.weights:
        tell("Searches now rerank." if report.used else "Searches rerank if --rerank is given.")
    elif report.used:
        tell("The library now uses it.")
    else:
        tell("The library keeps its model. The same command with --use switches without training.")
