import random

import numpy as np
import pytest

from casekin import Filters, Library
from casekin.backend.embedded.nearest import Nearest
from casekin.core.records import silent
from casekin.numerics.bundle import Bundle, DamagedError, Pieces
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
    scored, exact = [], Nearest.scores
    monkeypatch.setattr(
        Nearest, "scores", lambda s, f, rows: (scored.append(len(rows)), exact(s, f, rows))[1]
    )
    assert len(crowded.rank("醉酒驾驶，血液酒精含量180mg/100ml", k=2).ids) == 2
    assert max(scored) < 300


def segments(library):
    return library._read(lambda s: s.store.manifest.segments)


def test_an_update_writes_its_own_segment_and_scores_as_one_index(embedded_demo, tmp_path):
    with Library.open(embedded_demo) as demo, demo.copy(tmp_path / "copy") as library:
        [first], counts = segments(library), []
        for number in range(9):
            library.add(write(tmp_path, f"{number}.txt", judgment(number, f"窃得骆驼{number}头。")))
            counts.append(len(segments(library)))
            assert segments(library)[0] == first
        assert counts == [2, 2, 2, 3, 2, 3, 3, 2, 3]
        library.remove(library.rank("骆驼").ids[0], demo.ids()[0])
        assert first not in segments(library)
        before = (
            library.rank("窃得骆驼", k=60),
            library.facets(),
            library.facets(Filters(kind="civil")),
        )
        with library._writing(silent) as builder:
            builder.update(reencode=True, wait=True)
        after = library.rank("窃得骆驼", k=60)
        assert len(segments(library)) == 1 and after.ids == before[0].ids
        assert after.scores == pytest.approx(before[0].scores, abs=1e-6)
        assert before[1:] == (library.facets(), library.facets(Filters(kind="civil")))
        assert before[1]["charges"]["盗窃罪"] == len([*library.cases(Filters(charges=["盗窃罪"]))])


def test_only_the_blocks_that_are_read_are_checked(tmp_path):
    Bundle(large={"rows": Pieces(np.arange(100_000))}).save(tmp_path / "bundle")
    with (tmp_path / "bundle/rows.npy").open("rb+") as file:
        file.seek(-4096, 2)
        file.write(bytes(4096))
    rows = Bundle.load(tmp_path / "bundle").large["rows"]
    assert rows.joined(np.array([5, 50_000]), np.array([7, 50_001]), int).tolist() == [5, 6, 50_000]
    for read in (rows.whole, lambda: rows.take(np.array([99_999]))):
        with pytest.raises(DamagedError):
            read()


def test_training_can_wait(library, tmp_path):
    for number in range(20):
        write(tmp_path, f"new/{number}.txt", judgment(number, f"窃得骆驼{number}头。"))
    before = library.info()["models"]["name"]
    library.add(tmp_path / "new", train=False)
    models = library.info()["models"]
    assert (models["name"], models["is_training_due"]) == (before, True)
    assert len(library.rank("骆驼", k=60, signals=["bm25"]).ids) == 20
    library.add()
    models = library.info()["models"]
    assert (models["trained_on"]["cases"], models["is_training_due"]) == (60, False)
