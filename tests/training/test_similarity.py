import pytest

from casekin import SimilarityTraining
from tests.samples import judgment, write


def test_like_and_compare_use_it_also_for_a_case_that_came_later(library, demo, tmp_path):
    library.fine_tune(SimilarityTraining())
    [later] = library.add(write(tmp_path, "a.txt", judgment(facts="深夜入户窃得手机一部。")))
    first, *_ = hits = library.search(library.get(later.id), k=3).hits
    assert [hit.case.charges for hit in hits] == [("盗窃罪",)] * 3
    assert first.score == pytest.approx((first.signals["doc2vec"] + first.signals["network"]) / 2)
    assert library.compare(later.id, first.id).b.similarity == pytest.approx(first.score, abs=1e-5)
    # A correction of the law, and mere facts, are ranked as before.
    corrected = library.search(library.get(later.id), assume=["诈骗罪"]).hits[0]
    assert corrected.case.charges == ("诈骗罪",) and "doc2vec" not in corrected.signals
    assert "doc2vec" not in library.search("窃得手机").hits[0].signals
    assert library.drop("similarity")
    assert "doc2vec" not in library.search(library.get(later.id)).hits[0].signals


def test_a_removed_case_leaves_no_word_in_it(library, folder, tmp_path):
    [own] = library.add(write(tmp_path, "a.txt", judgment(facts="窃得鸵鸟一只。")))
    library.fine_tune(SimilarityTraining())

    def words():
        return next(folder.glob("similarity-*/values.json")).read_text("utf-8")

    assert "鸵鸟" in words()
    library.remove(own.id)
    assert "鸵鸟" not in words() and "doc2vec" in library.rank(next(library.cases())).signals
