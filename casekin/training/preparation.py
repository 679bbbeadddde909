"""From a training's settings to the work that does it."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from casekin.backend.folder import ENCODER
from casekin.core.errors import InputError
from casekin.core.records import Progress
from casekin.core.settings import (
    DenseTraining,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    RerankerTraining,
    Training,
)
from casekin.index.model_store import Chosen
from casekin.neural.devices import find_device
from casekin.retriever.transformer import TransformerEncoder
from casekin.search.searcher import Searcher
from casekin.training.dense import check_outputs, starting_point, teach_dense
from casekin.training.hypernyms import teach_hypernyms
from casekin.training.provisions import teach_kbert
from casekin.training.rerankers import prepare_matcher
from casekin.training.training_set import Lesson, Taught


def prepare(
    training: Training,
    searcher: Searcher,
    chosen: Chosen,
    hold_out: Collection[str],
    progress: Progress,
) -> Callable[[], Taught]:
    """Read all that the training needs. What is returned does not touch the store."""
    find_device(chosen.hardware.device)
    store, law = searcher.store, searcher.law
    lesson = partial(Lesson.of, store, chosen, law, progress, training.validate, hold_out)
    match training:
        case DenseTraining():
            check_outputs(training)
            name = store.state(ENCODER)
            current = chosen.encoder(store)
            own = name and TransformerEncoder.saved_encoding(chosen.folder / name)
            encoder = TransformerEncoder.load(
                starting_point(training, own, law.ENCODER), chosen.hardware
            )
            judged = {case for _, grades in training.judged for case in grades}
            needed = store.present(judged).difference(hold_out)
            return partial(teach_dense, lesson(needed), training, encoder, current)
        case KBertTraining():
            return partial(teach_kbert, lesson(), training, chosen.provision_model(store, law))
        case HypernymTraining():
            return partial(teach_hypernyms, lesson(), training)
        case RerankerTraining() | FusionTraining():
            unheld = [
                (text, {case: grade for case, grade in grades.items() if case not in hold_out})
                for text, grades in training.judged
            ]
            training = replace(training, judged=unheld)
            return prepare_matcher(training, searcher, chosen, lesson)
    raise InputError(f"{training!r} is no kind of training; give one such as DenseTraining()")
