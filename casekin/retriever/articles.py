"""Articles as documents: which to search, their terms and a query's, and the first-stage score."""

import datetime
import math
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from casekin.core.records import Article, Floats, Provision
from casekin.law import LegalSystem
from casekin.numerics.vocabulary import Bag
from casekin.retriever.bm25 import B

# Each field's b in BM25. An article that many ask about is no less an answer to each of them.
FIELDS = {"words": B, "pairs": B, "asked": 0.0}

# Tuned by cross-validation on the choosing half of STARD.
_FIELD_WEIGHTS = {"words": 1.0, "pairs": 0.5, "asked": 0.4}
_BEST_MATCH = 8.0  # the log-odds between the best match and none, which a prior is added to
_STATUTORY_WEIGHT = 0.9  # of the terms that stand for an everyday word, taken together
_OUT_OF_FORCE = -2.0

_RAREST_IDF = 8.0  # of a word that `Usage.idf` lacks
_LONGEST_PHRASE = 4  # words
HAN = re.compile("[一-鿿]{2,}")


@dataclass(frozen=True)
class ArticleDocument:
    provision: Provision
    article: Article
    is_repealed: bool
    prior: float  # log-odds; negative if the edition is out of force


class Term(NamedTuple):
    """A word of a query, with the terms that a statute may have in its place."""

    word: str
    weight: float
    statutory: Sequence[str]


@dataclass(frozen=True)
class ArticleQuery:
    text: str
    bags: Mapping[str, Bag]  # for each of `FIELDS`
    terms: Sequence[Term]


def latest_editions(articles: Iterable[Article], law: LegalSystem) -> list[ArticleDocument]:
    """One document for each provision of each act's latest edition, in a fixed order.

    An act may come in several files, as the Civil Code does. Those share no number.
    """
    by_act: defaultdict[str, list[Article]] = defaultdict(list)
    for article in articles:
        by_act[article.act].append(article)
    documents = []
    for _, editions in sorted(by_act.items()):
        current: dict[str, Article] = {}
        later: set[str] = set()
        for day in sorted({a.edition or datetime.date.min for a in editions}, reverse=True):
            own = {a.article: a for a in editions if (a.edition or datetime.date.min) == day}
            if later.isdisjoint(own):
                current |= own
            later |= own.keys()
        documents += [article_document(current[number], law) for number in sorted(current)]
    return documents


def article_document(article: Article, law: LegalSystem) -> ArticleDocument:
    provision = Provision(article.act, article.article, law.version_of(article))
    is_repealed = (
        article.status == "repealed" or law.status(provision, datetime.date.today()).has_ended
    )
    if is_repealed or article.status == "amended":
        return ArticleDocument(provision, article, is_repealed, _OUT_OF_FORCE)
    priors = law.usage().priors
    prior = priors.get(article.act, 0.0) + priors.get(str(provision), 0.0)
    return ArticleDocument(provision, article, is_repealed, prior)


def article_bags(document: ArticleDocument, law: LegalSystem) -> dict[str, Bag]:
    """The counts of an article's terms in each of `FIELDS`."""
    text = full_text(document, law)
    return {
        "words": law.count_words(text),
        "pairs": Counter(character_pairs(text)),
        "asked": asked_bag(document.provision, law),
    }


def asked_bag(provision: Provision, law: LegalSystem) -> Bag:
    asked = law.usage().asked.get(str(provision))
    counts = law.count_words(asked) if asked else {}
    known = law.usage().statutory_words  # a single character means little, unless it is listed
    return {word: count for word, count in counts.items() if len(word) > 1 or word in known}


def caption(document: ArticleDocument, law: LegalSystem) -> str:
    """The act, the headings, and the charges, which a criminal code defines without naming."""
    article = document.article
    return " ".join([article.act, *article.headings, *law.charges_under(document.provision)])


def full_text(document: ArticleDocument, law: LegalSystem) -> str:
    return f"{caption(document, law)}\n{document.article.text}"


def character_pairs(text: str) -> list[str]:
    """Of Chinese only. They match where a query and an article are cut into different words."""
    pairs: list[str] = []
    for run in HAN.findall(text):
        pairs += map(operator.add, run, run[1:])
    return pairs


def article_query(text: str, law: LegalSystem) -> ArticleQuery:
    """Of a normalised text."""
    usage = law.usage()
    counts = law.count_words(text)
    phrases = _everyday_phrases(text, law)
    own = {w: _damped(count) * usage.necessity.get(w, 1.0) for w, count in counts.items()}
    own = {word: weight for word, weight in own.items() if weight}
    words = dict(own)
    for phrase, count in phrases.items():
        statutory = usage.statutory_words[phrase]
        weight = _damped(count) * _STATUTORY_WEIGHT / math.sqrt(len(statutory))
        for term in statutory:
            words[term] = max(words.get(term, 0.0), weight)
    pairs = {
        pair: _damped(count) * usage.necessity.get(pair, 1.0)
        for pair, count in Counter(character_pairs(text)).items()
        if usage.necessity.get(pair) != 0
    }
    terms = [
        Term(
            word,
            weight * usage.idf.get(word, _RAREST_IDF),
            [t for phrase in phrases if word in phrase for t in usage.statutory_words[phrase]],
        )
        for word, weight in own.items()
    ]
    return ArticleQuery(text, {"words": words, "pairs": pairs, "asked": words}, terms)


def first_scores(fields: Mapping[str, Floats], priors: Floats) -> Floats:
    """From the candidates' BM25 in each of `FIELDS`. Minus infinity where none matches."""
    match = np.sum([weight * fields[name] for name, weight in _FIELD_WEIGHTS.items()], axis=0)
    scores = _BEST_MATCH * match / match.max(initial=1e-9) + priors
    return np.where(match > 0, scores, -np.inf).astype(np.float32)


def _damped(count: int) -> float:
    return 1 + math.log(count)


def _everyday_phrases(text: str, law: LegalSystem) -> Counter[str]:
    """Whole words only: 狗 (dog) is not in 狗肉 (dog meat)."""
    if not (known := law.usage().statutory_words):
        return Counter()
    words = [word.term for word in law.split_words(text)]
    runs = (
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1)
    )
    return Counter(run for run in runs if run in known)
