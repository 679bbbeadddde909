import bm25s
import numpy as np
import pytest
import torch
from scipy import sparse

from casekin.core.records import Analysed
from casekin.law import china
from casekin.neural.bags import BagProjection
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever.bm25 import K1, B
from casekin.retriever.dense import StaticEncoder
from casekin.retriever.mining import mine_pairs
from casekin.retriever.training import info_nce
from tests.samples import DRUNK_DRIVING, judgment, write


def tokens(text):
    return [word for word, count in china.count_words(text).items() for _ in range(count)]


def test_bm25_equals_the_reference_after_updates(library, tmp_path):
    library.add(write(tmp_path, "a.txt", judgment(facts="酒后窃得骆驼。")))
    library.remove(library.ids()[0])
    cases = list(library.cases())
    reference = bm25s.BM25(method="lucene", k1=K1, b=B)
    reference.index([tokens(case.text) for case in cases], show_progress=False)
    query = china.normalise(DRUNK_DRIVING + "，赔偿骆驼")
    ranking = library.rank(query, within=library.ids())
    ours = dict(zip(ranking.ids, ranking.signals["bm25"], strict=True))
    assert [ours[case.id] for case in cases] == pytest.approx(
        reference.get_scores(tokens(query)), rel=1e-5
    )


def test_the_numpy_encoder_equals_the_torch_model(demo):
    texts = [Analysed(case.text, china.count_words(case.text)) for case in demo.cases()]
    words = Vocabulary.of([text.terms for text in texts])
    model = BagProjection(
        np.random.default_rng(0).standard_normal((len(words.names), 16), np.float32)
    )
    trained = torch.nn.functional.normalize(model(words.tfidf([text.terms for text in texts])))
    assert StaticEncoder(words, model.export()).encode(texts) == pytest.approx(
        trained.detach().numpy(), abs=1e-3
    )


def test_the_end_of_a_long_judgment_counts(library, tmp_path):
    padding = "被告人又窃得铜线一捆。" * 5000
    files = [
        write(tmp_path, f"{n}.txt", judgment(n, padding + end))
        for n, end in enumerate(["", DRUNK_DRIVING])
    ]
    plain, ending = (outcome.id for outcome in library.add(*files))
    assert library.rank(DRUNK_DRIVING, within=[plain, ending], signals=["dense"]).ids[0] == ending
    assert "追尾" in library.search(DRUNK_DRIVING, within=[ending]).hits[0].passage.text


def test_pairs_follow_the_law_and_negatives_the_words():
    # Cases 0 to 19 share a law. Of the others, 20 to 29 share the first case's word.
    law = sparse.csr_array(np.eye(2, dtype=np.float32)[[0] * 20 + [1] * 20])
    words = sparse.csr_array(np.eye(2, dtype=np.float32)[[0] + [1] * 19 + [0] * 10 + [1] * 10])
    pairs = mine_pairs(words, words.T.tocsr(), law)
    assert set(pairs.positives[0]) <= set(range(1, 20))
    assert set(pairs.hard_negatives[0]) == set(range(20, 30))
    assert pairs.false_negatives(np.array([0]), np.array([0, 5, 25])).tolist() == [
        [True, True, False]
    ]


def test_info_nce_ignores_false_negatives():
    query, cases = torch.tensor([[1.0, 0.0]]), torch.tensor([[1.0, 0.0], [1.0, 0.0]])
    assert info_nce(query, cases, torch.tensor([[True, False]]), 0.1).item() == pytest.approx(
        np.log(2)
    )
    assert info_nce(query, cases, torch.tensor([[True, True]]), 0.1).item() == 0


def test_the_tables_gradient_is_that_of_a_dense_product():
    random = np.random.default_rng(0)
    rows = sparse.random_array((5, 9), density=0.3, format="csr", dtype=np.float32, rng=random)
    model = BagProjection(random.standard_normal((9, 4), np.float32))
    dense = model.table.detach().clone().requires_grad_()
    model(rows).square().sum().backward()
    (torch.from_numpy(rows.toarray()) @ dense).square().sum().backward()
    assert model.table.grad.numpy() == pytest.approx(dense.grad.numpy(), abs=1e-5)
