"""The commands that train rerankers, and those that measure them on triplets and pairs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from casekin.backend.folder import CHECKPOINTS, is_library
from casekin.library import Library
from casekin.settings import (
    ArticleChoice,
    FusionTraining,
    Hardware,
    MatcherTraining,
    Preset,
    RerankerTraining,
)
from casekin.terminal import layouts, training
from casekin.terminal.options import (
    DEFAULT_LIBRARY,
    BatchSizeOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
)
from casekin.terminal.streams import shown_progress, tell

train, evaluate = typer.Typer(), typer.Typer()

# For the sample: two passes over a fold's triplets, after a start without labels.
_SCM_PRETRAINING, _SCM_STEPS, _SCM_RATE = 300, 40, 1e-3
_OFFICIAL_EPOCHS = 5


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
    bool | None, typer.Option(help="Rerank unasked, or not. By default, if it wins.")
]
Drop = Annotated[bool, typer.Option("--drop", help="Take the model out of the library instead.")]
Steps = Annotated[int | None, typer.Option(help=f"Updates; {MatcherTraining.steps} in `train`.")]
StepSize = Annotated[int | None, typer.Option(help="Queries, triplets or pairs in each.")]


@train.command()
def reranker(
    context: typer.Context,
    queries: training.Queries = None,
    qrels: training.Qrels = None,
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
    base: training.Base = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the capsule network, on labels or the library's graph. An interrupted run resumes."""
    if drop:
        return training.drop_model("reranker", library, device, as_json)
    settings = training.settings_of(
        RerankerTraining, context, judged=training.judged(queries, qrels)
    )
    return training.train_model(settings, library, device, batch_size, as_json)


@train.command()
def fusion(
    context: typer.Context,
    queries: training.Queries = None,
    qrels: training.Qrels = None,
    triplets: Triplets = None,
    pairs: Pairs = None,
    from_current: FromCurrent = None,
    use: Unasked = None,
    drop: Drop = False,
    base: training.Base = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Train the pair signals and their fusion, on labels or on the library's graph."""
    if drop:
        return training.drop_model("fusion", library, device, as_json)
    settings = training.settings_of(FusionTraining, context, judged=training.judged(queries, qrels))
    return training.train_model(settings, library, device, Hardware.batch_size, as_json)


@evaluate.command()
def scm(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A file of triplets, or a folder with the official three.")
    ],
    folds: Annotated[int, typer.Option(min=2, help="Of one file.")] = 25,
    ablations: Annotated[bool, typer.Option(help="Also train the network's ablations.")] = True,
    pretraining: Annotated[
        int | None,
        typer.Option(min=0, help=f"Steps without labels; {_SCM_PRETRAINING} for a file."),
    ] = None,
    preset: PresetOption = None,
    base: training.Base = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    steps: Steps = None,
    step_size: StepSize = None,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Accuracy on CAIL-SCM. The library gives the articles of civil law."""
    from casekin.eval.scm import ACTS, Experiment, load_folds  # imports torch

    settings = training.settings_of(RerankerTraining, context)
    data = load_folds(path, folds)
    is_official = len(data) == 1
    if steps is None:
        official = _OFFICIAL_EPOCHS * len(data[0].taught) // settings.step_size + 1
        settings = replace(settings, steps=official if is_official else _SCM_STEPS)
    if not (learning_rate or is_official or settings.bert("any")):
        settings = replace(settings, learning_rate=_SCM_RATE)
    if pretraining is None:
        pretraining = 0 if is_official else _SCM_PRETRAINING
    articles = {}
    if is_library(library):
        with Library.open(library) as opened:
            articles = {f"{act}:{a.article}": a.text for act in ACTS for a in opened.articles(act)}
    if not articles:
        tell(f"note: {library} holds no articles of {ACTS[0]}, so the law branch is left out")
    # The official training takes hours, and so must be able to resume.
    checkpoints = library / CHECKPOINTS if is_official and is_library(library) else None
    hardware = Hardware(device, batch_size)
    with shown_progress() as progress:
        experiment = Experiment(
            data, settings, pretraining, articles, hardware, checkpoints, progress
        )
        rows = experiment.rows(ablations=ablations)
    layouts.print_rows(rows, as_json)


@evaluate.command("pairs")
def labelled_pairs(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A file of labelled pairs, or a folder with one for each year.")
    ],
    model: Annotated[
        Literal["fusion", "capsule"], typer.Option(help="capsule is its pair mode.")
    ] = "fusion",
    preset: PresetOption = None,
    base: training.Base = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    steps: Steps = 1500,
    step_size: StepSize = 64,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = 8,
    as_json: JsonOption = False,
) -> None:
    """Accuracy and F1 on pairs such as ATEC's, or correlations on pairs such as STS's."""
    from casekin.eval.pairs import Experiment, load_pairs  # imports torch

    if model == "fusion" and (preset or layers or tokens):
        raise typer.BadParameter("--preset, --layers and --tokens need --model capsule")
    settings: FusionTraining | RerankerTraining = (
        training.settings_of(FusionTraining, context)
        if model == "fusion"
        else training.settings_of(RerankerTraining, context)
    )
    with shown_progress() as progress:
        rows = Experiment(settings, Hardware(device, batch_size), progress).rows(load_pairs(path))
    layouts.print_rows(rows, as_json)
