"""`train dense`: choose the pairs, fine-tune, and validate on the two label-free tasks."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from casekin.core.errors import InputError
from casekin.core.paths import check_replaceable, path_of, replacing, writing
from casekin.core.records import Analysed, Floats
from casekin.core.settings import DenseTraining, Encoding
from casekin.graph import edges, nodes
from casekin.graph.network import LawGraph
from casekin.index.builder import Builder
from casekin.numerics.metrics import Scores
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever.bm25 import lucene_postings
from casekin.retriever.dense import Encoder, facts_first
from casekin.retriever.finetuning import fine_tune
from casekin.retriever.mining import SAME_LAW, Pairs, mine_judged_pairs, mine_pairs
from casekin.retriever.transformer import TransformerEncoder
from casekin.training.training_set import NEW, Trained, TrainingSet, compare_models, excerpts

_POOL = 1000  # the cases among which the held-out ones are sought
_LONGEST_READ = 10_000  # characters: more than any first window
_AT_A_TIME = 32


def starting_point(training: DenseTraining, current: Encoding | None, usual: str) -> Encoding:
    """The named model, or else the library's transformer, or else its legal system's."""
    start = Encoding(training.base or usual) if training.base or not current else current
    changes = {n: getattr(training, n) for n in ("pooling", "layers", "tokens", "max_windows")}
    return replace(start, **{name: value for name, value in changes.items() if value})


def check_outputs(training: DenseTraining) -> None:
    """Before the training, not after it. An earlier result may be replaced."""
    if training.triples:
        check_replaceable(path_of(training.triples), b'"positive_id": ')
    if training.out:
        with writing(path_of(training.out)) as folder:
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()) and not TransformerEncoder.is_saved(folder):
                raise InputError(f"{folder} holds other files; give the model a new folder")


def train_dense(
    data: TrainingSet, training: DenseTraining, encoder: TransformerEncoder, current: Encoder | None
) -> Trained:
    law, cases = data.law, data.sample.cases
    graph = LawGraph.of(data.sample.knowledge, cases, edges.WHOLE, law)
    queries = [law.normalise(text) for text, _ in training.judged] or [*map(law.narrative, cases)]
    texts = [facts_first(case)[:_LONGEST_READ] for case in cases]
    pairs = _mine(data, training, queries, graph)
    if training.triples:
        with replacing(path_of(training.triples)) as file, file.open("w", encoding="utf-8") as out:
            out.writelines(_triples(pairs, queries, texts, data, training))
    run = data.run(training, [replace(encoder, max_windows=None).identity, queries, texts])
    losses = fine_tune(encoder, queries, texts, pairs, training, run)
    base = encoder.tuned_from or encoder.name
    tuned = replace(encoder, name=f"{base}, fine-tuned", tuned_from=base)
    if training.out:
        with writing(path_of(training.out)) as folder:
            tuned.save(folder)

    def validate(system: str) -> Mapping[str, Scores]:
        if system == NEW:
            return _validate(data.model_store.cached(tuned), data, graph)
        return _validate(current or data.default_models().encoder, data, graph)

    def adopt(builder: Builder) -> None:
        builder.model_store.adopt_encoder(builder.store, tuned)
        builder.index_articles()
        builder.update(reencode=True)

    report = compare_models(training, losses, validate, len(data.held_out), training.use)
    return Trained(report, run.checkpoint, adopt)


def _mine(
    data: TrainingSet, training: DenseTraining, queries: Sequence[str], graph: LawGraph
) -> Pairs:
    data.progress("Mining hard negatives", 0, None)
    law, cases = data.law, data.sample.cases
    judgments = [text.terms for text in data.sample.texts]
    words = Vocabulary.of(judgments)
    asked = words.tfidf([law.count_words(query) for query in queries])
    postings = lucene_postings(words.counts(judgments))
    placed = graph.frequencies.counts([graph.place(nodes.law_of(case, law)) for case in cases])
    if not training.judged:
        return mine_pairs(asked, postings, placed, training.negatives)
    rows = {case.id: row for row, case in enumerate(cases)}
    verdicts = [
        {rows[case]: grade >= training.relevant for case, grade in grades.items() if case in rows}
        for _, grades in training.judged
    ]
    if not any(any(own.values()) for own in verdicts):
        raise InputError(
            f"no case of the library has a grade of {training.relevant} or more for any query; "
            "check the ids, and --relevant"
        )
    return mine_judged_pairs(asked, postings, placed, verdicts, training.negatives)


def _triples(
    pairs: Pairs,
    queries: Sequence[str],
    texts: Sequence[str],
    data: TrainingSet,
    training: DenseTraining,
) -> Iterator[str]:
    """Under the column names of sentence-transformers."""
    for query in np.flatnonzero(pairs.chances).tolist():
        # A query's judged positives all count; the graph's are much alike.
        positives = np.unique(pairs.positives[query, : None if training.judged else 1])
        hard = pairs.hard_negatives[query]
        hard = hard[~pairs.false_negatives(np.array([query]), hard)[0]][: training.negatives or 1]
        for positive, negative in product(positives, hard):
            line = {"anchor": queries[query]}
            for role, row in (("positive", positive), ("negative", negative)):
                line |= {role: texts[row], f"{role}_id": data.sample.cases[row].id}
            yield json.dumps(line, ensure_ascii=False) + "\n"


def _validate(encoder: Encoder, data: TrainingSet, graph: LawGraph) -> dict[str, Scores]:
    """The dense signal alone: a held-out case's facts find its law, and an excerpt finds it."""
    law, held_out = data.law, data.held_out
    pool = [*held_out, *data.sample.cases][:_POOL]

    def encoded(texts: Sequence[str], read: Callable[[int], str], queries: bool) -> Floats:
        parts = []
        for start in range(0, len(texts), _AT_A_TIME):
            rows = range(start, min(start + _AT_A_TIME, len(texts)))
            batch = [Analysed(texts[row], law.count_words(read(row))) for row in rows]
            parts.append(encoder.encode(batch, queries=queries))
            data.progress("Validating", rows.stop, len(texts))
        return np.concatenate(parts)

    vectors = encoded([facts_first(case) for case in pool], lambda row: pool[row].text, False)
    by_facts, by_excerpt = (
        encoded(texts, texts.__getitem__, True) @ vectors.T
        for texts in ([*map(law.narrative, held_out)], excerpts(held_out))
    )
    np.fill_diagonal(by_facts, -np.inf)
    placed = graph.frequencies.counts([graph.place(nodes.law_of(case, law)) for case in pool])
    same = (placed[: len(held_out)] @ placed.T).toarray() > SAME_LAW
    nearest = np.argsort(-by_facts, axis=1)[:, : min(10, len(pool) - 1)]
    ahead = (by_excerpt >= by_excerpt.diagonal()[:, None]).sum(axis=1)
    return {
        "same-law@10": np.take_along_axis(same, nearest, 1).mean(axis=1),
        "known-item@3": (ahead <= 3).astype(float),
    }
