"""Nothing is dropped, cut or guessed in silence."""

import json
from pathlib import Path

import pytest

from casekin.core.messages import translate
from casekin.ingest.dates import readings
from casekin.ingest.parser import _parse_whole
from tests.ingest.files import as_csv, as_xlsx
from tests.ingest.fuzzing import INDIAN_ACT, INDIAN_JUDGMENT
from tests.ingest.test_reading import read
from tests.samples import CRIMINAL_LAW, judgment, lines, write

FAULTS = Path(__file__).parent / "faults"
UNDATED = judgment(date="")
LONG = "他又窃得铜线。" * 5000


def parsed(path, jurisdiction="china"):
    [document] = read(path)
    [found] = _parse_whole(jurisdiction, document)
    return found


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("a.xlsx", as_xlsx([["全文"], [LONG[:32_767]]]), "probably cut"),
        ("a.csv", as_csv([["全文"], [LONG[:32_767]]]), "probably cut"),
        ("a.csv", as_csv([["全文"], [LONG]]), None),
        (
            "a.csv",
            as_csv([["头部", "判决结果", "庭审过程"], ["甲", "乙", LONG[:32_767]]]),
            "probably cut",
        ),
        (
            "a.csv",
            as_csv(
                [["头部", "判决结果", "庭审过程", "庭审过程2"], ["甲", "乙", LONG[:32_767], "丙"]]
            ),
            None,
        ),
        ("a.csv", "全文,全文 \n甲,乙", "two columns are named '全文'"),
        ("a.csv", "全文,案号,案号\n甲,1,2", "two columns are named '案号'"),
        ("a.json", '{"text": "甲", "text": "乙"}', "two columns are named 'text'"),
        ("a.csv", "全文,全文,备注,备注\n甲,甲,1,2", None),
        ("a.csv", "全文,全文\n,甲", None),
        ("a.md", "---\ntitle: A: B\n---\n甲", "not valid YAML"),
        ("a.rtf", r"{\rtf1 x{\shp{\*\shpinst{\shptxt y}}}}", "text boxes"),
    ],
    ids=range(12),
)
def test_a_reader_says_what_it_may_have_lost(tmp_path, name, content, note):
    [document] = read(write(tmp_path, name, content))
    assert document.text
    assert [note in own for own in document.notes] == ([True] if note else [])


@pytest.mark.parametrize(
    "cell",
    [
        "25/03/2021",
        "3/25/2021 0:00",
        "25.3.2021",
        "25-Mar-2021",
        "March 25th, 2021",
        "44280",
        "44280.5",
    ],
)
def test_a_date_that_can_mean_one_day_is_read(cell):
    assert [*map(str, readings(cell).values())] == ["2021-03-25"]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["02/04/2021", "", "25/03/2021"], "2021-04-02"),
        (["02/04/2021", "03/03/2021", "03/25/2021"], "2021-02-04"),
        (["02/04/2021", "2021-03-25"], "02/04/2021"),
    ],
)
def test_a_column_shows_its_own_order(tmp_path, cells, first):
    rows = read(write(tmp_path, "a.csv", as_csv([["date", "text"], *([c, "甲"] for c in cells)])))
    assert (rows[0].stated["date"], len(rows)) == (first, len(cells))


@pytest.mark.parametrize(
    ("jurisdiction", "text", "cell", "day", "note"),
    [
        ("china", UNDATED, "03/25/2021", "2021-03-25", None),
        ("china", UNDATED, "01/02/2021", "None", "was not used"),
        ("china", UNDATED, "25/03/21", "None", "not understood"),
        ("china", judgment(), "01/02/2021", "2021-06-18", None),
        (
            "india",
            INDIAN_JUDGMENT.rpartition("\n")[0],
            "01/02/2021",
            "2021-02-01",
            "taken as 2021-02-01",
        ),
    ],
    ids=range(5),
)
def test_a_date_in_doubt_is_noted(tmp_path, jurisdiction, text, cell, day, note):
    found = parsed(write(tmp_path, "a.csv", as_csv([["date", "text"], [cell, text]])), jurisdiction)
    assert str(found.stored.case.date) == day
    assert note in found.date_note if note else found.date_note is None


@pytest.mark.parametrize(
    ("jurisdiction", "text", "note"),
    [
        ("china", CRIMINAL_LAW, "looks like a statute"),
        (
            "china",
            "最高人民法院\n关于花木寄养的解释\n第一条 甲。\n第二条 乙。",
            "looks like a statute",
        ),
        (
            "china",
            "法律意见\n依《民法典》第六百七十五条，借款应当返还。前案判决如下：驳回原告的诉讼请求。",
            "no judgment",
        ),
        ("india", INDIAN_ACT, "looks like a statute"),
        (
            "india",
            "MEMO\nThe appellant is accused under Section 420 IPC. The appeal was allowed.",
            "no judgment",
        ),
        ("china", judgment() + "\n附：刑法\n第一条 甲。\n第二条 乙。", None),
        ("india", INDIAN_JUDGMENT, None),
    ],
    ids=range(7),
)
def test_tells_what_is_no_judgment(tmp_path, jurisdiction, text, note):
    found = parsed(write(tmp_path, "a.txt", text), jurisdiction).kind_note
    assert note in found if note else found is None


def test_notes_reach_the_outcome_in_both_languages(library, tmp_path):
    table = as_csv([["text", "text", "date"], [UNDATED, "乙", "01/02/2021"], ["只有案情", "", ""]])
    row, plain, memo = library.add(
        write(tmp_path, "a.csv", table), write(tmp_path, "b.txt", "备忘")
    )
    assert ("two columns" in row.note, "分不清月和日" in translate(row.note, "zh")) == (True, True)
    assert (plain.note, "no judgment" in memo.note) == (None, True)


def test_front_matter_is_what_the_file_states():
    case = parsed(FAULTS / "front-matter.md", "india").stored.case
    assert (case.title, str(case.date)) == ("Tarvik Mellani vs State Of Kerala", "2012-02-06")
    assert "summary" not in case.text


def test_a_heading_between_two_rules_is_no_front_matter(tmp_path):
    [document] = read(write(tmp_path, "a.txt", text := "---\nCoram: A. Varma, J.\n---\nORDER"))
    assert document.text == text


def test_an_ingest_of_statutes_says_what_it_took_and_what_it_did_not(run, tmp_path):
    def ingest():
        status, out, err = run("ingest", "--statutes", "laws", "--library", "new", "--json")
        assert status == 0
        return {Path(line["source"]).name: line for line in lines(out)}, err

    write(tmp_path, "laws/gap.txt", "示例条例\n第一条 甲。\n第二条 乙。\n第四条 丁。")
    write(tmp_path, "laws/selection.md", CRIMINAL_LAW)
    write(tmp_path, "laws/index.jsonl", json.dumps({"title": "示例条例"}))
    for n in range(7):
        write(tmp_path, f"laws/reply{n}.txt", "关于花木的批复\n同意。")
    found, err = ingest()
    assert [*found] == ["gap.txt", *(f"reply{n}.txt" for n in range(7))]
    assert (found["gap.txt"]["status"], found["gap.txt"]["id"]) == ("added", None)
    assert "示例条例 has no article 3;" in err
    assert "2 more, which --json lists: it holds no numbered articles" in err
    assert "Acts: 2 new, 0 changed, 0 already loaded\n0 added, 0 replaced, 0 unchanged" in err
    write(tmp_path, "laws/gap.txt", "示例条例\n第一条 甲。\n第二条 乙。\n第三条 丙。\n第四条 丁。")
    found, err = ingest()
    assert ("gap.txt" in found, "Acts: 0 new, 1 changed, 1 already loaded" in err) == (False, True)
