"""`train similarity`: embed a sample of the cases, and learn to embed any other like them."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from casekin.core.manifest import SIMILARITY
from casekin.core.records import Floats
from casekin.core.results import TrainingReport
from casekin.core.settings import SimilarityTraining
from casekin.graph import citations, embedding, nodes
from casekin.graph.similarity import Embedding, SimilarityModel, cited_by
from casekin.index.builder import Builder
from casekin.numerics.vocabulary import Bag, Vocabulary, units
from casekin.training.training_set import Trained, TrainingSet

_MOST_CASES = 5000
_MOST_NAMES = 40_000
# Tuned on Indian judgments: the first on finding the cases that one cites, and the second on how
# well the network agrees with Doc2Vec.
_TEXT_RIDGE, _NETWORK_RIDGE = 0.3, 1.0


def train_similarity(data: TrainingSet, training: SimilarityTraining) -> Trained:
    cases = data.sample.cases[:_MOST_CASES]
    roots = [nodes.node(nodes.CASE, case.id) for case in cases]
    words = [text.terms for text in data.sample.texts[:_MOST_CASES]]
    data.progress("Training Doc2Vec", 0, None)
    text = _rows(embedding.doc2vec(dict(zip(roots, words, strict=True))), roots)
    network, linked = citations.hier_spcnet(data.sample.knowledge), []
    for walk in (embedding.node2vec, embedding.metapath2vec):
        data.progress(f"Training {walk.__name__}", 0, None)
        linked.append(_rows(walk(network, roots), roots))
    model = SimilarityModel(
        _regress(Vocabulary.of(words, _MOST_NAMES), words, text, _TEXT_RIDGE),
        _regress(
            Vocabulary.of(cited := [*map(cited_by, cases)], _MOST_NAMES),
            cited,
            np.hstack(linked),
            _NETWORK_RIDGE,
        ),
    )

    def adopt(builder: Builder) -> None:
        builder.store.publish(SIMILARITY, model)

    report = TrainingReport(model=training.MODEL, losses=(), used=True)
    return Trained(report, data.run(training, None).checkpoint, adopt)


def _rows(vectors: embedding.Vectors, roots: Sequence[str]) -> Floats:
    """Of length one, or zero for a case that no walk has reached."""
    nothing = np.zeros_like(next(iter(vectors.values()), np.zeros(1, np.float32)))
    rows = np.array([vectors.get(root, nothing) for root in roots])
    return units(rows)


def _regress(names: Vocabulary, bags: Sequence[Bag], vectors: Floats, ridge: float) -> Embedding:
    """Ridge regression from TF-IDF to the vectors. gensim's own inference is random, and slow."""
    inputs = names.tfidf(bags)
    kernel = (inputs @ inputs.T).toarray() + ridge * np.eye(len(bags), dtype=np.float32)
    return Embedding.of(names, inputs.T @ linalg.solve(kernel, vectors, assume_a="pos"), bags)
