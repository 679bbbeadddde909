import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from casekin import Filters, InputError, Library
from casekin.core import limits
from tests.ingest.files import as_csv, as_docx, as_html
from tests.samples import CRIMINAL_LAW, judgment, lines, write

COPPER, ORCHID, PIANO = (
    judgment(facts=f"被告人王某窃得{thing}。") for thing in ("铜线", "兰花", "钢琴")
)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_the_same_judgment_from_two_files_is_one_case(library, tmp_path):
    files = [
        write(tmp_path, "a.txt", COPPER),
        write(tmp_path, "b.doc", as_html("王某盗窃案\n" + COPPER)),
    ]
    first, second = library.add(*files)
    assert (first.status, second.status, second.id) == ("added", "unchanged", first.id)
    assert library.get(first.id).sources == tuple(map(str, files))
    assert library.original(first.id) == COPPER
    assert statuses(library.add(*reversed(files))) == ["unchanged", "unchanged"]


def test_a_shared_number_or_file_name_does_not_make_one_case(library, tmp_path):
    write(tmp_path, "in/a/判决.txt", COPPER)
    write(tmp_path, "in/b/判决.txt", ORCHID)
    assert statuses(library.add(tmp_path / "in")) == ["added", "added"]
    assert statuses(library.add(write(tmp_path, "in/a/判决.txt", judgment(number=2)))) == ["added"]
    assert len(library) == 43


@pytest.mark.parametrize("revised", [ORCHID, COPPER + "\n附：兰花清单"])
def test_a_corrected_file_replaces_its_case(library, tmp_path, revised):
    [added] = library.add(write(tmp_path, "a.txt", COPPER))
    [replaced] = library.add(write(tmp_path, "a.txt", revised))
    assert (replaced.status, replaced.id, len(library)) == ("replaced", added.id, 41)
    assert library.search("兰花").hits[0].id == added.id


def test_an_old_copy_of_a_corrected_case_does_not_undo_the_correction(library, tmp_path):
    [first] = library.add(write(tmp_path, "a.txt", COPPER))
    library.add(write(tmp_path, "a.txt", ORCHID))
    [old] = library.add(write(tmp_path, "b.txt", COPPER))
    assert (old.status, old.id != first.id) == ("added", True)
    assert "兰花" in library.get(first.id).text


def test_a_twin_is_noted_and_then_replaces_on_request(library, tmp_path):
    old, new = write(tmp_path, "in/a.txt", COPPER), write(tmp_path, "in/b.txt", ORCHID)
    first, twin = library.add(old, new)
    assert (first.note, twin.status, f"twin of {first.id}" in twin.note) == (None, "added", True)
    both = library.add(tmp_path / "in", replace=True)
    assert [(o.status, "is unclear" in o.note) for o in both] == [("unchanged", True)] * 2
    [replaced] = library.add(new, replace=True)
    assert (replaced.status, replaced.id, len(library)) == ("replaced", first.id, 41)
    assert library.get(first.id).sources == (str(new),)
    assert library.search("兰花").hits[0].id == first.id


def test_a_replaced_text_comes_back_only_on_request(library, tmp_path):
    old, new = write(tmp_path, "in/a.txt", COPPER), write(tmp_path, "in/b.txt", ORCHID)
    [first] = library.add(old)
    assert statuses(library.add(new, replace=True)) == ["replaced"]
    assert statuses(library.add(write(tmp_path, "in/b.txt", PIANO))) == ["replaced"]
    write(tmp_path, "in/c.docx", as_docx(COPPER))
    for replace in (False, True):
        outcomes = library.add(tmp_path / "in", replace=replace)
        assert {(o.id, o.status) for o in outcomes} == {(first.id, "unchanged")}
        assert sum(f"was replaced by {new}" in (o.note or "") for o in outcomes) == 2
    assert "钢琴" in library.get(first.id).text
    assert statuses(library.add(old, replace=True)) == ["replaced"]
    assert ("铜线" in library.get(first.id).text, len(library)) == (True, 41)


def test_replace_leaves_what_is_no_twin(run, folder, tmp_path):
    def ingest(name, text):
        write(tmp_path, name, text)
        [line] = lines(run("ingest", name, "--replace", "--library", folder, "--json")[1])
        return line["status"]

    assert ingest("a.txt", COPPER) == "added"
    assert ingest("ruling.txt", ORCHID.replace("判决书", "裁定书")) == "added"
    assert ingest("court.txt", ORCHID.replace("东岭区人民法院", "西岭区人民法院")) == "added"
    assert ingest("b.txt", ORCHID) == "replaced"
    assert ingest("own.jsonl", json.dumps({"id": "own", "text": PIANO})) == "added"
    assert ingest("two.txt", judgment()) == "added"  # it has two twins


def test_rows_that_share_a_number_stay_apart_through_a_correction(library, tmp_path):
    copper, orchid = library.add(write(tmp_path, "a.csv", as_csv([["全文"], [COPPER], [ORCHID]])))
    outcomes = library.add(write(tmp_path, "a.csv", as_csv([["全文"], [PIANO], [COPPER]])))
    assert {(o.id, o.status) for o in outcomes} == {
        (copper.id, "unchanged"),
        (orchid.id, "replaced"),
    }


def test_a_text_without_a_number_never_replaces(library, tmp_path):
    library.add(write(tmp_path, "a.txt", "甲窃得铜线"))
    assert statuses(library.add(write(tmp_path, "a.txt", "乙窃得兰花"))) == ["added"]


def test_own_ids_are_never_merged_and_fold_in_hits(library, tmp_path):
    library.add(write(tmp_path, "a.csv", as_csv([["id", "text"], ["9", ORCHID], ["10", ORCHID]])))
    found = [hit.id for hit in library.search("兰花").hits]
    assert (found[0], "9" in found) == ("10", False)
    assert [hit.id for hit in library.search("兰花", within=["9", "10"]).hits] == ["10", "9"]


def test_an_id_that_is_taken_costs_neither_case(library, tmp_path):
    library.add(write(tmp_path, "a.jsonl", json.dumps({"id": 1, "text": COPPER})))
    other = write(tmp_path, "b.jsonl", json.dumps({"id": 1, "text": ORCHID}))
    [outcome] = library.add(other)
    assert (outcome.status, "belongs to another judgment" in outcome.note) == ("added", True)
    assert "铜线" in library.get("1").text
    assert statuses(library.add(other)) == ["unchanged"]


def test_good_files_go_in_beside_refused_ones(library, tmp_path):
    write(tmp_path, "in/blank.txt", " \n")
    write(tmp_path, "in/good.txt", COPPER)
    write(tmp_path, "in/long.txt", "甲" * (limits.TEXT_CHARACTERS + 1))
    blank, good, long, absent = library.add(tmp_path / "in", tmp_path / "absent.txt")
    assert good.status == "added"
    assert "empty" in blank.error
    assert "over the limit" in long.error
    assert "No such file" in absent.error


def test_a_few_new_cases_reuse_the_models_and_many_retrain_them(library, tmp_path):
    before = library.info()["models"]
    [added] = library.add(write(tmp_path, "a.txt", PIANO))
    assert library.info()["models"] == before | {"cases_since_training": 1}
    assert library.search("钢琴").hits[0].id == added.id
    library.add(*(write(tmp_path, f"{n}.txt", judgment(number=n)) for n in range(15)))
    assert library.info()["models"]["trained_on"]["cases"] == 56


def test_statutes_come_as_word_files_and_may_come_later(empty, tmp_path):
    [added] = empty.add(write(tmp_path, "a.txt", COPPER))
    assert empty.statutes("窃得铜线")[0].text is None
    assert (
        empty.add(statutes=write(tmp_path, "法.docx", as_docx(CRIMINAL_LAW.replace("#", "")))) == []
    )
    assert empty.statutes("窃得铜线")[0].text == "（示例条文）盗窃财物的，处刑。"
    assert "no numbered articles" in empty.add(statutes=tmp_path / "a.txt")[0].error
    assert empty.ids() == [added.id]


def test_removing_is_all_or_nothing(library):
    hit = library.search("酒后驾车").hits[0]
    with pytest.raises(InputError, match="no case with the id 'absent'"):
        library.remove(hit.id, "absent")
    assert len(library) == 40
    library.remove(hit.id)
    assert hit.id not in library.rank(hit.case.case_number, k=50).ids


THINGS = ["铜线", "兰花", "钢琴", "骆驼", "翡翠"]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from([*THINGS, None])), min_size=3, max_size=7)
)
def test_any_sequence_of_changes_leaves_what_the_files_hold(
    embedded_demo, place, tmp_path_factory, steps
):
    root = tmp_path_factory.mktemp("sequence")
    expected = {}
    with Library.open(place(shutil.copytree(embedded_demo, root / "library"))) as library:
        for number, thing in steps:
            if thing:
                [outcome] = library.add(
                    write(root, f"{number}.txt", judgment(number, f"窃得{thing}。"))
                )
                expected[number] = (outcome.id, thing)
            elif number in expected:
                library.remove(expected.pop(number)[0])
            assert len(library) == 40 + len(expected)
        for thing in THINGS:
            holders = {case_id for case_id, held in expected.values() if held == thing}
            assert set(library.rank(thing, signals=["bm25"]).ids) == holders
            assert set(library.rank("窃得", filters=Filters(phrases=[thing])).ids) == holders


def test_a_file_of_several_judgments_gives_each(library, tmp_path):
    [first] = library.add(write(tmp_path, "a.txt", COPPER))
    both = write(tmp_path, "b.txt", f"{COPPER}\n\n王某盗窃兰花案\n{judgment(2, '窃得兰花。')}")
    known, new = library.add(both)
    assert (known.id, known.status, new.status) == (first.id, "unchanged", "added")
    assert library.get(new.id).title == "王某盗窃兰花案"
    assert statuses(library.add(both)) == ["unchanged", "unchanged"]


def test_a_ruling_does_not_replace_the_judgment_with_its_number(library, tmp_path):
    library.add(write(tmp_path, "a.txt", COPPER))
    assert statuses(library.add(write(tmp_path, "a.txt", ORCHID.replace("判决书", "裁定书")))) == [
        "added"
    ]


def test_running_ids_lose_and_double_nothing(library, tmp_path):
    def export(*texts):
        return statuses(
            library.add(write(tmp_path, "a.csv", as_csv([["id", "text"], *enumerate(texts)])))
        )

    theft, drunk = "张某夜间翻墙窃得仓库铜线三捆", "李某酒后驾驶轿车追尾前车"
    assert export(theft, drunk) == ["added", "added"]
    assert export(drunk, theft) == ["unchanged", "unchanged"]
    assert export(theft + "变卖") == ["replaced"]
    assert export(COPPER) == ["added"]
    assert export(ORCHID) == ["replaced"]
    assert len(library) == 43


def test_a_copy_with_an_annex_that_the_library_lacks_is_noted(library, tmp_path):
    library.add(write(tmp_path, "a.txt", COPPER))
    [copy] = library.add(write(tmp_path, "b.txt", COPPER + "\n附：" + "被害人名单。" * 50))
    assert (copy.status, "lacks its annex" in copy.note) == ("unchanged", True)


def test_the_copy_of_a_file_that_is_corrected_keeps_its_own_text(library, tmp_path):
    for name in "ab":
        write(tmp_path, f"both/{name}.txt", judgment())
    library.add(tmp_path / "both")
    write(tmp_path, "both/a.txt", judgment().replace("八个月", "十个月"))
    a, b = library.add(tmp_path / "both")
    assert (a.status, b.status) == ("replaced", "added")
    assert "十个月" in library.get(a.id).text and "八个月" in library.get(b.id).text


def test_several_workers_give_what_one_gives(empty, tmp_path, monkeypatch):
    """Copies, a refusal, two judgments in one text and a correction, across several batches."""
    texts = [
        judgment(1),
        judgment(2),
        judgment(1),
        "。",
        judgment(3) + "\n" + judgment(4),
        judgment(2),
    ]
    files = [write(tmp_path, f"{n}.txt", text) for n, text in enumerate(texts)]

    def ingest(library):
        write(tmp_path, "1.txt", texts[1])
        first = library.add(*files)
        write(tmp_path, "1.txt", judgment(2, "窃得骆驼一头。"))
        return first + library.add(*files[:5]), list(library.cases())

    with Library.open(tmp_path / "alone", create=True) as alone:
        expected = ingest(alone)
    monkeypatch.setattr("casekin.ingest.parser._WORTH_WORKERS", 1)
    monkeypatch.setattr("casekin.ingest.parser._TASK", 1)
    monkeypatch.setattr("casekin.ingest.deduplication._BATCH", 2)
    assert ingest(empty) == expected
    assert {outcome.status for outcome in expected[0]} == {
        "added",
        "unchanged",
        "refused",
        "replaced",
    }
