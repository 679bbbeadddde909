"""What a library records about itself. It is saved in the transaction that changes it."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# Each part is a folder beside the database. Only the first three are rebuilt if they are lost.
Part = Literal[
    "models",
    "index",
    "articles",
    "encoder",
    "kbert",
    "reranker",
    "fusion",
    "verdicts",
    "questions",
    "cross-encoder",
    "similarity",
]
MODELS: Part = "models"
INDEX: Part = "index"
ARTICLES: Part = "articles"
ENCODER: Part = "encoder"
KBERT: Part = "kbert"
RERANKER: Part = "reranker"
FUSION: Part = "fusion"
VERDICTS: Part = "verdicts"
QUESTIONS: Part = "questions"
CROSS_ENCODER: Part = "cross-encoder"
SIMILARITY: Part = "similarity"
WITH_TORCH = frozenset({ENCODER, KBERT, RERANKER, FUSION, QUESTIONS, CROSS_ENCODER})
OPTIONAL = WITH_TORCH | {VERDICTS, SIMILARITY}


class EncoderRecord(NamedTuple):
    name: str
    tuned_from: str | None  # the pretrained model, once casekin has fine-tuned it


class Reranking(NamedTuple):
    weights: dict[str, float]
    by_default: bool  # or else only with --rerank
    labelled: list[str]  # the parts that were trained on relevance labels


class LlmRecord(NamedTuple):
    url: str
    model: str
    counts: dict[str, int]


class ClusterRecord(NamedTuple):
    url: str
    alias: str
    shards: int
    ca: str | None


class SearchIndexRecord(NamedTuple):
    name: str
    has_vector_search: bool


@dataclass
class Manifest:
    jurisdiction: str | None = None
    folders: dict[Part, str] = field(default_factory=dict)
    # The embedded index: its segments' folders, oldest first.
    segments: list[str] = field(default_factory=list)
    # The default models: the graph's last layer, if not the whole, and the cases added since.
    graph_layer: str | None = None
    cases_since_training: int = 0
    cases_of_unknown_law: int = 0
    is_training_due: bool = False
    hypernyms: dict[str, str] = field(default_factory=dict)
    encoder: EncoderRecord | None = None
    reranker_preset: str | None = None
    reranking: Reranking | None = None
    llm: LlmRecord | None = None
    # In a cluster: the mark on the library's indices, and the last change that was indexed.
    cluster: ClusterRecord | None = None
    identity: str | None = None
    search_index: SearchIndexRecord | None = None
    indexed_revision: int = 0
    # How many folders `share` has written from this one; or, in one of those, its own number.
    loaders: int = 0
    loader: int = 0

    def named(self) -> dict[str, Part]:
        """Each folder that belongs to the library, with the part that it holds."""
        named = {name: part for part, name in self.folders.items()}
        return named | dict.fromkeys(self.segments, INDEX)

    def encode(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False)

    @classmethod
    def decode(cls, encoded: str) -> "Manifest":
        values = json.loads(encoded)
        records = {
            "encoder": EncoderRecord,
            "reranking": Reranking,
            "llm": LlmRecord,
            "cluster": ClusterRecord,
            "search_index": SearchIndexRecord,
        }
        return cls(**values | {n: kind(*values[n]) for n, kind in records.items() if values.get(n)})
