"""`train statutes --model kbert`: train K-BERT, and mix it with the default on held-out cases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from casekin.core.errors import InputError
from casekin.core.manifest import KBERT
from casekin.core.paths import path_of
from casekin.core.records import Analysed
from casekin.core.settings import KBertTraining
from casekin.graph import nodes
from casekin.graph.injection import Knowledge, graph_knowledge
from casekin.graph.joining import InferredLaw, infer_law
from casekin.graph.kbert import KBert, Task, labels_of
from casekin.graph.mixing import Opinions, ProvisionModel, fit_lines, opinion, with_kbert
from casekin.index.builder import Builder
from casekin.index.models import descriptions_of
from casekin.ingest.taxonomies import read_triples
from casekin.numerics.metrics import Scores
from casekin.search.inference import JOINED
from casekin.training.training_set import NEW, Trained, TrainingSet, compare_models


class _HeldOut(NamedTuple):
    text: Analysed
    default: InferredLaw
    truth: Collection[str]


def train_kbert(
    data: TrainingSet, training: KBertTraining, current: ProvisionModel | None
) -> Trained:
    law, cases = data.law, data.sample.cases
    laws = [nodes.law_of(case, law) for case in cases]
    if not any(laws):
        raise InputError("no case in the library states its law, so K-BERT has nothing to learn")
    examples = [(law.narrative(case), [*own]) for case, own in zip(cases, laws, strict=True)]
    described = descriptions_of(laws, data.sample.knowledge, law)
    labels = labels_of(examples, described)
    task = Task(labels, _knowledge(data, training), training.tokens, training.loss)
    model = KBert(training.base or law.BERT, training.layers, task, law, data.model_store.hardware)
    run = data.run(training, [asdict(task), examples, described])
    losses = model.learn(examples, described, run)
    counts = Counter(label for own in laws for label in own)
    model.task = replace(task, cases=[counts[label] for label in labels])
    held = _held_out(data, [model, *filter(None, [current])])

    def fit(some: Sequence[_HeldOut]) -> None:
        opinions = []
        for text, default, truth in some:
            own = {label: p for label, p in default.chances.items() if label in labels}
            opinions.append(Opinions(own, opinion(model, text, own, JOINED), truth))
        model.task = replace(model.task, lines=fit_lines(opinions))

    def validate(system: str) -> Mapping[str, Scores]:
        if system != NEW:
            return _recalls([(_inferred(case, current), case.truth) for case in held])
        found: dict[int, Mapping[str, float]] = {}
        for half in (0, 1):  # each is judged by the mix that the other has chosen
            fit(held[1 - half :: 2])
            found |= {row: _inferred(held[row], model) for row in range(half, len(held), 2)}
        return _recalls([(found[row], case.truth) for row, case in enumerate(held)])

    def adopt(builder: Builder) -> None:
        builder.store.publish(KBERT, model)

    # One that wins on the library's own cases may still lose on facts that others have written.
    report = compare_models(training, losses, validate, len(held), bool(training.use))
    fit(held)
    weights = {"default": model.lines[0][1], "K-BERT": model.lines[0][2]}
    return Trained(replace(report, mix=weights), run.checkpoint, adopt)


def _knowledge(data: TrainingSet, training: KBertTraining) -> Knowledge:
    if training.knowledge in ("tree", "graph"):
        whole = training.knowledge == "graph"
        return graph_knowledge(data.sample.knowledge, data.law, whole=whole)
    return {} if training.knowledge == "none" else read_triples(path_of(training.knowledge))


def _held_out(data: TrainingSet, kberts: Sequence[ProvisionModel]) -> list[_HeldOut]:
    """With the chances of default models that have not seen these cases."""
    law = data.law
    cases = [case for case in data.held_out if law.narrative(case) and nodes.law_of(case, law)]
    law_model = data.default_models().law_model if cases else None
    texts = [Analysed(facts, law.count_words(facts)) for facts in map(law.narrative, cases)]
    data.progress("Validating", 0, None)
    for kbert in kberts:
        kbert.queries.prepare([text.text for text in texts])
    return [
        _HeldOut(text, infer_law(text, JOINED, None, law, law_model), nodes.law_of(case, law))
        for case, text in zip(cases, texts, strict=True)
    ]


def _inferred(case: _HeldOut, kbert: ProvisionModel | None) -> Mapping[str, float]:
    return (with_kbert(case.default, case.text, kbert, JOINED) if kbert else case.default).chances


def _recalls(cases: Sequence[tuple[Collection[str], Collection[str]]]) -> dict[str, Scores]:
    """Whether each of a case's n provisions is among the first n inferred."""
    by_case, by_label = [], defaultdict(list)
    for inferred, truth in cases:
        if own := nodes.of_kind(truth, nodes.PROVISION):
            first = nodes.of_kind(inferred, nodes.PROVISION)[: len(own)]
            by_case.append(fmean(label in first for label in own))
            for label in own:
                by_label[label].append(label in first)
    return {
        "recall at tolerance -1": np.array(by_case or [0.0]),
        "its mean by label": np.array([*map(fmean, by_label.values())] or [0.0]),
    }
