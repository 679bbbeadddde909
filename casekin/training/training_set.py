"""What a training learns from, and what it is validated on."""

import hashlib
import json
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from casekin.backend.folder import CHECKPOINTS
from casekin.backend.store import Store
from casekin.core.records import Case, Progress
from casekin.core.results import TrainingReport
from casekin.core.settings import Training
from casekin.graph import edges
from casekin.index.builder import Builder
from casekin.index.model_store import ModelStore
from casekin.index.models import Models, train_models
from casekin.index.sample import SAMPLE_SIZE, Sample, shuffled_ids, take_sample
from casekin.law import LegalSystem
from casekin.neural.fitting import Run
from casekin.numerics import metrics
from casekin.numerics.metrics import Scores

NEW, CURRENT = "new", "current"

_VALIDATED_SHARE = 0.1
_MOST_VALIDATED = 300
_SIGNIFICANT = 0.05
_EXCERPT = 150  # characters
# Settings that a training may change and still resume.
_INCIDENTAL = ("use", "out", "triples", "max_windows", "llm")


def checkpoint_name(training: Training, inputs: object) -> str:
    settings = {
        f.name: getattr(training, f.name) for f in fields(training) if f.name not in _INCIDENTAL
    }
    key = hashlib.sha256(json.dumps([settings, inputs], default=str).encode()).hexdigest()
    return f"{training.MODEL}-{key[:12]}.safetensors"


def new_run(training: Training, inputs: object, model_store: ModelStore, progress: Progress) -> Run:
    checkpoint = model_store.folder / CHECKPOINTS / checkpoint_name(training, inputs)
    return Run(training, model_store.hardware, checkpoint, progress)


@dataclass(frozen=True)
class Trained:
    """`adopt` makes the library use the model, in a writer's transaction."""

    report: TrainingReport
    checkpoint: Path
    adopt: Callable[[Builder], None]
    is_kept: bool = False  # even if it loses, since it is used on request


@dataclass(frozen=True)
class TrainingSet:
    """All in memory, so that the library is free while the training runs."""

    sample: Sample
    held_out: Sequence[Case]
    model_store: ModelStore
    law: LegalSystem
    progress: Progress = field(repr=False)

    @classmethod
    def of(
        cls,
        store: Store,
        model_store: ModelStore,
        law: LegalSystem,
        progress: Progress,
        validate: bool,
        hold_out: Collection[str],
        needed: Collection[str] = (),
    ) -> "TrainingSet":
        """The cases of `hold_out` play no part, and those that are `needed` are in the sample."""
        most = SAMPLE_SIZE + _MOST_VALIDATED + len(needed)
        ids = [case_id for case_id in shuffled_ids(store, most, hold_out) if case_id not in needed]
        count = min(int(_VALIDATED_SHARE * len(ids)), _MOST_VALIDATED) if validate else 0
        sampled = [*sorted(needed), *ids[count : count + SAMPLE_SIZE]]
        held_out = list(store.cases.read(ids[:count]))
        return cls(take_sample(store, sampled, law, progress), held_out, model_store, law, progress)

    def run(self, training: Training, inputs: object) -> Run:
        return new_run(training, inputs, self.model_store, self.progress)

    def default_models(self) -> Models:
        """The library's own have seen the held-out cases, so they are no fair baseline."""
        return train_models(
            self.sample, edges.WHOLE, self.law, self.progress, self.model_store.hardware
        )


def excerpts(cases: Sequence[Case]) -> list[str]:
    """The queries of known-item: a stretch of each case's facts, from a random offset."""
    seeded = random.Random(0)
    facts = [case.section("facts") or case.text for case in cases]
    return [text[seeded.randint(0, max(0, len(text) - _EXCERPT)) :][:_EXCERPT] for text in facts]


def compare_models(
    training: Training,
    losses: Sequence[float],
    validate: Callable[[str], Mapping[str, Scores]],
    held_out: int,
    use: bool | None,
) -> TrainingReport:
    """The new model wins if it is significantly better on one task, and worse on none."""
    scores = {system: validate(system) for system in (CURRENT, NEW) if held_out}
    pairs = [(new, scores[CURRENT][task]) for task, new in scores.get(NEW, {}).items()]
    wins = all(new.mean() >= old.mean() for new, old in pairs) and any(
        metrics.paired_p(new, old) < _SIGNIFICANT for new, old in pairs
    )
    means = {
        system: {task: float(values.mean()) for task, values in tasks.items()}
        for system, tasks in scores.items()
    }
    used = wins if use is None else use
    return TrainingReport(
        model=training.MODEL, losses=tuple(losses), used=used, held_out=held_out, validation=means
    )
