"""The `casekin train` commands, and the options that `eval` shares with them."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from casekin.commands import layouts
from casekin.commands.groups import with_settings
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    BatchSizeOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
    LlmModelOption,
    transformer_option,
)
from casekin.commands.streams import print_json, shown_progress, tell
from casekin.core.errors import InputError
from casekin.core.settings import (
    PRETRAINED_RATE,
    ArticleChoice,
    CrossEncoderTraining,
    DenseTraining,
    Device,
    Droppable,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    Loss,
    MatcherTraining,
    Pooling,
    Preset,
    Questions,
    QuestionTraining,
    RerankerTraining,
    SimilarityTraining,
    Training,
    VerdictTraining,
)
from casekin.eval.questions import read_questions
from casekin.eval.selfcheck import Half
from casekin.eval.trec import read_qrels
from casekin.ingest.reading import read_queries
from casekin.inspection import law_of
from casekin.library import Library

app = typer.Typer(help="Train a transformer or a reranker on the library.", no_args_is_help=True)

Settings = TypeVar("Settings", bound=Training)

Base = Annotated[str | None, transformer_option("The pretrained model.")]
Layers = Annotated[int | None, transformer_option("Keep only its first layers.")]
Steps = Annotated[int | None, transformer_option("Updates. Each model has its own default.")]
StepSize = Annotated[int | None, transformer_option("Examples in each.")]
Rate = Annotated[float | None, transformer_option(f"At its peak; {PRETRAINED_RATE} if pretrained.")]
Seed = Annotated[int | None, transformer_option("Of the draws and the dropout; 0.")]
Tokens = Annotated[int | None, transformer_option("Tokens read at once, up to 512.")]
MaxWindows = Annotated[int | None, transformer_option("Windows read of a text; all by default.")]
PoolingOption = Annotated[Pooling | None, transformer_option("In place of the model's own.")]
Negatives = Annotated[int | None, transformer_option("Hard negatives for each query.")]
Temperature = Annotated[float | None, transformer_option("Of InfoNCE; 0.05.")]
LossOption = Annotated[Loss | None, transformer_option("bce by default.")]
Knowledge = Annotated[
    str | None, transformer_option("tree (the default), graph, none, or a file of triples.")
]
Glosses = Annotated[Path | None, transformer_option("JSON of terms and their meanings.")]
GlossLlm = Annotated[str | None, typer.Option(metavar="URL", help="An LLM writes the glosses.")]
Queries = Annotated[Path | None, typer.Option(help='JSON Lines of {"id", "text"}, for --qrels.')]
Qrels = Annotated[Path | None, typer.Option(help="Learn from these judgments, not the graph.")]
QuestionsFile = Annotated[
    Path | None, typer.Argument(help='JSON Lines of {"text", "articles"}, or STARD\'s folder.')
]
QuestionsHalf = Annotated[Half | None, typer.Option(help="Only this half, as `eval` splits them.")]
Use = Annotated[
    bool | None, typer.Option(help="Switch to the new model, or not. By default, if it wins.")
]


def _network(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Capsule network", show_default=False)


PresetOption = Annotated[Preset | None, _network("small, or paper: BERT and the published sizes.")]
Articles = Annotated[ArticleChoice | None, _network("doc2vec's, or the cited or inferred ones.")]
Position = Annotated[bool | None, _network("Position correlation.")]
CrossText = Annotated[bool | None, _network("The other text's terms in the routing.")]
Law = Annotated[bool | None, _network("The branch that reads articles.")]
Figures = Annotated[bool | None, _network("Amounts, rates and elements.")]
Triplets = Annotated[Path | None, typer.Option(help='JSON Lines of {"A", "B", "C", "label"}.')]
Pairs = Annotated[Path | None, typer.Option(help="Two texts and a label on each line.")]
FromCurrent = Annotated[
    bool | None, typer.Option("--from-current", help="Go on from the library's model.")
]
Unasked = Annotated[
    bool | None, typer.Option(help="Rerank in every search, or not. By default, if it wins.")
]
Drop = Annotated[bool, typer.Option("--drop", help="Take the model out of the library instead.")]
PairSteps = Annotated[
    int | None, typer.Option(help=f"Updates; {MatcherTraining.steps} in `train`.")
]
PairStepSize = Annotated[int | None, typer.Option(help="Queries, triplets or pairs in each.")]

pretrained = with_settings(
    {
        "base": Base,
        "layers": Layers,
        "steps": Steps,
        "step_size": StepSize,
        "learning_rate": Rate,
        "seed": Seed,
    }
)


def settings_of(kind: type[Settings], context: typer.Context, **more: Any) -> Settings:
    """From those of a command's options that were given. They have the settings' names."""
    given = {f.name: context.params.get(f.name) for f in fields(kind) if f.init} | more
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


def refuse_settings(
    kind: type[Training], context: typer.Context, needs: str, used: type[Training] | None = None
) -> None:
    """Those that were given, and that the kind of training which is `used` does not take."""
    taken = {f.name for f in fields(used) if f.init} if used else set()
    refuse(context, {f.name for f in fields(kind)} - taken, f"needs {needs}")


def refuse(context: typer.Context, names: Collection[str], why: str) -> None:
    """Any of these options that was typed, since it would have no effect."""
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name in names and source and source.name == "COMMANDLINE":
            raise typer.BadParameter(f"{option.opts[0]} {why}")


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
@pretrained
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
    tokens: Tokens = None,
    max_windows: MaxWindows = None,
    pooling: PoolingOption = None,
    negatives: Negatives = None,
    temperature: Temperature = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Fine-tune a transformer as the dense retriever. An interrupted run resumes."""
    if not qrels:
        refuse(context, ["relevant"], "needs --qrels")
    settings = settings_of(DenseTraining, context, judged=judged(queries, qrels))
    train_model(settings, library, device, batch_size, as_json)


@app.command()
@pretrained
def statutes(
    context: typer.Context,
    model: Annotated[
        Literal["kbert", "linear"],
        typer.Option(help="linear goes back to the default model."),
    ] = "kbert",
    use: Annotated[bool | None, typer.Option(help="Switch to it. By default, only report.")] = None,
    tokens: Tokens = None,
    loss: LossOption = None,
    knowledge: Knowledge = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the model that infers provisions from facts. An interrupted run resumes."""
    if model == "kbert":
        return train_model(
            settings_of(KBertTraining, context), library, device, batch_size, as_json
        )
    refuse_settings(KBertTraining, context, "--model kbert")
    return drop_model(context, "kbert", library, device, as_json)


@app.command()
@pretrained
def questions(
    context: typer.Context,
    file: QuestionsFile = None,
    half: QuestionsHalf = None,
    use: Use = None,
    drop: Drop = False,
    tokens: Tokens = None,
    pooling: PoolingOption = None,
    negatives: Negatives = None,
    temperature: Temperature = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Fine-tune a sentence encoder that finds the articles for a question."""
    if drop:
        return drop_model(context, "questions", library, device, as_json)
    settings = settings_of(QuestionTraining, context, questions=_questions(file, half, library))
    return train_model(settings, library, device, batch_size, as_json)


@app.command()
@pretrained
def cross_encoder(
    context: typer.Context,
    file: QuestionsFile = None,
    half: QuestionsHalf = None,
    use: Use = None,
    drop: Drop = False,
    tokens: Tokens = None,
    negatives: Negatives = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Fine-tune a cross-encoder that reorders a question's articles, and its cases' passages."""
    if drop:
        return drop_model(context, "cross-encoder", library, device, as_json)
    settings = settings_of(CrossEncoderTraining, context, questions=_questions(file, half, library))
    return train_model(settings, library, device, batch_size, as_json)


def _questions(file: Path | None, half: Half | None, library: Path) -> Questions:
    if not file:
        raise typer.BadParameter("give a file of questions with their articles")
    with Library.open(library) as opened:
        found = read_questions(file, law_of(opened), half)
    return [(own.text, [*map(str, own.provisions)]) for own in found]


@app.command()
@pretrained
def hypernyms(
    context: typer.Context,
    use: Annotated[bool, typer.Option(help="Add the tree to the graph, or just show it.")] = False,
    drop: Annotated[
        bool, typer.Option("--drop", help="Take the last tree out of the graph instead.")
    ] = False,
    glosses: Glosses = None,
    llm: GlossLlm = None,
    llm_model: LlmModelOption = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Arrange the library's behaviours in a tree of hypernyms. --use adds it to the graph."""
    if drop:
        return drop_model(context, "hypernyms", library, device, as_json)
    return train_model(settings_of(HypernymTraining, context), library, device, batch_size, as_json)


@app.command()
def reranker(
    context: typer.Context,
    queries: Queries = None,
    qrels: Qrels = None,
    triplets: Triplets = None,
    pairs: Pairs = None,
    from_current: FromCurrent = None,
    use: Unasked = None,
    drop: Drop = False,
    preset: PresetOption = None,
    articles: Articles = None,
    position: Position = None,
    cross_text: CrossText = None,
    law: Law = None,
    figures: Figures = None,
    base: Base = None,
    layers: Layers = None,
    tokens: Tokens = None,
    steps: PairSteps = None,
    step_size: PairStepSize = None,
    learning_rate: Rate = None,
    seed: Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the capsule network, on labels or the library's graph. An interrupted run resumes."""
    if drop:
        return drop_model(context, "reranker", library, device, as_json)
    if from_current:
        refuse(context, RerankerTraining.SHAPE, "does not go with --from-current")
    settings = settings_of(RerankerTraining, context, judged=judged(queries, qrels))
    return train_model(settings, library, device, batch_size, as_json)


@app.command()
def fusion(
    context: typer.Context,
    queries: Queries = None,
    qrels: Qrels = None,
    triplets: Triplets = None,
    pairs: Pairs = None,
    from_current: FromCurrent = None,
    use: Unasked = None,
    drop: Drop = False,
    steps: PairSteps = None,
    step_size: PairStepSize = None,
    learning_rate: Rate = None,
    seed: Seed = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the pair signals and their fusion, on labels or on the library's graph."""
    if drop:
        return drop_model(context, "fusion", library, device, as_json)
    settings = settings_of(FusionTraining, context, judged=judged(queries, qrels))
    return train_model(settings, library, device, None, as_json)


@app.command()
def verdicts(
    context: typer.Context,
    use: Annotated[bool, typer.Option("--use", help="Rerank in every search.")] = False,
    drop: Drop = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Learn from the library's sentences to prefer cases that are as grave as the query's."""
    if drop:
        return drop_model(context, "verdicts", library, "auto", as_json)
    return train_model(VerdictTraining(use=use or None), library, "auto", None, as_json)


@app.command()
def similarity(
    context: typer.Context,
    drop: Drop = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train Doc2Vec and Hier-SPCNet, which `search --like` and `compare` then use."""
    if drop:
        return drop_model(context, "similarity", library, "auto", as_json)
    return train_model(SimilarityTraining(), library, "auto", None, as_json)


def drop_model(
    context: typer.Context, model: Droppable, library: Path, device: Device, as_json: bool
) -> None:
    taken = {"drop", "model", "library", "device", "as_json"}
    refuse(context, context.params.keys() - taken, "is for training, and a model is being dropped")
    with Library.open(library, device=device) as opened, shown_progress() as progress:
        had = opened.drop(model, progress=progress)
    if as_json:
        print_json({"model": model, "used": False})
    tell(f"The library now does without {model}." if had else f"The library has no {model}.")


def train_model(
    training: Training, library: Path, device: Device, batch_size: int | None, as_json: bool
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
