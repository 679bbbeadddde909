import numpy as np
import pytest
import torch

from casekin import FusionTraining, RerankerTraining
from casekin.core.records import silent
from casekin.core.settings import Hardware
from casekin.law import legal_system
from casekin.neural.fitting import Run
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank.articles import Articles
from casekin.rerank.capsule import CapsuleNetwork
from casekin.rerank.groups import Group, accuracies
from casekin.rerank.matcher import group_loss
from casekin.rerank.nonlinear import NonlinearFusion
from casekin.rerank.pair_signals import bigram_jaccard, component_jaccard, tfidf_cosines
from casekin.rerank.reading import Reading
from casekin.rerank.tokens import StaticTokens
from casekin.rerank.word_cnn import position_terms
from casekin.rerank.word_vectors import WordTable, word2vec
from tests.rerank import algorithm_one

CHINA, INDIA = legal_system("china"), legal_system("india")
CPU = Hardware("cpu")
SUIT = "请求判令被告还款。事实和理由：被告将钱据为己有。经审理查明，被告借款的事实清楚。"


def read(text, law=CHINA, provisions=()):
    return Reading.of_text(text, law, provisions)


@pytest.fixture(scope="module")
def cases(demo_folder):
    from casekin import Library

    with Library.open(demo_folder) as library:
        return {read(CHINA.narrative(c)): (*c.charges, c.cause) for c in library.cases()}


@pytest.fixture(scope="module")
def vectors(cases):
    return word2vec([*cases, read(SUIT)])


@pytest.fixture(scope="module")
def articles(cases):
    texts = ["在道路上醉酒驾驶机动车", "盗窃公私财物", "借款人应当返还借款", "故意伤害他人身体"]
    return Articles.of({f"法:{n}": read(text) for n, text in enumerate(texts)}, list(cases))


@pytest.fixture(scope="module")
def triplets(cases):
    random, texts = np.random.default_rng(0), list(cases)
    drawn = ([texts[row] for row in random.permutation(len(texts))[:3]] for _ in range(2000))
    return [Group(a, [b, c], [1, 0]) for a, b, c in drawn if cases[a] == cases[b] != cases[c]]


@pytest.mark.parametrize("cross", [True, False])
def test_routing_equals_algorithm_one_written_as_loops(cross):
    position, routing, *pairs = algorithm_one.example([(7, 4), (3, 9)], 6, 4, 5, cross)
    capsules, documents = algorithm_one.batched(position, routing, *pairs)
    for row, pair in enumerate(zip(*pairs, strict=True)):
        v, D = algorithm_one.looped(position, routing, *pair)
        for side in (0, 1):
            torch.testing.assert_close(capsules[side][row], v[side])
            torch.testing.assert_close(documents[side][row], D[side])


def test_tokens_start_at_their_parts_weights_and_keep_legal_terms_whole(vectors):
    text = read(SUIT)
    tokens = StaticTokens(WordTable(vectors), 100).split(text)
    weight_at = dict(zip(tokens.starts.tolist(), tokens.weights.tolist(), strict=True))
    found = [weight_at[SUIT.index(word)] for word in ("请求", "理由", "借款")]
    assert found == pytest.approx([0.11, 0.26, 0.63])
    assert SUIT.index("的") not in weight_at
    assert [w.term for w in read("他利用职务上的便利的").telling_words()].count("的") == 1
    short = StaticTokens(WordTable(vectors), 3).split(text)
    assert short.weights.tolist() == pytest.approx([0.63] * 3)


@pytest.fixture(params=["static", "bert", "fusion"])
def model(request, cases, vectors, articles, tiny_bert):
    if request.param == "fusion":
        fusion = NonlinearFusion(WordTable(vectors), CPU)
        torch.nn.init.normal_(fusion.cnn.head.output.weight, std=0.1)
        return fusion
    tokens = tiny_bert if request.param == "bert" else vectors
    return CapsuleNetwork.new(RerankerTraining(), list(cases), tokens, articles, CPU)


def test_a_score_depends_on_neither_batch_nor_padding_nor_order(model, cases, tmp_path):
    query, *others = [*list(cases)[:12], read("醉驾"), read("？！")]
    together = model.scores([Group(query, others)])
    assert np.ptp(together) > 1e-3
    alone = [model.scores([Group(query, [other])])[0] for other in others]
    assert together == pytest.approx(alone, abs=1e-5)
    assert together == pytest.approx(model.scores([Group(o, [query]) for o in others]), abs=1e-5)
    model.save(tmp_path / "model")
    restored = type(model).restore(tmp_path / "model", CPU)
    assert restored.scores([Group(query, others)]).tolist() == together.tolist()


def test_the_query_is_encoded_once(cases, vectors):
    network = CapsuleNetwork.new(RerankerTraining(), list(cases), vectors, None, Hardware("cpu", 1))
    encoded = []
    network.head.encoder.register_forward_hook(lambda _, given, out: encoded.append(len(out)))
    query, *others = list(cases)[:31]
    network.scores([Group(query, others)])
    assert sum(encoded) == 31 and max(encoded) < 30


def test_the_paper_preset_has_the_published_sizes(cases, tiny_bert):
    network = CapsuleNetwork.new(RerankerTraining(preset="paper"), [], tiny_bert, None, CPU)
    head = network.head
    assert head.routing.transform.shape == (30, 100, 768) and head.routing.rounds == 3
    assert head.encoder.ahead.hidden_size + head.encoder.back.hidden_size == 768


@pytest.mark.parametrize(
    ("change", "idle"),
    [
        ({}, set()),
        ({"position": False}, {"position"}),
        ({"cross_text": False}, {"routing.mix"}),
        ({"law": False}, {"articles", "compare_law.weight"}),
        ({"figures": False}, {"importance", "encoder.figures.0.weight"}),
    ],
)
def test_every_part_learns_unless_it_is_ablated(cases, vectors, articles, triplets, change, idle):
    network = CapsuleNetwork.new(RerankerTraining(**change), list(cases), vectors, articles, CPU)
    group_loss(network(triplets[:4]), triplets[:4]).backward()
    for name, weights in network.head.named_parameters():
        if not name.endswith("bias"):  # some cancel in a difference, or in a softmax
            learns = weights.grad is not None and bool(weights.grad.any())
            assert learns != name.startswith(tuple(idle)), name


@pytest.mark.parametrize("kind", ["capsule", "fusion"])
def test_a_network_learns_triplets_and_swapping_flips_its_answer(
    kind, cases, vectors, triplets, tmp_path
):
    # The labels are reversed, so that no starting likeness can pass for learning.
    reversed_ = [group._replace(gains=[0, 1]) for group in triplets[:10]]
    if kind == "capsule":
        training = RerankerTraining(steps=30, step_size=8, tokens=32, figures=False)
        network = CapsuleNetwork.new(training, list(cases), vectors, None, CPU)
    else:
        training = FusionTraining(steps=10, step_size=8)
        network = NonlinearFusion(WordTable(vectors), CPU)
    losses = network.learn(reversed_, Run(training, CPU, tmp_path / "checkpoint", silent))
    assert np.mean(losses[-3:]) < np.mean(losses[:3])
    assert accuracies(network.scores(reversed_), reversed_).mean() >= 0.9
    swapped = [Group(group.query, group.others[::-1], group.gains) for group in reversed_]
    assert accuracies(network.scores(swapped), swapped).mean() <= 0.1


def test_the_loss_of_a_triplet_is_that_of_the_difference():
    a = read("甲")
    loss = group_loss(torch.tensor([2.0, 0.5, 1.0, 1.0]), [Group(a, [a, a], [0, 1])] * 2)
    assert loss.item() == pytest.approx((np.log1p(np.exp(1.5)) + np.log(2)) / 2)


def test_articles_are_chosen_by_doc2vec_or_by_citation(articles):
    text = read("借款人应当返还借款", provisions=["别的法:1", "法:3"])
    assert articles.read(text, cited=False)[1].tolist() == articles.vectors[2].tolist()
    assert articles.read(text, cited=True)[1:].tolist() == [articles.vectors[3].tolist()] * 3


def test_the_statistical_signals_by_their_equations():
    a, b, c = (
        read(t, INDIA)
        for t in ("red dogs chased cats", "red dogs chased rats", "cats chased red dogs")
    )
    assert component_jaccard(a, b) == pytest.approx(4 / 3 * 3 / 5)  # three words in the same role
    assert component_jaccard(a, c) == pytest.approx(2 / 1 * 4 / 4)  # only the verb
    assert component_jaccard(a, read("red dogs", INDIA)) == 2 / 4  # too few are shared
    assert bigram_jaccard(read("甲乙丙"), read("乙丙丁")) == 1 / 3
    words = Vocabulary.of([a.counts.keys(), b.counts.keys()])
    common, rare = words.idf_of("red"), words.idf_of("cat")
    cosine = 3 * common**2 / (3 * common**2 + rare**2)
    assert tfidf_cosines([Group(a, [b, c])], words) == pytest.approx([cosine, 1])
    assert position_terms(["cat", "sat", "dog"], ["sat", "cat"]) == [1, 1, 0]


def test_chinese_components():
    found = CHINA.components("被告人迅速盗窃了邻居的手机，跑得快")
    assert [found[word] for word in ("被告人", "迅速", "邻居", "手机")] == [
        "subject",
        "adverbial",
        "attribute",
        "object",
    ]
