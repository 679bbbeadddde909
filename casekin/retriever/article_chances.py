"""The second stage of an article search: reorder the best candidates, and give each a chance.

A linear model orders them. A chance is the product of two logistic models: that the query is about
law at all, and that the article then applies. Both read the articles' texts, since BM25's scale
depends on what else is loaded.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Floats
from casekin.law import LegalSystem
from casekin.retriever.articles import (
    FIELDS,
    HAN,
    ArticleDocument,
    ArticleQuery,
    caption,
    character_pairs,
    first_scores,
)

DEPTH = 100
MODELS = "article_models.json"  # written by scripts/article_weights.py

Table = dict[str, NDArray[np.float64]]  # a column for each feature, and a row for each candidate

_SENTENCE_END = re.compile("[。；\n]")
_PHRASE = 4  # characters
_LONG_QUERY = 30  # words
_OPENING = 40  # characters, in which an article mostly says what it is about
_IN_OTHER_WORDS = 0.7  # of a match with the word itself; set by reading answers
_BY_LENGTH = ("pairs", "prior", "act", "substantive", "sentence")
_OF_THE_BEST = (
    *("prior", "sentence", "verbatim", "distinctive"),
    *(
        "query words",
        "query legal weight",
        "query legal share",
        "query has one act",
        "query candidates",
    ),
)


@dataclass(frozen=True)
class Model:
    """The weights of `ranking_features`, of `query_features` and of `chance_features`."""

    ranking: Mapping[str, float]
    is_legal: Mapping[str, float]
    applies: Mapping[str, float]

    def chances(self, features: Table) -> Floats:
        scores = weighted(features, self.ranking)
        is_legal = _logistic(weighted(query_features(features, scores), self.is_legal))
        applies = _logistic(weighted(chance_features(features, scores), self.applies))
        return (is_legal * applies).astype(np.float32)


def article_chances(
    query: ArticleQuery,
    documents: Sequence[ArticleDocument],
    fields: Mapping[str, Floats],
    law: LegalSystem,
) -> Floats:
    """The chance that each applies, for the `DEPTH` best by `first_scores` and their BM25."""
    chances = np.zeros(len(documents), np.float32)
    matched = np.flatnonzero(np.sum([fields[name] for name in FIELDS], axis=0))
    if matched.size:
        own = {name: fields[name][matched] for name in FIELDS}
        features = ranking_features(query, [documents[i] for i in matched.tolist()], own, law)
        chances[matched] = _models()["with usage" if law.usage().idf else "plain"].chances(features)
    return chances


def ranking_features(
    query: ArticleQuery,
    documents: Sequence[ArticleDocument],
    fields: Mapping[str, Floats],
    law: LegalSystem,
) -> Table:
    """Those whose names start with `query` are the same for all, and do not rank."""
    priors = np.array([document.prior for document in documents], np.float32)
    first = first_scores(fields, priors).astype(np.float64)
    shares = np.exp(first - np.logaddexp.reduce(first))
    articles = [document.article for document in documents]
    table = {name: fields[name] / np.float64(fields[name].max(initial=1e-9)) for name in FIELDS}
    table |= _coverage(query, documents, law) | _wording(query, documents)
    table["prior"] = priors.astype(np.float64)
    table["out of force"] = (priors < 0).astype(np.float64)
    table["act"] = _support(shares, [article.act for article in articles])
    table["section"] = _support(shares, [(article.act, article.headings) for article in articles])
    table["substantive"] = np.array(
        [law.role(d.provision) == "substantive" for d in documents], float
    )
    length = len(query.terms) / (len(query.terms) + _LONG_QUERY)
    table |= {f"{name}, long query": length * table[name] for name in _BY_LENGTH}
    legal_words = law.usage().legal_words
    legal = sum(term.weight for term in query.terms if term.statutory or term.word in legal_words)
    weight = sum(term.weight for term in query.terms)
    shared = {
        "query words": math.log1p(len(query.terms)),
        "query weight": weight,
        "query legal weight": math.log1p(legal),
        "query legal share": legal / max(weight, 1e-9),
        "query has one act": float(len({article.act for article in articles}) == 1),
        "query candidates": math.log(len(documents) / DEPTH),
    }
    return table | {name: np.full(len(documents), value) for name, value in shared.items()}


def query_features(features: Table, scores: NDArray[np.float64]) -> Table:
    """One row, which describes the query and how well its best candidate answers it."""
    place = int(scores.argmax())
    best = {name: column[place : place + 1] for name, column in features.items()}
    covered = np.log(best["covered"] + 0.02)
    return {
        "constant": np.ones(1),
        "log covered": covered,
        # The best of one act's articles has had few rivals, so its share says less.
        "log covered, one act": covered * best["query has one act"],
        "covered weight": np.log1p(best["covered"] * best["query weight"]),
        **{name: best[name] for name in _OF_THE_BEST},
    }


def chance_features(features: Table, scores: NDArray[np.float64]) -> Table:
    """Only the last two differ between candidates, and only by the score, so its order is kept."""
    shared = query_features(features, scores)
    table = {name: np.repeat(value, len(scores)) for name, value in shared.items()}
    return table | {
        "log share": scores - np.logaddexp.reduce(scores),
        "behind the best": scores - scores.max(),
    }


def _logistic(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    chances: NDArray[np.float64] = np.exp(-np.logaddexp(0, -logits))
    return chances


def weighted(features: Table, weights: Mapping[str, float]) -> NDArray[np.float64]:
    total: NDArray[np.float64] = np.sum([w * features[name] for name, w in weights.items()], axis=0)
    return total


def _coverage(query: ArticleQuery, documents: Sequence[ArticleDocument], law: LegalSystem) -> Table:
    """The shares of the query's weight that stand in each part of an article."""
    weights = np.array([term.weight for term in query.terms])
    asked = law.usage().asked
    rows = []
    for document in documents:
        text, above = document.article.text.lower(), caption(document, law).lower()
        questions = asked.get(str(document.provision), "")
        whole = f"{above} {text}"
        rows += [
            (
                word in text,
                word in text[:_OPENING],
                word in above or word in questions,
                sum(term in whole for term in statutory) / len(statutory) if statutory else 0,
            )
            for word, _, statutory in query.terms
        ]
    found = np.array(rows, float).reshape(len(documents), len(weights), 4)
    weights = weights / max(weights.sum(), 1e-9)
    names = ("in text", "in opening", "in caption or questions", "in other words")
    table = {name: found[:, :, column] @ weights for column, name in enumerate(names)}
    covered = (found * [1, 1, 1, _IN_OTHER_WORDS]).max(axis=2)
    # A word that few of the candidates have tells them apart.
    rare = weights * np.log((len(documents) + 1) / (covered.sum(axis=0) + 1)) / np.log(DEPTH)
    return table | {"covered": covered @ weights, "distinctive": covered @ rare}


def _wording(query: ArticleQuery, documents: Sequence[ArticleDocument]) -> Table:
    """In Chinese: how much of the query an article has, and of a sentence of it the query has."""
    pairs = set(query.bags["pairs"])
    phrases = {
        run[i : i + _PHRASE]
        for run in HAN.findall(query.text)
        for i in range(len(run) - _PHRASE + 1)
    }
    verbatim, sentence = [], []
    for document in documents:
        text = document.article.text
        verbatim.append(sum(phrase in text for phrase in phrases) / (len(phrases) + 1))
        sentence.append(max(len(pairs & part) / (len(part) + 10) for part in _sentences(text)))
    return {"verbatim": np.sqrt(verbatim), "sentence": np.array(sentence)}


@lru_cache(maxsize=1000)  # a few articles are candidates for most queries
def _sentences(text: str) -> list[set[str]]:
    return [set(character_pairs(part)) for part in _SENTENCE_END.split(text)]


def _support(shares: NDArray[np.float64], groups: Sequence[Hashable]) -> NDArray[np.float64]:
    """How much of the first stage's belief lies with the others in each candidate's group."""
    totals: defaultdict[Hashable, float] = defaultdict(float)
    for share, group in zip(shares, groups, strict=True):
        totals[group] += share
    others = np.array([totals[group] for group in groups]) - shares
    support: NDArray[np.float64] = np.sqrt(others.clip(min=0))
    return support


@cache
def _models() -> dict[str, Model]:
    stored = json.loads(files(__package__).joinpath(MODELS).read_bytes())
    return {name: Model(**weights) for name, weights in stored.items()}
