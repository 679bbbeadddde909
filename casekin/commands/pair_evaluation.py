"""The `casekin eval` commands that measure rerankers on triplets and pairs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from casekin.backend.folder import CHECKPOINTS
from casekin.backend.formats import is_library
from casekin.commands import layouts, training
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    BatchSizeOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
)
from casekin.commands.streams import shown_progress, tell
from casekin.core.paths import path_of
from casekin.core.settings import (
    FusionTraining,
    Hardware,
    RerankerTraining,
)
from casekin.library import Library

app = typer.Typer()

# For the sample: two passes over a fold's triplets, after a start without labels.
_SCM_PRETRAINING, _SCM_STEPS, _SCM_RATE = 300, 40, 1e-3
_OFFICIAL_EPOCHS = 5


@app.command()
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
    preset: training.PresetOption = None,
    base: training.Base = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    steps: training.PairSteps = None,
    step_size: training.PairStepSize = None,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Accuracy on CAIL-SCM. The library gives the articles of civil law."""
    from casekin.eval.scm import ACTS, Experiment, load_folds  # imports torch

    settings = training.settings_of(RerankerTraining, context)
    data, library = load_folds(path, folds), path_of(library)
    if is_official := len(data) == 1:
        training.refuse(context, ["folds"], "is for one file, not for the official three")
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


@app.command("pairs")
def labelled_pairs(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A file of labelled pairs, or a folder with one for each year.")
    ],
    model: Annotated[
        Literal["fusion", "reranker"], typer.Option(help="reranker is the capsule network.")
    ] = "fusion",
    preset: training.PresetOption = None,
    base: training.Base = None,
    layers: training.Layers = None,
    tokens: training.Tokens = None,
    steps: training.PairSteps = 1500,
    step_size: training.PairStepSize = 64,
    learning_rate: training.Rate = None,
    seed: training.Seed = None,
    device: DeviceOption = "auto",
    batch_size: BatchSizeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Accuracy and F1 on pairs such as ATEC's, or correlations on pairs such as STS's."""
    from casekin.eval.pairs import Experiment, load_pairs  # imports torch

    if model == "fusion":
        training.refuse_settings(RerankerTraining, context, "--model reranker", FusionTraining)
    settings: FusionTraining | RerankerTraining = (
        training.settings_of(FusionTraining, context)
        if model == "fusion"
        else training.settings_of(RerankerTraining, context)
    )
    with shown_progress() as progress:
        rows = Experiment(settings, Hardware(device, batch_size), progress).rows(load_pairs(path))
    layouts.print_rows(rows, as_json)
