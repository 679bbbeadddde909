"""From a training's settings to the work that does it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from casekin.backend.interfaces import Cases
from casekin.core.errors import InputError
from casekin.core.manifest import ENCODER
from casekin.core.records import Progress
from casekin.core.settings import (
    CrossEncoderTraining,
    DenseTraining,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    QuestionTraining,
    RerankerTraining,
    SimilarityTraining,
    Training,
    VerdictTraining,
)
from casekin.index.builder import Builder
from casekin.index.sample import Sample
from casekin.neural.devices import find_device
from casekin.retriever.transformer import TransformerEncoder
from casekin.search.searcher import Searcher
from casekin.training.dense import check_outputs, starting_point, train_dense
from casekin.training.hypernyms import train_hypernyms
from casekin.training.provisions import train_kbert
from casekin.training.questions import Search, prepare_questions
from casekin.training.rerankers import prepare_reranker
from casekin.training.similarity import train_similarity
from casekin.training.training_set import Trained, TrainingSet


def prepare(
    training: Training,
    searcher: Searcher,
    hold_out: Collection[str],
    progress: Progress,
    search: Search,
) -> Callable[[], Trained]:
    """Read all that the training needs. What is returned reaches the store by `search` alone."""
    find_device(searcher.snapshot.model_store.hardware.device)
    if isinstance(training, QuestionTraining | CrossEncoderTraining):
        train = prepare_questions(training, searcher, search, progress)
    else:
        train = _prepare_on_cases(training, searcher, hold_out, progress)

    def work() -> Trained:
        trained = train()
        _prune_checkpoints(trained.checkpoint, training.MODEL)
        return trained

    return work


def _prepare_on_cases(
    training: Training, searcher: Searcher, hold_out: Collection[str], progress: Progress
) -> Callable[[], Trained]:
    store, law, model_store = searcher.store, searcher.law, searcher.snapshot.model_store
    searcher.snapshot.require_cases()
    needed: set[str] = set()
    if isinstance(training, DenseTraining):
        judged = {case for _, grades in training.judged for case in grades}
        needed = store.present(judged).difference(hold_out)
    data = cache(
        partial(
            TrainingSet.of, store, model_store, law, progress, training.validate, hold_out, needed
        )
    )
    train = _prepare(training, searcher, hold_out, data)

    def work() -> Trained:
        trained = train()

        def adopt(builder: Builder) -> None:
            trained.adopt(builder)
            _note_departed(data().sample, builder.store.cases)

        return replace(trained, adopt=adopt)

    return work


def _prune_checkpoints(latest: Path, model: str) -> None:
    for checkpoint in latest.parent.glob(f"{model}-*"):
        if checkpoint != latest:
            with suppress(OSError):
                checkpoint.unlink()


def _note_departed(sample: Sample, cases: Cases) -> None:
    """A case that was removed or replaced during the training has to leave the new model too."""
    present = [entry.id for entry in cases.entries({"id": [case.id for case in sample.cases]})]
    hashes = {case.id: hash(case.text) for case in cases.read(present)}
    for case, text in zip(sample.cases, sample.texts, strict=True):
        if cases.on_departure and hashes.get(case.id) != hash(case.text):
            cases.on_departure(case, text)


def _prepare(
    training: Training,
    searcher: Searcher,
    hold_out: Collection[str],
    data: Callable[[], TrainingSet],
) -> Callable[[], Trained]:
    store, law, model_store = searcher.store, searcher.law, searcher.snapshot.model_store
    match training:
        case DenseTraining():
            check_outputs(training)
            name = store.manifest.folders.get(ENCODER)
            current = searcher.snapshot.transformer
            own = TransformerEncoder.saved_encoding(model_store.folder / name) if name else None
            encoder = TransformerEncoder.load(
                starting_point(training, own, law.ENCODER), model_store.hardware
            )
            if not training.base and (record := store.manifest.encoder):
                encoder = replace(encoder, tuned_from=record.tuned_from)
            return partial(train_dense, data(), training, encoder, current)
        case KBertTraining():
            return partial(train_kbert, data(), training, searcher.snapshot.kbert)
        case SimilarityTraining():
            return partial(train_similarity, data(), training)
        case HypernymTraining():
            return partial(train_hypernyms, data(), training)
        case RerankerTraining() | FusionTraining() | VerdictTraining():
            unheld = [
                (text, {case: grade for case, grade in grades.items() if case not in hold_out})
                for text, grades in training.judged
            ]
            training = replace(training, judged=unheld)
            return prepare_reranker(training, searcher, data)
    raise InputError(f"{training!r} is no kind of training; give one such as DenseTraining()")
