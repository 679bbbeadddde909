"""Where cases are kept, and how transformers and rerankers are run and trained.

The default models have no settings.
"""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import ClassVar, Literal, get_args

from casekin.core.errors import InputError

PathLike = str | os.PathLike[str]
Device = Literal["auto", "cpu", "cuda", "mps"]
Pooling = Literal["cls", "mean", "max", "lasttoken"]
Loss = Literal["bce", "ce"]
Preset = Literal["small", "paper"]
ArticleChoice = Literal["doc2vec", "cited"]
Droppable = Literal[
    "kbert",
    "hypernyms",
    "reranker",
    "fusion",
    "verdicts",
    "questions",
    "cross-encoder",
    "similarity",
]
Questions = Sequence[tuple[str, Sequence[str]]]  # each with its provisions, such as 民法典:577

STATIC, LINEAR = "static", "linear"  # the default encoder, and the default provision model
PRETRAINED_RATE, FRESH_RATE = 3e-5, 2e-3

_LEAST = {"seed": 0, "negatives": 0, "tokens": 16, "step_size": 2}
_CHOICES = {
    "device": get_args(Device),
    "pooling": get_args(Pooling),
    "loss": get_args(Loss),
    "preset": get_args(Preset),
    "articles": get_args(ArticleChoice),
}


@dataclass(frozen=True)
class _Checked:
    def __post_init__(self) -> None:
        for name, value in ((f.name, getattr(self, f.name)) for f in fields(self)):
            if value is not None and name in _CHOICES and value not in _CHOICES[name]:
                raise InputError(
                    f"{name} must be one of {', '.join(_CHOICES[name])}, not {value!r}"
                )
            if type(value) is int and value < (least := _LEAST.get(name, 1)):
                raise InputError(f"{name} must be {least} or more, not {value}")
            if type(value) is float and not 0 < value < math.inf:
                raise InputError(f"{name} must be above zero, not {value}")


@dataclass(frozen=True)
class Hardware(_Checked):
    """`batch_size` texts go through a model at once. It sets how much memory is needed.

    By default it is chosen by the device's free memory.
    """

    device: Device = "auto"
    batch_size: int | None = None


@dataclass(frozen=True)
class Cluster(_Checked):
    """Elasticsearch or OpenSearch. `url` may list several nodes, with commas between them."""

    url: str
    _: KW_ONLY
    index: str | None = None  # the alias that people search; by default one that no other has
    shards: int | None = None
    ca: PathLike | None = None  # the certificate that the server's own is verified against


@dataclass(frozen=True)
class Encoding(_Checked):
    """A Hugging Face or sentence-transformers model, by name or folder; or `static`."""

    name: str
    _: KW_ONLY
    pooling: Pooling | None = None
    layers: int | None = None  # keep only the first ones
    tokens: int | None = None  # in a window; by default as many as the model takes, up to 512
    max_windows: int | None = None  # of a text; by default all of it is read


@dataclass(frozen=True, kw_only=True)
class Training(_Checked):
    """`base` is the pretrained model to start from; by default, the one that suits the library.

    The learning rate is by default `PRETRAINED_RATE`, or `FRESH_RATE` where nothing is pretrained.
    """

    MODEL: ClassVar[str]

    base: str | None = None
    layers: int | None = None
    steps: int = 1000
    step_size: int = 32  # examples
    learning_rate: float | None = None
    seed: int = 0
    validate: bool = True  # without it, no case is held out and no new model wins


@dataclass(frozen=True, kw_only=True)
class EncoderTraining(Training):
    """Of a transformer that gives vectors, by InfoNCE."""

    tokens: int | None = None
    pooling: Pooling | None = None
    negatives: int = 1
    temperature: float = 0.05


@dataclass(frozen=True, kw_only=True)
class DenseTraining(EncoderTraining):
    """With `judged`, positives are the cases of grade `relevant` and above; else the graph's.

    `use` is None to switch to the new model only if it wins.
    """

    MODEL = "dense"

    max_windows: int | None = None
    judged: Sequence[tuple[str, Mapping[str, int]]] = ()  # each query's text and cases' grades
    relevant: int = 1
    triples: PathLike | None = None
    out: PathLike | None = None
    use: bool | None = None


@dataclass(frozen=True, kw_only=True)
class QuestionTraining(EncoderTraining):
    """A sentence encoder that finds the articles for a question. It encodes no case."""

    MODEL = "questions"

    questions: Questions = ()
    steps: int = 100
    use: bool | None = None


@dataclass(frozen=True, kw_only=True)
class CrossEncoderTraining(Training):
    """It reorders a question's best articles; and, with `rerank`, the best cases by a passage."""

    MODEL = "cross-encoder"

    questions: Questions = ()
    steps: int = 150
    step_size: int = 8
    tokens: int = 256
    negatives: int = 7
    use: bool | None = None


@dataclass(frozen=True, kw_only=True)
class KBertTraining(Training):
    """`knowledge` is `tree`, `graph`, `none`, or a file of tab-separated triples such as HowNet.

    The library switches to it only with `use`.
    """

    MODEL = "kbert"

    tokens: int = 512
    loss: Loss = "bce"
    knowledge: PathLike = "tree"
    use: bool | None = None


@dataclass(frozen=True, kw_only=True)
class HypernymTraining(Training):
    """`glosses` is a JSON file of terms and their meanings. An `llm` writes those it lacks."""

    MODEL = "hypernyms"

    glosses: PathLike | None = None
    llm: str | None = None
    llm_model: str | None = None
    use: bool = False  # no task judges a tree, so it never wins
    validate: bool = field(default=False, init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class MatcherTraining(Training):
    """It learns from `judged`, a file of `triplets` or one of `pairs`; or else from the graph.

    `use` is whether searches rerank by default; None means only if the model wins. One that loses
    is kept for `--rerank`, unless it would replace a winner.
    """

    steps: int = 400
    step_size: int = 16
    judged: Sequence[tuple[str, Mapping[str, int]]] = ()
    triplets: PathLike | None = None
    pairs: PathLike | None = None
    from_current: bool = False  # go on from the library's model, with its shape
    use: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(map(bool, (self.judged, self.triplets, self.pairs))) > 1:
            raise InputError("give one kind of labels: judgments, triplets or pairs")


@dataclass(frozen=True, kw_only=True)
class RerankerTraining(MatcherTraining):
    """The capsule network. `small` reads the static word vectors, unless it is given a `base`."""

    MODEL = "reranker"
    SHAPE = tuple("preset base layers tokens articles position cross_text law figures".split())

    preset: Preset = "small"
    tokens: int | None = None
    articles: ArticleChoice = "doc2vec"
    position: bool = True
    cross_text: bool = True
    law: bool = True
    figures: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        changed = [name for name in self.SHAPE if getattr(self, name) != getattr(type(self), name)]
        if self.from_current and changed:
            raise InputError(f"the current model keeps its shape; leave {changed[0]} out")
        if self.layers and not self.bert("any"):
            raise InputError("layers are a transformer's; give a base, or the paper preset")
        if "articles" in changed and (self.pairs or not self.law):
            raise InputError("articles are read by the law branch, which this training lacks")

    def bert(self, usual: str) -> str | None:
        return self.base or (usual if self.preset == "paper" else None)


@dataclass(frozen=True, kw_only=True)
class FusionTraining(MatcherTraining):
    """The pair signals and their fusion. They use no transformer."""

    MODEL = "fusion"

    base: None = field(default=None, init=False, repr=False)
    layers: None = field(default=None, init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class VerdictTraining(MatcherTraining):
    """A reranker that learns from the library's sentences. It runs unasked only with `use`."""

    MODEL = "verdicts"


@dataclass(frozen=True, kw_only=True)
class SimilarityTraining(Training):
    """Doc2Vec and Hier-SPCNet's embeddings, to compare whole judgments. It takes no setting."""

    MODEL = "similarity"

    validate: bool = field(default=False, init=False, repr=False)
