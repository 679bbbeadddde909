"""G-DPR's first algorithm, a step at a time."""

from dataclasses import replace

import pytest

from casekin.core.records import Entity, Extraction, Span
from casekin.graph import edges
from casekin.graph.building import build_graph
from casekin.graph.cleaning import merge_aliases, remove_redundancy
from casekin.graph.describing import describe_paths
from casekin.graph.enriching import add_hypernyms, add_reasoned_paths, complete_links
from casekin.law import china
from tests.samples import Statutes, extracted, judgment, knowledge_of, parse

DRUNK = {
    "facts": "被告人王某醉酒驾驶轿车。",
    "grounds": "依照《刑法》第一百三十三条之一",
    "verdict": "被告人王某犯危险驾驶罪。",
}


def case(number, **parts):
    return replace(parse(judgment(number, **parts)), id=str(number))


def built(*cases):
    return build_graph([extracted(one) for one in cases], Statutes(), china)


def links(graph):
    return {(a, edge["relation"], b, edge["origin"]) for a, b, edge in graph.edges(data=True)}


def with_llm(one, words):
    found = Extraction((Entity("behaviour", words, Span(0, 1), "llm"),))
    return one, extracted(one)[1].joined(found)


def test_builds_a_graph_of_many_relations():
    assert links(built(case(1, **DRUNK))) >= {
        ("case/1", "applies", "provision/刑法:133-1", "judgment"),
        ("case/1", "concerns", "charge/危险驾驶罪", "judgment"),
        ("case/1", "states", "behaviour/醉酒驾驶", "rules"),
        ("role/被告人", "performs", "behaviour/醉酒驾驶", "rules"),
        ("provision/刑法:133-1", "states", "behaviour/醉酒驾驶", "rules"),
        (
            "provision/刑法:133-1",
            "part of",
            "chapter/刑法 第二编 分则 第二章 危害公共安全罪",
            "statute",
        ),
    }


def test_merges_spellings_and_keeps_an_absent_precedent():
    citing = case(2, facts="此前（2021）示0102刑初1号判决与（2019）示0102刑初9号判决均已生效。")
    graph = build_graph([extracted(case(1)), with_llm(citing, "醉驾")], Statutes(), china)
    merge_aliases(graph, china)
    assert "behaviour/醉驾" not in graph
    assert ("case/2", "states", "behaviour/醉酒驾驶", "llm") in links(graph)
    cited = [node for node in edges.tails(graph, "case/2", edges.CITES) if "provision" not in node]
    assert sorted(node.partition("/")[0] for node in cited) == ["case", "precedent"]
    assert "case/1" in cited


def test_removes_what_the_llm_only_repeats():
    graph = build_graph([with_llm(case(1, **DRUNK), "醉酒驾驶")], Statutes(), china)
    edges.link(graph, "case/1", edges.CITES, "case/1", edges.JUDGMENT)
    before = links(graph)
    remove_redundancy(graph)
    assert before - links(graph) == {
        ("case/1", "states", "behaviour/醉酒驾驶", "llm"),
        ("case/1", "cites", "case/1", "judgment"),
    }


def test_completes_an_appeal_that_cites_no_offence():
    graph = built(case(1, grounds="依照《刑事诉讼法》第236条"))
    before = links(graph)
    complete_links(graph, china)
    assert links(graph) - before == {
        ("charge/盗窃罪", "defined by", "provision/刑法:264", "completion"),
        ("case/1", "applies", "provision/刑法:264", "completion"),
    }


def test_adds_hypernyms():
    graph = build_graph([with_llm(case(1, facts="他殴打店主。"), "推搡")], Statutes(), china)
    add_hypernyms(graph, china, {"推搡": "殴打", "殴打": "推搡", "暴力行为": "行为"})
    assert {link for link in links(graph) if link[1] == "is a" and "behaviour" in link[0]} >= {
        ("behaviour/殴打", "is a", "behaviour/暴力行为", "taxonomy"),
        ("behaviour/推搡", "is a", "behaviour/殴打", "classifier"),
    }
    assert list(edges.tails(graph, "behaviour/殴打", edges.IS_A)) == ["behaviour/暴力行为"]


@pytest.fixture
def reasoned():
    graph = built(*(case(n, **DRUNK) for n in range(3)), *(case(n) for n in range(3, 8)))
    complete_links(graph, china)
    add_reasoned_paths(graph)
    return graph


def test_a_path_is_reasoned_where_it_beats_chance(reasoned):
    indicated = set(edges.tails(reasoned, "behaviour/醉酒驾驶", edges.INDICATES))
    assert indicated == {"charge/危险驾驶罪", "provision/刑法:133-1"}
    assert not any(edges.tails(reasoned, "role/被告人", edges.INDICATES))


def test_describes_key_paths(reasoned):
    edge = reasoned["behaviour/醉酒驾驶"]["charge/危险驾驶罪"]["indicates/reasoning"]
    describe_paths(reasoned)
    template = (
        "醉酒驾驶 points to 危险驾驶罪, which 刑法:133-1 defines, in 3 of the 3 cases with it"
    )
    assert (edge["description"], edge["described_by"]) == (template, "template")
    describe_paths(reasoned, lambda drafts: [f"So: {draft}" for draft, _ in drafts])
    assert (edge["description"], edge["described_by"]) == (f"So: {template}", "llm")


@pytest.mark.parametrize(
    ("layer", "origins"),
    [
        ("citations", {"judgment", "completion"}),
        ("hierarchy", {"judgment", "completion", "statute"}),
        ("elements", {"judgment", "completion", "statute", "rules"}),
        ("paths", {"judgment", "completion", "statute", "rules", "taxonomy"}),
    ],
)
def test_a_layer_has_no_later_layers_edges(layer, origins):
    assert {link[3] for link in links(knowledge_of([case(1)], layer=layer))} == origins
