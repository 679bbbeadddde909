import networkx
import pytest

from casekin.graph import drawing, exploring
from tests.samples import judgment, lines, write


def test_stats_count_what_is_exported(run, tmp_path):
    [stats] = lines(run("graph", "stats", "--json")[1])
    assert run("graph", "export", "图.graphml")[0] == 0
    graph = networkx.read_graphml(tmp_path / "图.graphml", force_multigraph=True)
    assert stats["nodes"]["case"] == 40
    assert sum(stats["nodes"].values()) == len(graph)
    assert sum(edge["count"] for edge in stats["edges"]) == graph.number_of_edges()
    assert all(origin for *_, origin in graph.edges(data="origin"))


def test_neighbours_and_paths_take_names_as_lawyers_write_them(run):
    around = lines(run("graph", "neighbours", "刑法第一百三十三条之一", "--json")[1])
    assert ("charge/危险驾驶罪", "defined by") in {(e["head"], e["relation"]) for e in around}
    way = lines(run("graph", "path", "刑法:114", "刑法:133-1", "--json")[1])
    assert [edge["relation"] for edge in way] == ["part of", "part of"]
    status, _, error = run("graph", "neighbours", "骆驼")
    assert (status, "has no node '骆驼'" in error) == (1, True)


def test_the_neighbour_that_is_no_hub_is_drawn_first():
    graph = networkx.MultiDiGraph()
    graph.add_edges_from([("hub", "a"), ("hub", "b"), ("leaf", "a")], relation="cites", count=1)
    assert [edge.head for edge in exploring.sample(graph, "a", 1)] == ["leaf"]


def test_draws_chinese_as_text(run, tmp_path):
    for name in ("盗窃罪", "危险驾驶罪"):
        assert run("graph", "draw", name, "--out", "a.svg")[0] == 0
    assert "危险驾驶罪" in (tmp_path / "a.svg").read_text("utf-8")
    assert run("graph", "draw", "危险驾驶罪", "--out", "a.gif")[0] == 2


def test_without_a_chinese_font_a_picture_is_refused(run, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert "no font here has Chinese" in run("graph", "draw", "危险驾驶罪")[2]


@pytest.mark.data
def test_the_font_that_is_found_has_the_characters():
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont(drawing.fonts_for("驾驶", required=True)[1]))
    assert font.get_char_index(ord("驾"))


def test_neighbours_are_kept_until_the_library_changes(run, library, folder, tmp_path):
    def thefts():
        _, out, err = run("graph", "neighbours", "盗窃罪", "--json", "--library", folder)
        return sum(edge["relation"] == "concerns" for edge in lines(out)), "Building" in err

    thefts()
    assert thefts() == (4, False)
    [added] = library.add(write(tmp_path, "a.txt", judgment(9, "窃得骆驼一头。")))
    assert [thefts(), thefts()] == [(5, True), (5, False)]
    library.remove(added.id)
    assert not (folder / "graph-cache.sqlite").exists()
    library.train()
    assert thefts() == (4, False)
