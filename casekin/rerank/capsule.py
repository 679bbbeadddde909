"""The siamese capsule network, whole. Equation numbers are those of its paper."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import nn

from casekin.core.errors import InputError
from casekin.core.records import Floats
from casekin.core.settings import Hardware, RerankerTraining
from casekin.neural.devices import batch_size, find_device
from casekin.numerics.bundle import Bundle, DamagedError
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank import articles as law_branch
from casekin.rerank.articles import ArticleAttention, Articles
from casekin.rerank.fact_encoder import DROPOUT, CrossAttention, FactEncoder
from casekin.rerank.groups import Group
from casekin.rerank.matcher import Matcher, owners_of, restore_weights, store_weights
from casekin.rerank.reading import Reading
from casekin.rerank.routing import PositionCorrelation, Routing, Side, document_vector
from casekin.rerank.tokens import BertTokens, StaticTokens, Tokens
from casekin.rerank.word_vectors import WordTable, padded
from casekin.retriever.dense import StaticEncoder

_BERT = "bert"
_MOST_PARTICULARS = 400
_FIGURES = 2  # the largest sum and the highest rate
_STATIC_BATCHES = 8  # times the batch size, which is meant for transformers
_SHARPNESS = 6.0  # the logit that the particulars' cosine starts at, for a cosine of one


@dataclass(frozen=True)
class Shape:
    width: int
    kernels: Sequence[int]
    capsules: int
    capsule_size: int
    tokens: int
    rounds: int = 3
    position: bool = True
    cross_text: bool = True
    figures: bool = True
    cited: bool = False


PRESETS = {
    "paper": Shape(width=768, kernels=(1, 2, 3, 4, 5), capsules=30, capsule_size=100, tokens=512),
    "small": Shape(width=48, kernels=(1, 3), capsules=8, capsule_size=16, tokens=192),
}


class Input(NamedTuple):
    tokens: Tokens
    psi: Floats  # Ψ: the figures, and a one for each particular that the text has
    articles: Floats | None


class Encoded(NamedTuple):
    """Each text's own encoding, before the cross-attention."""

    states: torch.Tensor  # (texts, tokens, width)
    weights: torch.Tensor  # (texts, tokens), zero in the padding
    psi: torch.Tensor  # (texts, figures and particulars)
    law: torch.Tensor  # (texts, dimensions), zero without the law branch

    def take(self, rows: torch.Tensor) -> "Encoded":
        return Encoded(*(part[rows] for part in self))


class Head(nn.Module):
    """All that is not pretrained."""

    def __init__(self, shape: Shape, inputs: int, particulars: int) -> None:
        super().__init__()
        width, self.shape = shape.width, shape
        self.encoder = FactEncoder(inputs, width, shape.kernels, _FIGURES + particulars)
        self.attend = CrossAttention(self.encoder.width, width)
        self.position = PositionCorrelation(width)
        self.routing = Routing(
            width, shape.capsules, shape.capsule_size, shape.rounds, shape.cross_text
        )
        self.articles = ArticleAttention()
        self.fuse = nn.Linear(3 * (shape.capsule_size + width), width)
        self.compare_law = nn.Linear(law_branch.DIMENSIONS, width // 4)
        self.output = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(width + width // 4, width),
            nn.Tanh(),
            nn.Linear(width, 1),
        )
        self.importance = nn.Parameter(torch.zeros(particulars))

    def forward(self, a: Encoded, b: Encoded) -> torch.Tensor:
        """One logit a pair, the same in either order. Equation 45 is the difference of two."""
        (side_a, document_a), (side_b, document_b) = self._side(a, b), self._side(b, a)
        capsules_a, capsules_b = self.routing(side_a, side_b)
        x = torch.cat([capsules_a.mean(1), document_a], 1)  # (36)
        y = torch.cat([capsules_b.mean(1), document_b], 1)  # (37)
        facts = self.fuse(torch.cat([x + y, (x - y).abs(), x * y], 1))  # (38)
        # With its sign, as in (43), the first text's law would cancel in (45).
        law = self.compare_law((a.law - b.law).abs())
        # The layers above need many labels to learn to compare Ψ, so its cosine is added too.
        psi_a, psi_b = (text.psi[:, _FIGURES:] * (4 * self.importance).exp() for text in (a, b))
        shared = nn.functional.cosine_similarity(psi_a, psi_b)
        return torch.as_tensor(self.output(torch.cat([facts, law], 1))[:, 0] + _SHARPNESS * shared)

    def _side(self, own: Encoded, other: Encoded) -> tuple[Side, torch.Tensor]:
        mask = own.weights > 0
        states, attention = self.attend(own.states, other.states, other.weights > 0)
        if self.shape.position:
            weights, document = self.position(states, own.weights, mask)
        else:
            weights, document = mask.float(), document_vector(states, mask.float())
        return Side(states, weights, attention), document


class CapsuleNetwork(Matcher):
    def __init__(
        self,
        shape: Shape,
        tokens: StaticTokens | BertTokens,
        particulars: Vocabulary,
        articles: Articles | None,
        hardware: Hardware,
    ) -> None:
        is_static = isinstance(tokens, StaticTokens)
        super().__init__(batch_size(hardware) * (_STATIC_BATCHES if is_static else 1))
        self.shape, self.tokens = shape, tokens
        self.particulars, self.articles = particulars, articles
        self.head = Head(shape, tokens.width, len(particulars.names))
        self._inputs: WeakKeyDictionary[Reading, Input] = WeakKeyDictionary()
        self.to(find_device(hardware.device)).eval()

    @classmethod
    def new(
        cls,
        training: RerankerTraining,
        texts: Sequence[Reading],
        vectors: StaticEncoder | str,
        articles: Articles | None,
        hardware: Hardware,
    ) -> "CapsuleNetwork":
        """`vectors` are static ones, or the name of a BERT."""
        preset = PRESETS[training.preset]
        shape = replace(
            preset,
            tokens=training.tokens or preset.tokens,
            position=training.position,
            cross_text=training.cross_text,
            figures=training.figures,
            cited=training.articles == "cited",
        )
        torch.manual_seed(training.seed)
        tokens = (
            BertTokens(vectors, training.layers, shape.tokens)
            if isinstance(vectors, str)
            else StaticTokens(WordTable(vectors), shape.tokens)
        )
        stated = [text.particulars for text in texts if shape.figures]
        particulars = Vocabulary.of(stated, _MOST_PARTICULARS)
        return cls(shape, tokens, particulars, articles if training.law else None, hardware)

    def forward(self, groups: Sequence[Group]) -> torch.Tensor:
        """Each query is encoded once, however many others it has."""
        queries = self.encode([group.query for group in groups])
        others = [other for group in groups for other in group.others]
        owners = owners_of(groups, self.scale.device)
        batches = (slice(s, s + self.at_a_time) for s in range(0, len(others), self.at_a_time))
        return torch.cat(
            [self.head(queries.take(owners[b]), self.encode(others[b])) for b in batches]
        )

    def tokenise(self, texts: Sequence[Reading]) -> None:
        for text in texts:
            self._input(text)

    def encode(self, texts: Sequence[Reading]) -> Encoded:
        device = self.scale.device
        tokens, psi, articles = zip(*map(self._input, texts), strict=True)
        ids, weights = (
            padded([t.ids for t in tokens], device),
            padded([t[2] for t in tokens], device),
        )
        figures, mask = padded(psi, device), weights > 0
        law = (
            self.head.articles(padded(articles, device))
            if self.articles
            else weights.new_zeros(len(texts), law_branch.DIMENSIONS)
        )
        states = self.head.encoder(self.tokens(ids, mask), mask, figures)
        return Encoded(states, weights, figures, law)

    def weigh_words(self, a: Reading, b: Reading) -> list[Mapping[int, float]]:
        """For each text, how far each word, by its start, moves the score: gradient times state."""
        with torch.no_grad():
            encoded = [self.encode([text]) for text in (a, b)]
        states = [text.states.requires_grad_() for text in encoded]
        gradients = torch.autograd.grad(self.head(*encoded).sum(), states)
        weighed: list[Mapping[int, float]] = []
        for text, state, gradient in zip((a, b), states, gradients, strict=True):
            saliency = (state * gradient)[0].sum(1).abs().detach().cpu().numpy()
            starts, words = np.unique(self._input(text).tokens.starts, return_inverse=True)
            weighed.append(dict(zip(starts.tolist(), np.bincount(words, saliency), strict=True)))
        return weighed

    def save(self, folder: Path) -> None:
        bundle = Bundle({"shape": asdict(self.shape), "scale": self.scale.tolist()})
        store_weights(self.head, bundle, "head")
        self.particulars.store(bundle, "particulars")
        if self.articles:
            self.articles.store(bundle)
        if isinstance(self.tokens, StaticTokens):
            self.tokens.table.store(bundle)
        bundle.save(folder)
        if isinstance(self.tokens, BertTokens):
            self.tokens.save(folder / _BERT)

    @classmethod
    def restore(cls, folder: Path, hardware: Hardware) -> "CapsuleNetwork":
        bundle = Bundle.load(folder)
        shape = Shape(**bundle.values["shape"])
        tokens: StaticTokens | BertTokens
        if "words" in bundle.values:
            tokens = StaticTokens(WordTable.restore(bundle), shape.tokens)
        elif not (folder / _BERT).is_dir():  # or the hub would be asked for it
            raise DamagedError(folder)
        else:
            try:
                tokens = BertTokens(str(folder / _BERT), None, shape.tokens)
            except InputError as error:
                raise DamagedError(folder) from error
        articles = Articles.restore(bundle) if "articles" in bundle.values else None
        network = cls(shape, tokens, Vocabulary.restore(bundle, "particulars"), articles, hardware)
        restore_weights(network.head, bundle, "head")
        network.scale.copy_(torch.tensor(bundle.values["scale"]))
        return network

    def _input(self, text: Reading) -> Input:
        if (known := self._inputs.get(text)) is None:
            psi = np.zeros(_FIGURES + len(self.particulars.names), np.float32)
            if self.shape.figures:
                amount, rate = text.law.figures(text.text)
                psi[:_FIGURES] = math.log10(1 + amount) / 6, math.log10(1 + rate)
                columns = self.particulars.columns
                psi[[_FIGURES + columns[name] for name in text.particulars if name in columns]] = 1
            articles = self.articles.read(text, cited=self.shape.cited) if self.articles else None
            known = self._inputs[text] = Input(self.tokens.split(text), psi, articles)
        return known
