"""The figures that the docs give, as floors, on the real data."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from casekin import Library, Provision
from casekin.eval.lecard import LeCaRD, score_protocols
from casekin.eval.trec import read_run
from tests.samples import DRUNK_DRIVING, casekin, lines, parse

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def data():
    return Path(os.environ["CASEKIN_DATA"])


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


@pytest.mark.parametrize(
    ("run", "row"),
    [
        (
            "data/prediction/lm_top100.json",
            [48.79, 42.80, 40.47, 36.87, 72.60, 74.81, 79.64, 87.75],
        ),
        ("runs/sailer.trec", [60.25, 48.22, 44.95, 40.19, 84.32, 85.62, 89.66, 94.20]),
    ],
)
def test_the_evaluator_reproduces_known_rows(data, run, row):
    [judged], _ = score_protocols(
        {"run": read_run(data / "lecard" / run)}, LeCaRD.load(data / "lecard")
    )
    assert [round(100 * value, 2) for value in judged.metrics.values()] == row


def test_the_default_beats_bm25_and_the_published_map(data, lecard, tmp_path):
    result = casekin(
        "eval", "lecard", data / "lecard/data", "--library", lecard, "--out", tmp_path, "--json"
    )
    rows = {row["system"]: row for row in lines(result.stdout) if row["protocol"] == "judged"}
    assert rows["default"]["metrics"]["MAP"] > 0.6025 > rows["bm25"]["metrics"]["MAP"]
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


def test_charges_come_from_the_full_text_alone(data):
    files = sorted(LeCaRD.load(data / "lecard").files.values())[::5]
    cases = [parse(json.loads(file.read_bytes())["qw"]) for file in files]
    charged = [bool(case.charges) for case in cases if case.kind == "criminal"]
    assert len(charged) > 0.99 * len(cases)
    assert sum(charged) > 0.99 * len(charged)


def test_users_files_are_all_read(data, tmp_path):
    with Library.open(tmp_path / "library", create=True) as library:
        outcomes = library.add(data / "user-files")
        assert Counter(outcome.error for outcome in outcomes) == {
            None: 2035,
            "its text is empty": 6,
        }
        cases = list(library.cases())
        assert library.statutes("在超市买到过期食品，要求十倍赔偿")[0].provision.article == "148"
    for has in (
        lambda c: c.court,
        lambda c: c.date,
        lambda c: c.cause or c.charges,
        lambda c: c.provisions,
    ):
        assert sum(bool(has(case)) for case in cases) > 0.97 * len(cases)
    digests = [case for case in cases if case.authority == "reference"]
    assert [bool(case.section("holding")) and "案例库" not in case.text for case in digests] == [
        True,
        True,
    ]


def test_provisions_of_unseen_facts(data, lecard):
    facts = data / "cail/2018/sample.jsonl"
    default, _ = lines(casekin("eval", "statutes", facts, "--library", lecard, "--json").stdout)
    assert default["metrics"]["R@-1"] > 0.81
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
