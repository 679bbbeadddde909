"""The bounded sample of a library's cases from which every model learns."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from casekin.backend.store import Store
from casekin.core.errors import InputError
from casekin.core.records import Analysed, Case, Extraction, Progress
from casekin.graph import edges
from casekin.graph.describing import Reworder
from casekin.graph.edges import Graph
from casekin.graph.knowledge import knowledge_graph
from casekin.law import LegalSystem

SAMPLE_SIZE = 12_000


@dataclass(frozen=True)
class Sample:
    cases: Sequence[Case]
    texts: Sequence[Analysed]
    knowledge: Graph


def shuffled_ids(store: Store, count: int, hold_out: Collection[str]) -> list[str]:
    if not (ids := store.cases.sample_ids(count, hold_out)):
        raise InputError("every case is held out, so there is nothing to train on")
    return ids


def take_sample(
    store: Store,
    ids: Sequence[str],
    law: LegalSystem,
    progress: Progress,
    layer: str = edges.WHOLE,
    reword: Reworder | None = None,
) -> Sample:
    cases, texts = [], []

    def extracted() -> Iterator[tuple[Case, Extraction]]:
        for case in store.cases.read(ids):
            cases.append(case)
            texts.append(store.cases.analysed(case))
            yield case, texts[-1].extraction
            progress("Building the graph", len(cases), len(ids))

    graph = knowledge_graph(
        extracted(), store.statutes, store.manifest.hypernyms, law, layer, reword
    )
    return Sample(cases, texts, graph)
