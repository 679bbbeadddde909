import numpy as np
import pytest
from scipy import sparse

from casekin.backend.embedded.postings import Postings
from casekin.numerics.bundle import Bundle


def test_counts_beyond_a_byte_are_scored_and_merged_exactly(tmp_path):
    counts = np.array([[254, 0, 70_000, 1], [255, 0, 3, 0], [0, 0, 256, 999]], np.float32)
    Postings.store(sparse.csr_array(counts), bundle := Bundle(), "words")
    bundle.save(tmp_path / "segment")
    postings = Postings.restore(Bundle.load(tmp_path / "segment"), "words")
    assert postings.weights.whole().itemsize == 1
    assert (postings.matrix(4).toarray() == counts).all()
    terms, weights = np.array([3, 1, 0, 2]), np.array([1, 2, 3, 4], np.float32)
    halves = np.array([10, 200, 3000], np.float32)
    expected = (counts / (counts + halves[:, None]))[:, terms] @ weights
    assert postings.scores(postings.spans(terms), weights, halves) == pytest.approx(expected)
