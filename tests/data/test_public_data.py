"""Reading, ranking and scoring the real data."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from casekin import Library
from casekin.core.records import silent
from casekin.eval.lecard import LeCaRD, evaluate_lecard, score_protocols
from casekin.eval.trec import read_run
from tests.samples import parse

pytestmark = pytest.mark.data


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


def test_the_default_beats_bm25_on_every_fourth_query(data, tmp_path):
    whole = LeCaRD.load(data / "lecard")
    queries = [
        replace(query, within=tuple(sorted(whole.qrels[query.id].keys() & set(query.within))))
        for query in whole.queries[::4]
    ]
    files = {case: whole.files[case] for query in queries for case in query.within}
    qrels = {query.id: whole.qrels[query.id] for query in queries}
    part = replace(whole, queries=queries, qrels=qrels, files=files, charges={})
    with Library.open(tmp_path / "library", create=True) as library:
        library.add(*files.values(), statutes=data / "laws-zh")
        rows = evaluate_lecard(library, part, {}, hold_out=False, progress=silent)
    found = {row.system: row.metrics["MAP"] for row in rows if row.protocol == "judged"}
    assert found["default"] > found["bm25"] + 0.05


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
