"""`train statutes --model kbert`: train K-BERT, and validate it on held-out cases' provisions."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from casekin.core.errors import InputError
from casekin.core.manifest import KBERT
from casekin.core.paths import path_of
from casekin.core.records import Analysed
from casekin.core.settings import KBertTraining
from casekin.graph import nodes
from casekin.graph.inference import ProvisionModel
from casekin.graph.injection import Knowledge, graph_knowledge
from casekin.graph.kbert import KBert, Task, labels_of
from casekin.index.builder import Builder
from casekin.ingest.taxonomies import read_triples
from casekin.numerics.metrics import Scores
from casekin.training.training_set import NEW, Trained, TrainingSet, compare_models


def train_kbert(
    data: TrainingSet, training: KBertTraining, current: ProvisionModel | None
) -> Trained:
    law = data.law
    examples = [(law.narrative(case), [*nodes.law_of(case, law)]) for case in data.sample.cases]
    if not (labels := labels_of(examples)):
        raise InputError("no case in the library states its law, so K-BERT has nothing to learn")
    task = Task(labels, _knowledge(data, training), training.tokens, training.loss)
    model = KBert(training.base or law.BERT, training.layers, task, law, data.model_store.hardware)
    run = data.run(training, [asdict(task), examples])
    losses = model.learn(examples, run)

    def validate(system: str) -> Mapping[str, Scores]:
        baseline = model if system == NEW else current or data.default_models().law_model
        assert baseline
        return {"recall at tolerance -1": _recalls(baseline, data)}

    def adopt(builder: Builder) -> None:
        builder.store.publish(KBERT, model)

    report = compare_models(training, losses, validate, len(data.held_out), training.use)
    return Trained(report, run.checkpoint, adopt)


def _knowledge(data: TrainingSet, training: KBertTraining) -> Knowledge:
    if training.knowledge in ("tree", "graph"):
        whole = training.knowledge == "graph"
        return graph_knowledge(data.sample.knowledge, data.law, whole=whole)
    return {} if training.knowledge == "none" else read_triples(path_of(training.knowledge))


def _recalls(model: ProvisionModel, data: TrainingSet) -> Scores:
    """For each case, the share of its n provisions that are among the first n inferred."""
    law, recalls = data.law, []
    for done, case in enumerate(data.held_out, start=1):
        if own := set(nodes.of_kind(nodes.law_of(case, law), nodes.PROVISION)):
            facts = law.narrative(case)
            inferred = model.infer(Analysed(facts, law.count_words(facts)), len(own))
            recalls.append(len(own.intersection(inferred)) / len(own))
        data.progress("Validating", done, len(data.held_out))
    return np.array(recalls or [0.0])
