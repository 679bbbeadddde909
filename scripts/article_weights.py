"""Rebuild the weights of the article search: python -m scripts.article_weights $CASEKIN_DATA

It reads laws-official, the choosing half of STARD's questions, and the choosing half of CLCR's
judgments, beside the two model-written files of queries here. It prints
the figures of a cross-validation within those, and takes a few minutes.
"""

import json
import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from casekin.core.records import Provision
from casekin.eval.questions import Question, read_questions
from casekin.eval.selfcheck import half_of
from casekin.eval.subjects import calibration_error
from casekin.law import china
from casekin.law.china.usage import WEIGHTS, usage_with
from casekin.law.usage import Usage
from casekin.retriever import article_chances as chances
from casekin.retriever import articles
from casekin.retriever.article_chances import Model, Table
from scripts.article_index import ArticleIndex, china_with

CREDIT = (
    "Derived by scripts/article_weights.py from the national database of laws (lawtext/laws) and "
    "from the questions of STARD (Su et al., 2024; MIT licence, copyright 2024 THUIR)."
)
FOLDS = 5
_HERE = Path(__file__).parent
_JUDGMENTS = 300
_FACT_CHARACTERS = 1000
_LEAST_ARTICLES = 20  # that have a word, for its idf to ship
_COMMON_ACT, _LEAST_COMMON_ARTICLES = 1.5, 5  # a prior, and a count, for a word to be a legal one
_SMOOTHING = 3.0  # questions
_RANKING_L2, _CHANCE_L2 = 0.2, 0.3
_SMALL_TALK_WEIGHT = (
    3.0  # law given for small talk does more harm than a chance that is a little low
)
_IMPORTANCE = {"rare questions": 2.0}
_SMALL_LIBRARIES = 30


@dataclass(frozen=True)
class Example:
    """A query's candidates, and which of them apply."""

    source: str
    fold: int
    features: Table
    applies: NDArray[np.float64]
    wanted: int


def fold_of(question: Question) -> int:
    return zlib.crc32(question.text.encode()) % FOLDS


def read_index(folder: Path) -> ArticleIndex:
    files = sorted(folder.rglob("*.md"))
    loaded = [a for file in files for a in china.parse_statute(file.read_text("utf-8"), file.stem)]
    law = china_with(Usage())
    return ArticleIndex.of(articles.latest_editions(loaded, law), law)


def read_facts(corpus: Path, index: ArticleIndex) -> list[Question]:
    """Judgments' facts, with today's articles for those that decided them."""
    current = {d.provision for d in index.documents if d.prior >= 0}
    facts: list[Question] = []
    for line in corpus.read_text("utf-8").rstrip("\n").split("\n"):
        record = json.loads(line)
        if half_of(record["text"]) == "choose" and len(facts) < _JUDGMENTS:
            case = china.parse_judgment(record["id"], china.normalise(record["text"]), {})
            cited = china.deciding_provisions(case)
            today = [new for old in cited for new in china.standing_for(old)]
            text = china.narrative(case)[:_FACT_CHARACTERS]
            if today and current.issuperset(today) and len(text) > 50:
                facts.append(Question(text, tuple(dict.fromkeys(today))))
    return facts


def count_weights(questions: Sequence[Question], index: ArticleIndex) -> dict[str, Any]:
    """What ships of the questions is single words, and only those of statutes or of the table."""
    by_number = {_key(d.provision): d for d in index.documents}
    vocabulary = index.fields["words"].vocabulary
    tables = usage_with({})
    everyday = tables.statutory_words
    counts: Counter[str] = Counter()
    asked: defaultdict[str, set[str]] = defaultdict(set)
    used: Counter[str] = Counter()
    matched: Counter[str] = Counter()
    for question in questions:
        text = china.normalise(question.text)
        words = {w for w in china.count_words(text) if w in vocabulary.columns or w in everyday}
        documents = [by_number[_key(p)] for p in question.provisions if _key(p) in by_number]
        for document in documents:
            counts[str(document.provision)] += 1
            asked[str(document.provision)] |= words - tables.necessity.keys()  # less the chatter
        answer = " ".join(f"{articles.caption(d, index.law)} {d.article.text}" for d in documents)
        terms = {*china.count_words(text), *articles.character_pairs(text)}
        used.update(terms)
        matched.update(term for term in terms if term in answer)
    usual = matched.total() / used.total()
    necessity = {
        term: (matched[term] / usual + _SMOOTHING) / (count + _SMOOTHING)
        for term, count in used.items()
        if count >= 2
    }
    common = zip(vocabulary.names, vocabulary.idf, vocabulary.frequencies, strict=True)
    return {
        "credit": CREDIT,
        "questions": {
            name: [counts[name], " ".join(sorted(asked[name]))] for name in sorted(asked)
        },
        "necessity": _by_value({term: max(value, 0.1) for term, value in necessity.items()}),
        "legal words": " ".join(_legal_words(index, tables)),
        "idf": _by_value({word: idf for word, idf, count in common if count >= _LEAST_ARTICLES}),
    }


def _legal_words(index: ArticleIndex, tables: Usage) -> list[str]:
    field = index.fields["words"]
    is_common = [tables.priors.get(d.provision.act, 0) >= _COMMON_ACT for d in index.documents]
    counts = (field.postings > 0) @ np.array(is_common, np.int32)
    words = {
        field.vocabulary.names[i] for i in np.flatnonzero(counts >= _LEAST_COMMON_ARTICLES).tolist()
    }
    words.update(china.count_words(" ".join(tables.asked.values())))
    return sorted(word for word in words if len(word) > 1)


def _by_value(weights: Mapping[str, float]) -> dict[str, str]:
    groups = defaultdict(list)
    for word, weight in sorted(weights.items()):
        groups[f"{weight:.1f}"].append(word)
    return {value: " ".join(groups[value]) for value in sorted(groups)}


def _key(provision: Provision) -> tuple[str, str]:
    return provision.act, provision.article


def examples_of(
    source: str, questions: Iterable[Question], index: ArticleIndex
) -> Iterator[Example]:
    for question in questions:
        query = articles.article_query(china.normalise(question.text), index.law)
        if not index.law.usage().idf:  # the plain model serves English, which has words alone
            query = replace(query, text="", bags={**query.bags, "pairs": {}})
        documents, fields = index.candidates(query)
        if documents:
            wanted = set(map(_key, question.provisions))
            applies = np.array([_key(d.provision) in wanted for d in documents], float)
            features = chances.ranking_features(query, documents, fields, index.law)
            yield Example(source, fold_of(question), features, applies, len(wanted))


def gather(
    sources: Mapping[str, Sequence[Question]], index: ArticleIndex, has_usage: bool
) -> list[Example]:
    """Each query is searched with weights that were counted without it."""
    examples: list[Example] = []
    for fold in range(FOLDS):
        others = [question for question in sources["questions"] if fold_of(question) != fold]
        own = index.with_usage(usage_with(count_weights(others, index))) if has_usage else index
        held_out = {name: [q for q in qs if fold_of(q) == fold] for name, qs in sources.items()}
        for source, questions in held_out.items():
            examples += examples_of(source, questions, own)
        examples += _in_small_libraries(held_out, own, random.Random(fold))
    return examples


def _in_small_libraries(
    sources: Mapping[str, Sequence[Question]], index: ArticleIndex, seeded: random.Random
) -> Iterator[Example]:
    """With one act loaded: questions that it answers, and queries that it mostly does not."""
    queries = [query for own in sources.values() for query in own]
    acts = sorted({provision.act for query in queries for provision in query.provisions})
    for act in seeded.sample(acts, min(_SMALL_LIBRARIES, len(acts))):
        small = ArticleIndex.of([d for d in index.documents if d.provision.act == act], index.law)
        answered = [q for q in queries if any(p.act == act for p in q.provisions)]
        yield from examples_of("one act", answered[:3] + seeded.sample(queries, 4), small)
        yield from examples_of(
            "small talk, one act", seeded.sample(sources["small talk"], 1), small
        )


def fit(examples: Sequence[Example]) -> Model:
    ranking = _fit_ranking([e for e in examples if e.applies.any() and e.source != "one act"])
    queries, candidates, labels, importance = [], [], [], []
    for example in examples:
        scores = chances.weighted(example.features, ranking)
        queries.append(chances.query_features(example.features, scores))
        if example.wanted:
            best = np.argsort(-scores)[:5]  # as many as a user is shown
            table = chances.chance_features(example.features, scores)
            candidates.append({name: column[best] for name, column in table.items()})
            labels.append(example.applies[best])
            importance.append(1 / np.arange(1, len(best) + 1))  # the first is read most
    is_legal = np.array([example.wanted > 0 for example in examples], float)
    applies = np.concatenate(labels)
    return Model(
        ranking,
        _fit_logistic(queries, is_legal, np.where(is_legal, 1, _SMALL_TALK_WEIGHT)),
        _fit_logistic(candidates, applies, np.concatenate(importance)),
    )


def _fit_logistic(
    tables: Sequence[Table], labels: NDArray[np.float64], importance: NDArray[np.float64]
) -> dict[str, float]:
    rows = np.concatenate([np.column_stack([*table.values()]) for table in tables])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = rows @ weights
        value = importance @ (np.logaddexp(0, logits) - labels * logits)
        gradient = rows.T @ (importance * (special.expit(logits) - labels))
        return value + _CHANCE_L2 * weights @ weights, gradient + 2 * _CHANCE_L2 * weights

    return _minimised(loss, [*tables[0]])


def _fit_ranking(examples: Sequence[Example]) -> dict[str, float]:
    """By the cross-entropy of a softmax over each query's candidates."""
    names = [name for name in examples[0].features if not name.startswith("query")]
    rows = np.concatenate([np.column_stack([e.features[name] for name in names]) for e in examples])
    sizes = [len(example.applies) for example in examples]
    importance = np.repeat([_IMPORTANCE.get(example.source, 1.0) for example in examples], sizes)
    targets = importance * np.concatenate([e.applies / e.applies.sum() for e in examples])
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = rows @ weights
        shares = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        value = _RANKING_L2 * weights @ weights - targets @ shares
        return value, rows.T @ (importance * np.exp(shares) - targets) + 2 * _RANKING_L2 * weights

    return _minimised(loss, names)


def _minimised(loss: Any, names: Sequence[str]) -> dict[str, float]:
    found = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    return {name: round(float(weight), 3) for name, weight in zip(names, found.x, strict=True)}


def cross_validate(examples: Sequence[Example]) -> None:
    recalls, firsts = defaultdict(list), defaultdict(list)
    for fold in range(FOLDS):
        model = fit([example for example in examples if example.fold != fold])
        for example in (example for example in examples if example.fold == fold):
            own = model.chances(example.features)
            order = np.argsort(-own, kind="stable")
            recalls[example.source].append(
                example.applies[order[:10]].sum() / (example.wanted or 1)
            )
            firsts[example.source].append((own[order[0]], bool(example.applies[order[0]])))
    for source, answers in firsts.items():
        chance, right = np.mean(answers, axis=0)
        error = calibration_error(*zip(*answers, strict=True))
        print(
            f"  {source}: {len(answers)} queries, R@10 {np.mean(recalls[source]):.3f}, first right "
            f"{right:.3f} at a chance of {chance:.3f}, ECE {error:.3f}, "
            f"over 0.05 for {np.mean([own > 0.05 for own, _ in answers]):.3f}"
        )


def read_sources(data: Path, index: ArticleIndex) -> dict[str, list[Question]]:
    small_talk = (_HERE / "small_talk.txt").read_text("utf-8").splitlines()
    return {
        "questions": read_questions(data / "questions" / "stard", index.law, "choose"),
        # Model-written and model-labelled. STARD hardly leaves the Civil Code, and without these
        # the model learns to prefer a common act to one that has the query's very words.
        "rare questions": read_questions(_HERE / "rare_questions.jsonl", index.law, None),
        "facts": read_facts(data / "clcr" / "corpus.jsonl", index),
        "small talk": [Question(line, ()) for line in small_talk if not line.startswith("#")],
    }


def main(data: Path) -> None:
    index = read_index(data / "laws-official")
    sources = read_sources(data, index)
    models = {}
    for name, has_usage in (("with usage", True), ("plain", False)):
        print(name)
        examples = gather(sources, index, has_usage)
        cross_validate(examples)
        models[name] = asdict(fit(examples))
    outputs = {
        Path(china.__file__).with_name(WEIGHTS): count_weights(sources["questions"], index),
        Path(chances.__file__).with_name(chances.MODELS): models,
    }
    for path, content in outputs.items():
        path.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
