import json

import numpy as np
import pytest

from casekin import InputError, Library
from casekin.graph.trees import ancestors, branches, spanning_tree
from casekin.ingest.taxonomies import read_glosses, read_trees
from tests.samples import lines, write


def test_the_best_tree_breaks_a_cycle_of_first_choices():
    terms = ["act", "theft", "larceny"]
    scores = np.array([[0, -9, -9], [3, 0, 5], [1, 6, 0]], np.float32)
    assert spanning_tree(terms, terms, scores, {}) == {"theft": "act", "larceny": "theft"}


def test_known_hypernyms_hold_against_any_score():
    scores = np.array([[0, 99, -5]], np.float32)
    above, known = ["violence", "assault", "conduct"], {"assault": "violence"}
    assert spanning_tree(["violence"], above, scores, known) == {"violence": "conduct"}


def test_a_large_tree_falls_into_branches():
    forest = {f"{top}{n}": top for top in "ab" for n in range(30)} | dict.fromkeys("abc", "root")
    assert [set(tree.values()) for tree in branches(forest)] == [{"a"}, {"b"}]


def test_reads_bracketed_trees(tmp_path):
    file = write(tmp_path, "a.ptb", "\ufeff(wrong (petty_$_theft pilfering) fraud fraud)\r\n\r\n")
    expected = {"petty theft": "wrong", "pilfering": "petty theft", "fraud": "wrong"}
    assert read_trees(file) == [expected]


@pytest.mark.parametrize("text", ["(a b", "a b", "(a b))", "(a b) (c d)", "()", "((a b))", ""])
def test_a_bad_tree_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"a\.ptb"):
        read_trees(write(tmp_path, "a.ptb", text))


@pytest.mark.parametrize("text", ["[]", "{}", '{"a": 1}', "{"])
def test_bad_glosses_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="its meaning"):
        read_glosses(write(tmp_path, "a.json", text))


@pytest.mark.slow
def test_the_tree_of_behaviours_enters_the_graph_only_when_asked(run, folder, tiny_bert):
    command = ("train", "hypernyms", "--base", tiny_bert, "--steps", 3, "--library", folder)
    [shown] = lines(run(*command, "--json")[1])
    assert "classifier" not in run("graph", "stats", "--library", folder)[1]
    [report] = lines(run(*command, "--use", "--json")[1])
    assert (shown["used"], report["used"], shown["tree"]) == (False, True, report["tree"])
    assert "classifier" in run("graph", "stats", "--library", folder)[1]
    with Library.open(folder) as library:
        edges = [e for e in library.graph().edges(data=True) if e[2]["relation"] == "is a"]
    placed = {a.partition("/")[2]: b.partition("/")[2] for a, b, _ in edges if "behaviour/" in a}
    assert placed["殴打"] == "暴力行为"
    assert {[*ancestors(placed | report["tree"], term)][-1] for term in placed} == {"行为"}
    learnt = [edge for *_, edge in edges if edge["origin"] == "classifier"]
    assert 0 < len(learnt) == sum(above != "行为" for above in report["tree"].values())
    assert run("train", "hypernyms", "--drop", "--library", folder)[0] == 0
    assert "classifier" not in run("graph", "stats", "--library", folder)[1]


@pytest.mark.slow
def test_glosses_help_where_the_terms_say_nothing(run, tiny_bert, tmp_path):
    """Each hypernym's gloss is `a`, and any other's is `z`."""
    names = ["".join(letters) for letters in np.random.default_rng(0).choice([*"bcdfgh"], (200, 6))]
    trees = [names[start : start + 4] for start in range(0, 200, 4)]
    for split, part in (("train", trees[:40]), ("test", trees[40:])):
        write(tmp_path, f"t/{split}.ptb", "\n".join(f"({' '.join(tree)})" for tree in part))
    glosses = {term: "z" if place else "a a" for tree in trees for place, term in enumerate(tree)}
    write(tmp_path, "t/definitions.json", json.dumps({"1": glosses}))
    status, out, error = run(
        *("eval", "hypernyms", "t", "--base", tiny_bert, "--steps", 80, "--json"),
        *("--learning-rate", 0.002),
    )
    assert status == 0, error
    f1 = {row["system"]: row["metrics"]["edge F1"] for row in lines(out)}
    assert f1["flat, under the true root"] == 1
    assert f1["with glosses"] > 0.9 > 0.6 > f1["without glosses"]
