"""What an install may lack."""

import sys

import numpy as np
import pytest

from casekin import InputError
from casekin.backend.embedded import nearest
from casekin.numerics.bundle import Pieces
from casekin.numerics.metrics import measure
from casekin.rerank.word_vectors import word2vec


def test_a_large_library_needs_no_faiss(monkeypatch):
    vectors = np.random.default_rng(0).standard_normal((100, 8), np.float32)
    built_with_it = nearest.cluster(vectors)
    monkeypatch.setitem(sys.modules, "faiss", None)
    for clusters in (built_with_it, nearest.cluster(vectors)):
        _, rows = nearest.Nearest(Pieces(vectors), Pieces(clusters), "auto").search(
            vectors[0], np.ones(100, bool), 5
        )
        assert set(rows) == set(np.argsort(-vectors @ vectors[0])[:5])


def test_macos_leaves_an_installed_faiss_alone(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert not len(nearest.cluster([[1.0]]))


@pytest.mark.parametrize(
    ("package", "call", "advice"),
    [
        ("gensim", lambda: word2vec([]), "Python 3.13"),
        ("ir_measures", lambda: measure({}, {}, 1), "pip install ir-measures"),
    ],
)
def test_a_package_that_was_left_out_is_named(monkeypatch, package, call, advice):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=advice):
        call()
