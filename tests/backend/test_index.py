import random

import pytest

from casekin import Filters
from casekin.backend.embedded.arrays import ArrayScorer
from tests.ingest.files import as_csv
from tests.samples import judgment, write


def test_the_top_k_is_exact_in_a_library_deeper_than_the_search(empty, demo, tmp_path, no_passages):
    sentences = [s for case in demo.cases() for s in case.section("facts").split("。") if s.strip()]
    seeded = random.Random(0)
    texts = ["。".join(seeded.sample(sentences, 4)) for _ in range(600)]
    empty.add(write(tmp_path, "a.csv", as_csv([["text"], *([text] for text in texts)])))
    for query in seeded.sample(sentences, 20):
        for filters in (Filters(), Filters(without_phrases=["原告"])):
            found = empty.rank(query, k=60, filters=filters)
            every = empty.rank(query, k=60, filters=filters, within=empty.ids())
            assert (found.ids, found.scores.tolist()) == (every.ids, every.scores.tolist())


@pytest.fixture
def crowded(empty, demo, tmp_path):
    """300 rows hold one text, each under an id of its own."""
    rows = [[case.id, case.text] for case in demo.cases()]
    rows += [[f"copy{n:03}", judgment()] for n in range(300)]
    empty.add(write(tmp_path, "a.csv", as_csv([["id", "text"], *rows])))
    return empty


def test_copies_of_a_text_crowd_no_other_case_out(crowded):
    every = crowded.rank(judgment(), k=400, within=crowded.ids()).ids
    distinct = [case_id for case_id in every if not case_id.startswith("copy")]
    assert every[0] == "copy000"
    assert crowded.rank(judgment(), k=5).ids == ["copy000", *distinct[:4]]


def test_copies_far_from_the_query_are_not_scored(crowded, monkeypatch, no_passages):
    scored, exact = [], ArrayScorer._dense
    monkeypatch.setattr(
        ArrayScorer, "_dense", lambda s, f, rows: (scored.append(len(rows)), exact(s, f, rows))[1]
    )
    assert len(crowded.rank("醉酒驾驶，血液酒精含量180mg/100ml", k=2).ids) == 2
    assert max(scored) < 300
