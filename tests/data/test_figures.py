"""The figures that the docs give, as floors, on whole libraries of the real data."""

from collections import Counter

import pytest

from casekin import Library, Provision
from tests.samples import DRUNK_DRIVING, casekin, lines

pytestmark = pytest.mark.figures


@pytest.fixture(scope="module")
def lecard(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecard") / "library"
    result = casekin(
        "ingest",
        data / "lecard/data/candidates",
        "--statutes",
        data / "laws-zh",
        "--library",
        folder,
        "--json",
    )
    assert result.returncode == 0, result.stderr.decode()
    assert Counter(line["status"] for line in lines(result.stdout)) == {
        "added": 9088,
        "unchanged": 1630,
    }
    return folder


def test_the_default_beats_bm25_and_the_published_map(data, lecard, tmp_path):
    result = casekin(
        "eval", "lecard", data / "lecard/data", "--library", lecard, "--out", tmp_path, "--json"
    )
    rows = {row["system"]: row for row in lines(result.stdout) if row["protocol"] == "judged"}
    assert rows["default"]["metrics"]["MAP"] > 0.62 > rows["bm25"]["metrics"]["MAP"]
    assert rows["oracle: true charges assumed"]["metrics"]["MAP"] > 0.65
    assert rows["bm25"]["p_against_default"]["MAP"] < 0.01


def test_the_label_free_tasks(lecard):
    same_offence, _, known_item, _ = lines(
        casekin("eval", "selfcheck", "--library", lecard, "--json").stdout
    )
    assert same_offence["metrics"]["same-offence@10"] > 0.855
    assert same_offence["metrics"]["per-article mean"] > 0.49
    assert known_item["metrics"]["known-item@3"] > 0.98


def test_search_finds_drunk_driving_and_its_article(lecard):
    with Library.open(lecard) as library:
        result = library.search(DRUNK_DRIVING)
    assert "醉酒驾驶机动车" in result.provisions[0].text
    assert ["危险驾驶罪" in hit.case.charges for hit in result.hits] == [True] * 10


def test_provisions_of_unseen_facts(data, lecard):
    facts = data / "cail/2018/sample.jsonl"
    default, _ = lines(casekin("eval", "statutes", facts, "--library", lecard, "--json").stdout)
    assert default["metrics"]["R@-1"] > 0.83
    assert default["metrics"]["macro R@10"] > 0.74
    assert default["metrics"]["ECE"] < 0.08


def test_indian_law(data, tmp_path):
    india = data / "india"
    with Library.open(tmp_path / "library", create=True) as library:
        statutes = [india / "statutes", india / "constitution-text"]
        outcomes = library.add(india / "aila2019/Object_casedocs", statutes=statutes)
        assert Counter(outcome.status for outcome in outcomes) == {"added": 2914}
        equality = library.article(Provision("Constitution of India", "14"), None)
        assert equality.headings[-1] == "Right to Equality"
    where = ("--library", tmp_path / "library", "--out", tmp_path / "out", "--json")
    rows = lines(casekin("eval", "aila", india / "aila2019", *where).stdout)
    found = {(row["protocol"], row["system"]): row["metrics"]["MAP"] for row in rows}
    assert found["precedents", "default"] > found["precedents", "bm25"]
    assert found["statutes", "default"] > 0.45


def test_the_law_for_peoples_questions_from_statutes_alone(data, tmp_path):
    where = ("--library", tmp_path / "library")
    assert casekin("ingest", "--statutes", data / "laws-official", *where).returncode == 0
    [row] = lines(casekin("eval", "statutes", data / "questions/stard", *where, "--json").stdout)
    assert row["metrics"]["R@10"] > 0.61
    with Library.open(tmp_path / "library") as library:
        for question, article in (
            ("房东不退押金", "住房租赁条例:10"),
            ("共享单车押金不退", "电子商务法:21"),
            ("工地摔伤", "民法典:1192"),
            ("路上没有井盖摔伤", "民法典:1258"),
            ("持刀反击致死", "刑法:20"),
            ("怀孕期间公司能裁员吗", "劳动合同法:42"),
        ):
            assert str(library.statutes(question)[0].provision) == article


def test_questions_of_law_beat_bm25(data, tmp_path):
    clcr, where = data / "clcr", ("--library", tmp_path / "library")
    result = casekin("ingest", clcr / "corpus.jsonl", "--statutes", data / "laws-official", *where)
    assert result.returncode == 0
    task = (clcr / "queries.jsonl", clcr / "qrels.trec", "--out", tmp_path / "out", "--json")
    for protocol, floor in ((["--judged"], 0.72), ([], 0.39)):
        rows = lines(casekin("eval", "run", *task, *where, *protocol).stdout)
        found = {row["system"]: row["metrics"]["MAP"] for row in rows}
        assert found["default"] > floor > found["bm25"]
