"""`train questions` and `train cross-encoder`: learn from questions and their articles."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from casekin.core.errors import InputError
from casekin.core.manifest import CROSS_ENCODER, QUESTIONS
from casekin.core.records import Progress, Provision
from casekin.core.settings import CrossEncoderTraining, Encoding, QuestionTraining
from casekin.graph import nodes
from casekin.index.articles import article_vectors
from casekin.index.builder import Builder
from casekin.index.model_store import ModelStore
from casekin.law import LegalSystem
from casekin.numerics.metrics import Scores
from casekin.retriever.articles import ArticleDocument, full_text, latest_editions
from casekin.retriever.cross_encoder import CrossEncoder
from casekin.retriever.finetuning import fine_tune
from casekin.retriever.mining import Mask, Pairs, Rows
from casekin.retriever.transformer import TransformerEncoder
from casekin.search.searcher import Searcher
from casekin.training.training_set import NEW, Trained, compare_models, new_run

Training = QuestionTraining | CrossEncoderTraining
Search = Callable[[Callable[[Searcher], Any]], Any]  # on the library as it is by then
Key = tuple[str, str]  # an act and a number, in whichever edition

_EVERY = 5  # so many questions are trained on for one that is held out
_MINED = 30  # of the search's best articles, those that do not apply are the hard negatives
_CUTOFF = 10


@dataclass(frozen=True)
class _Examples:
    questions: Sequence[str]
    documents: Sequence[ArticleDocument]
    texts: Sequence[str]  # of the documents
    pairs: Pairs
    held_out: Sequence[tuple[str, set[Key]]]
    law: LegalSystem
    model_store: ModelStore
    progress: Progress


def prepare_questions(
    training: Training, searcher: Searcher, search: Search, progress: Progress
) -> Callable[[], Trained]:
    law = searcher.law
    documents = latest_editions(searcher.store.statutes.latest(), law)
    rows = {_key(document.provision): row for row, document in enumerate(documents)}
    asked = {
        law.normalise(text): {_key(Provision.parse(str(name))) for name in names} & rows.keys()
        for text, names in training.questions
    }
    order = sorted(filter(asked.get, asked), key=lambda q: hashlib.sha256(q.encode()).digest()[1:])
    held = order[_EVERY - 1 :: _EVERY] if training.validate else []
    questions, positives, negatives = [], [], []
    for done, question in enumerate(sorted({*order} - {*held}), start=1):
        found = _found(searcher, question, _MINED)
        if others := [rows[key] for key in found if key in rows and key not in asked[question]]:
            questions.append(question)
            positives.append(sorted(rows[key] for key in asked[question]))
            negatives.append(others)
        progress("Mining hard negatives", done, len(order) - len(held))
    if not questions:
        raise InputError(
            "no question has one of its articles among the loaded statutes, with others to tell it "
            "from; load them with `casekin ingest --statutes`"
        )
    examples = _Examples(
        questions,
        documents,
        [full_text(document, law) for document in documents],
        _pairs(positives, negatives),
        [(question, asked[question]) for question in held],
        law,
        searcher.snapshot.model_store,
        progress,
    )
    if isinstance(training, QuestionTraining):
        return partial(_train_encoder, training, examples, search)
    return partial(_train_cross_encoder, training, examples, search)


def _train_encoder(training: QuestionTraining, data: _Examples, search: Search) -> Trained:
    base, store = training.base or data.law.QUESTION_ENCODER, data.model_store
    encoding = Encoding(
        base,
        pooling=training.pooling,
        layers=training.layers,
        tokens=training.tokens,
        max_windows=1,
    )
    encoder = TransformerEncoder.load(encoding, store.hardware)
    run = new_run(training, [encoder.identity, data.texts], store, data.progress)
    losses = fine_tune(encoder, data.questions, data.texts, data.pairs, training, run)
    tuned = replace(encoder, name=f"{base}, fine-tuned", tuned_from=base)
    cached = store.cached(tuned, QUESTIONS)
    if data.held_out:  # now, and not while a search holds one state of the library
        article_vectors(data.documents, data.law, cached, data.progress)

    def use_it(searcher: Searcher) -> None:
        snapshot, law = searcher.snapshot, searcher.law
        documents = latest_editions(snapshot.store.statutes.latest(), law)
        vectors = article_vectors(documents, law, cached, data.progress)
        snapshot.question_encoder = cached
        snapshot.articles = snapshot.articles and snapshot.articles.with_vectors(vectors)

    def adopt(builder: Builder) -> None:
        builder.store.publish(QUESTIONS, tuned)
        builder.index_articles()

    validate = partial(_validate, data, search, use_it)
    report = compare_models(training, losses, validate, len(data.held_out), training.use)
    return Trained(report, run.checkpoint, adopt)


def _train_cross_encoder(
    training: CrossEncoderTraining, data: _Examples, search: Search
) -> Trained:
    base, store = training.base or data.law.CROSS_ENCODER, data.model_store
    model = CrossEncoder(base, training.layers, training.tokens, store.hardware)
    run = new_run(training, [base, data.texts], store, data.progress)
    losses = model.learn(data.questions, data.texts, data.pairs, training.negatives, run)

    def use_it(searcher: Searcher) -> None:
        searcher.snapshot.cross_encoder = model

    def adopt(builder: Builder) -> None:
        builder.store.publish(CROSS_ENCODER, model)

    validate = partial(_validate, data, search, use_it)
    report = compare_models(training, losses, validate, len(data.held_out), training.use)
    return Trained(report, run.checkpoint, adopt)


def _validate(
    data: _Examples, search: Search, use_it: Callable[[Searcher], None], system: str
) -> Mapping[str, Scores]:
    def recalls(searcher: Searcher) -> Mapping[str, Scores]:
        if system == NEW:
            use_it(searcher)
        searcher.prepare([question for question, _ in data.held_out])
        shares = []
        for question, wanted in data.held_out:
            shares.append(len(wanted & {*_found(searcher, question, _CUTOFF)}) / len(wanted))
            data.progress(f"Validating the {system} model", len(shares), len(data.held_out))
        return {f"recall@{_CUTOFF}": np.array(shares)}

    found: Mapping[str, Scores] = search(recalls)
    return found


def _found(searcher: Searcher, question: str, most: int) -> list[Key]:
    names = searcher.infer(question, most, None).of_kind(nodes.PROVISION)
    return [_key(Provision.parse(name)) for name in names]


def _pairs(positives: Sequence[list[int]], negatives: Sequence[list[int]]) -> Pairs:
    def applying(questions: Rows, articles: Rows) -> Mask:
        return np.array([np.isin(articles, positives[question]) for question in questions])

    # `draw` takes the negatives from its choice of positive on, so both tables are as wide.
    tables = (np.array([np.resize(own, _MINED) for own in rows]) for rows in (positives, negatives))
    return Pairs(next(tables), next(tables), np.full(len(positives), 1 / len(positives)), applying)


def _key(provision: Provision) -> Key:
    return provision.act, provision.article
