"""`train statutes --model kbert`: train K-BERT, and validate it on held-out cases' provisions."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from casekin.backend.folder import KBERT
from casekin.core.errors import InputError
from casekin.core.paths import path_of
from casekin.core.records import Analysed
from casekin.core.settings import KBertTraining
from casekin.graph import nodes
from casekin.graph.inference import ProvisionModel
from casekin.graph.injection import Knowledge, graph_knowledge
from casekin.graph.kbert import KBert, Task, labels_of
from casekin.index.builder import Refresh
from casekin.ingest.taxonomies import read_triples
from casekin.numerics.metrics import Scores
from casekin.training.training_set import NEW, Lesson, Taught, judge


def teach_kbert(lesson: Lesson, training: KBertTraining, current: ProvisionModel | None) -> Taught:
    law = lesson.law
    examples = [(law.narrative(case), [*nodes.law_of(case, law)]) for case in lesson.sample.cases]
    if not (labels := labels_of(examples)):
        raise InputError("no case in the library states its law, so K-BERT has nothing to learn")
    task = Task(labels, _knowledge(lesson, training), training.tokens, training.loss)
    model = KBert(training.base or law.BERT, training.layers, task, law, lesson.chosen.hardware)
    run = lesson.run(training, [asdict(task), examples])
    losses = model.learn(examples, run)

    def validate(system: str) -> Mapping[str, Scores]:
        rival = model if system == NEW else current or lesson.default_models().law_model
        return {"recall at tolerance -1": _recalls(rival, lesson)}

    def adopt(refresh: Refresh) -> None:
        refresh.store.publish(KBERT, model)

    report = judge(training, losses, validate, len(lesson.held_out), training.use)
    return Taught(report, run.checkpoint, adopt)


def _knowledge(lesson: Lesson, training: KBertTraining) -> Knowledge:
    if training.knowledge in ("tree", "graph"):
        whole = training.knowledge == "graph"
        return graph_knowledge(lesson.sample.knowledge, lesson.law, whole=whole)
    return {} if training.knowledge == "none" else read_triples(path_of(training.knowledge))


def _recalls(model: ProvisionModel, lesson: Lesson) -> Scores:
    """For each case, the share of its n provisions that are among the first n inferred."""
    law, recalls = lesson.law, []
    for done, case in enumerate(lesson.held_out, start=1):
        if own := set(nodes.of_kind(nodes.law_of(case, law), nodes.PROVISION)):
            facts = law.narrative(case)
            inferred = model.infer(Analysed(facts, law.count_words(facts)), len(own))
            recalls.append(len(own.intersection(inferred)) / len(own))
        lesson.progress("Validating", done, len(lesson.held_out))
    return np.array(recalls or [0.0])
