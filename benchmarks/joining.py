"""Fit the weights that join an article's words with the models of charges and causes.

python -m benchmarks.joining $CASEKIN_DATA

On the choosing halves. Each question is searched with weights that were counted without it.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, special

from casekin.core.records import Analysed
from casekin.eval.questions import Question, read_questions
from casekin.eval.subjects import read_labelled_facts
from casekin.graph import nodes
from casekin.graph.joining import infer_law
from casekin.law import china
from casekin.law.china.usage import usage_with
from casekin.retriever.article_chances import article_chances
from casekin.retriever.articles import article_query
from casekin.retriever.provisions import log_odds
from scripts.article_index import ArticleIndex
from scripts.article_weights import FOLDS, count_weights, fold_of, read_index

_DEPTH, _FACTS = 30, 300


def rows_of(questions: Iterable[Question], index: ArticleIndex) -> Iterator[list[float]]:
    """For each candidate: its chance by words and by the models, and whether it applies."""
    for question in questions:
        text = china.normalise(question.text)
        documents, fields = index.candidates(query := article_query(text, index.law))
        chances = article_chances(query, documents, fields, index.law)
        by_words = {documents[i].provision: chances[i] for i in np.argsort(-chances)[:_DEPTH]}
        inferred = infer_law(
            Analysed(text, china.count_words(text)), _DEPTH, None, china, None
        ).chances
        by_models = {
            nodes.provision_of(n): inferred[n] for n in nodes.of_kind(inferred, nodes.PROVISION)
        }
        wanted = {(own.act, own.article) for own in question.provisions}
        for own in by_words | by_models:
            yield [by_words.get(own, 0), by_models.get(own, 0), (own.act, own.article) in wanted]


def fit(rows: Iterable[list[float]]) -> list[float]:
    table = np.array([*rows], float)
    inputs, applies = np.c_[np.ones(len(table)), log_odds(table[:, :2])], table[:, 2]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        return (np.logaddexp(0, logits) - applies * logits).sum(), inputs.T @ (
            special.expit(logits) - applies
        )

    return optimize.minimize(loss, np.zeros(3), jac=True).x.round(2).tolist()


def main(data: Path) -> None:
    index, rows = read_index(data / "laws-official"), []
    questions = read_questions(data / "questions/stard", china, "choose")
    for fold in range(FOLDS):
        weights = count_weights([q for q in questions if fold_of(q) != fold], index)
        own = index.with_usage(usage_with(weights))
        rows += rows_of((q for q in questions if fold_of(q) == fold), own)
    print("FOR_QUESTIONS", fit(rows))
    facts = [
        Question(own.text, tuple(new for old in own.provisions for new in china.standing_for(old)))
        for own in read_labelled_facts(data / "questions/civil-cases.jsonl", "choose", china)
        if own.provisions
    ]
    print("FOR_FACTS", fit(rows_of(facts[:_FACTS], own)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
