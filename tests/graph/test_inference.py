import numpy as np
import torch

from casekin.graph.training import train_law_model
from casekin.records import Analysed, silent


def train(cases, descriptions=()):
    told = [([facts], law) for facts, law in cases]
    return train_law_model(told, dict(descriptions), 0, torch.device("cpu"), silent)


def test_an_article_that_no_case_cites_is_inferred_from_its_text():
    cases = [({"窃得": 1, "被告人": 1}, ["provision/刑法:264"])] * 30
    model = train(cases, {"provision/刑法:114": {"放火": 1, "焚烧": 1}})
    inferred = model.infer(Analysed("", {"被告人": 1, "放火": 1}), 1)
    assert list(inferred) == ["provision/刑法:114"]


def test_a_score_is_the_chance_that_a_provision_applies():
    """Three provisions always apply together, so none has more than a third of the softmax."""
    always = [f"provision/刑法:{number}" for number in (347, 356, 357)]
    random = np.random.default_rng(0)

    def facts(topic):
        return {f"{topic}{word}": 1 for word in random.choice(300, 20)}

    cases = [(facts("毒品"), always) for _ in range(1000)]
    cases += [(facts("窃得"), ["provision/刑法:264"]) for _ in range(1000)]
    model = train(cases)
    unseen = [model.infer(Analysed("", facts("毒品")), 5) for _ in range(50)]
    inferred = {node: np.mean([one[node] for one in unseen]) for node in unseen[0]}
    assert min(inferred[node] for node in always) > 0.75
    assert inferred["provision/刑法:264"] < 0.1
