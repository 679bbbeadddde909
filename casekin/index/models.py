"""A library's models: they turn a case or a query into `Features`."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from casekin.backend.interfaces import WORDS
from casekin.core.records import Analysed, Case, Features, Progress
from casekin.core.settings import Hardware
from casekin.graph import edges, nodes
from casekin.graph.edges import Graph
from casekin.graph.inference import LawModel
from casekin.graph.network import LawGraph, by_cause
from casekin.index.fields import NODES, POINTS, SENTENCING, VECTOR
from casekin.index.sample import Sample
from casekin.law import LegalSystem
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever import sentencing
from casekin.retriever.dense import Encoder, StaticEncoder, facts_first
from casekin.retriever.passages import PairFrequencies

SEED = 0
_ISSUE_REPEATS = (
    3  # what a court frames as the issue counts for more than the rest of its reasoning
)
_MOST_WORDS = 40_000
# An act on which this share of the cases rests has its uncited articles inferred too.
_MAIN_ACT_SHARE = 0.2


@dataclass(frozen=True)
class Models:
    words: Vocabulary
    encoder: StaticEncoder
    graph: LawGraph
    law_model: LawModel | None
    trained_on: Mapping[str, Any]
    pairs: PairFrequencies

    def features(
        self, cases: Sequence[Case], texts: Sequence[Analysed], law: LegalSystem, encoder: Encoder
    ) -> list[Features]:
        ordered = [text._replace(text=facts_first(c)) for c, text in zip(cases, texts, strict=True)]
        features: list[Features] = []
        for case, text, vector in zip(cases, texts, encoder.encode(ordered), strict=True):
            elements = self.graph.elements(text.extraction, law)
            stated = nodes.law_of(case, law)
            placed = self.graph.place(stated) | by_cause(dict.fromkeys(stated, 1.0))
            placed |= self.graph.place_beside_law(elements, nodes.precedents_of(case))
            features.append(
                {
                    WORDS: text.terms,
                    VECTOR: vector,
                    NODES: placed,
                    POINTS: _points(case, law),
                    SENTENCING: sentencing.of_case(case, law),
                }
            )
        return features

    def bundle(self) -> Bundle:
        bundle = Bundle({"trained_on": self.trained_on}, {"word-vectors": self.encoder.vectors})
        self.words.store(bundle, "words")
        self.graph.store(bundle)
        self.pairs.store(bundle)
        if self.law_model:
            self.law_model.store(bundle)
        return bundle

    @classmethod
    def without_cases(cls, law: LegalSystem) -> "Models":
        words = Vocabulary.of([])
        graph = LawGraph({}, {}, {}, {}, edges.WHOLE, law.JURISDICTION, words)
        return cls(
            words,
            StaticEncoder(words, np.zeros((0, 1), np.float16)),
            graph,
            None,
            {},
            PairFrequencies.of([]),
        )

    @classmethod
    def restore(cls, bundle: Bundle) -> "Models":
        words = Vocabulary.restore(bundle, "words")
        encoder = StaticEncoder(words, bundle.arrays["word-vectors"])
        graph, law_model = LawGraph.restore(bundle), LawModel.restore(bundle)
        return cls(
            words,
            encoder,
            graph,
            law_model,
            bundle.values["trained_on"],
            PairFrequencies.restore(bundle),
        )


def train_models(
    sample: Sample, layer: str, law: LegalSystem, progress: Progress, hardware: Hardware
) -> Models:
    """Learn from what the judgments state themselves. The same cases give the same models."""
    # These import torch, which only training needs.
    from casekin.graph.training import train_law_model
    from casekin.neural.devices import find_device
    from casekin.retriever.training import train_static_encoder

    # They take seconds on a CPU, where a run can be repeated exactly.
    device = find_device("cpu" if hardware.device == "auto" else hardware.device)
    cases, texts, knowledge = sample.cases, sample.texts, sample.knowledge
    graph = LawGraph.of(knowledge, cases, layer, law)
    laws = [nodes.law_of(case, law) for case in cases]
    judgments = [text.terms for text in texts]
    narratives = [law.count_words(law.narrative(case)) for case in cases]
    described = descriptions_of(laws, knowledge, law)
    descriptions = {node: law.count_words(text) for node, text in described.items()}
    summaries = (law.count_words(law.summing_up(case)) for case in cases)
    examples = [
        ([told, summary] if summary else [told], seeds)
        for told, summary, seeds in zip(narratives, summaries, laws, strict=True)
    ]
    articles = nodes.of_kind(described, nodes.PROVISION)
    bare = [node for node in articles if not law.charges_under(nodes.provision_of(node))]
    law_model = train_law_model(examples, descriptions, SEED, device, progress, bare)
    words = Vocabulary.of(judgments, _MOST_WORDS)
    placed = graph.frequencies.counts([graph.place(seeds) for seeds in laws])
    encoder = train_static_encoder(words, narratives, judgments, placed, SEED, device, progress)
    trained_on = {
        "date": datetime.date.today().isoformat(),
        "seed": SEED,
        "cases": len(cases),
        "kinds": Counter(case.kind or "unknown" for case in cases),
        "graph": {"nodes": len(knowledge), "edges": knowledge.number_of_edges()},
    }
    return Models(
        words,
        encoder,
        graph,
        law_model,
        trained_on,
        PairFrequencies.of([case.text for case in cases] if law.WEIGHTS.passage else []),
    )


def _points(case: Case, law: LegalSystem) -> Mapping[str, int]:
    issues = [span.of(case.text) for span in case.issues] + [case.section("holding")]
    return law.count_words("\n".join([case.section("reasoning"), *issues * _ISSUE_REPEATS]))


def descriptions_of(
    laws: Sequence[Mapping[str, float]], knowledge: Graph, law: LegalSystem
) -> dict[str, str]:
    """Words for each node: they teach rare offences, and a query that just names one."""
    texts: dict[str, str] = {
        node: text for node, text in knowledge.nodes(data="text") if text is not None
    }
    provisions = {node: nodes.provision_of(node) for node in texts}
    cited = dict.fromkeys(node for seeds in laws for node in seeds)
    acts = Counter(
        act for seeds in laws for act in {provisions[n].act for n in seeds if n in texts}
    )
    described = {
        node: list(dict.fromkeys(map(law.current_name, law.charges_under(provision))))
        for node, provision in provisions.items()
        if law.role(provision) == "substantive"
        and (node in cited or acts[provision.act] >= _MAIN_ACT_SHARE * len(laws))
    }
    subjects = [node for node in cited if nodes.kind_of(node) != nodes.PROVISION]
    # An offence that the library lacks is named too, so that its nearest one is not taken for it.
    charges = (charge for own in described.values() for charge in own)
    subjects += [nodes.node(nodes.CHARGE, charge) for charge in filter(law.everyday_words, charges)]

    def told(name: str) -> str:
        return f"{name} {law.everyday_words(name)} " * 2

    def defined(subject: str) -> str:
        return texts.get(nodes.definition_of(subject, law) or "", "")

    return {node: told(nodes.name_of(node)) + defined(node) for node in subjects} | {
        node: "".join([*map(told, own), texts[node]]) for node, own in described.items()
    }
