import numpy as np
import pytest

from casekin.backend.embedded import nearest
from casekin.numerics.bundle import Pieces
from tests.samples import DRUNK_DRIVING


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    points = np.repeat(random.normal(size=(40, 32)), 150, 0) + 0.5 * random.normal(size=(6000, 32))
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def test_the_approximate_index_finds_nearly_all(vectors):
    index = nearest.Nearest(Pieces(vectors), Pieces(nearest.cluster(vectors)), "cpu")
    allowed = np.arange(len(vectors)) != 7
    for query in vectors[7::500]:
        found = set(index.search(query, allowed, 100)[1])
        assert len(found & set(np.argsort(-(vectors @ query))[:100])) >= 96
        assert 7 not in found
    assert "_approximate" in vars(index)


def test_a_filter_is_applied_exactly(vectors):
    index = nearest.Nearest(Pieces(vectors), Pieces(nearest.cluster(vectors)), "cpu")
    allowed = np.arange(len(vectors)) >= 5800
    bound, rows = index.search(vectors[0], allowed, 100)
    scores = np.where(allowed, vectors @ vectors[0], -9)
    assert set(rows) == set(np.argsort(-scores)[:100])
    assert bound == pytest.approx(scores[rows].min(), abs=1e-6)


def test_a_large_library_searches_its_clusters(library, monkeypatch, no_passages):
    exact = library.rank(DRUNK_DRIVING, k=2)
    monkeypatch.setattr(nearest, "APPROXIMATE_FROM", 40)
    monkeypatch.setattr("casekin.backend.embedded.scoring._LEAST_DEPTH", 2)
    monkeypatch.setattr("casekin.backend.embedded.scoring._FEW", 0)
    library.train()
    assert library.rank(DRUNK_DRIVING, k=2).ids == exact.ids
    [segment] = library._folder._segments._kept.all
    assert "_approximate" in vars(segment.dense["vector"])
