import datetime
import io
import json
import random
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import openpyxl
import pytest

from casekin import Columns, InputError
from casekin.core import limits
from casekin.core.records import Topic
from casekin.ingest.files import file_at, walk
from casekin.ingest.isolation import read_files
from casekin.ingest.reading import read_documents, read_one_text, read_queries
from casekin.law import china
from tests.ingest.files import (
    as_csv,
    as_docx,
    as_html,
    as_html_table,
    as_pdf,
    as_rtf,
    as_web_archive,
    as_xls,
    as_xlsx,
    as_zip,
    saved,
    zeroed,
)
from tests.samples import DIGEST, judgment, lines, parse, write

TEXT = judgment()
LINES = TEXT.split("\n")
TABLE = [["案号", "全文"], ["", TEXT]]
MESSY = [["某所案例汇编"], [], ["案号", " 全文 "], [], ["", TEXT], ["", ""]]
OPENLAW = [
    ["标题", "头部", "当事人", "庭审过程", "庭审过程2", "法院意见", "判决结果", "结尾"],
    [
        "",
        "、".join(LINES[:3]),
        "、".join(LINES[3:6]),
        LINES[6][:20],
        "、".join([LINES[6][20:], LINES[7]]),
        LINES[8],
        LINES[9],
        "、".join(LINES[10:]),
    ],
]
WENSHU = {
    "s1": "",
    "s22": "\n".join(LINES[:3]),
    "s23": "\n".join(LINES[3:6]).rstrip("。"),
    "s25": "\n".join(LINES[6:8]).rstrip("。"),
    "s26": LINES[8].rstrip("："),
    "s27": LINES[9].rstrip("。"),
    "s28": "\n".join(LINES[10:]),
}


def read(path, columns=None):
    files = walk([path], lambda folder: False)
    return [document for file in files for document in read_documents(file, columns or Columns())]


SAME_JUDGMENT = {
    "utf8.txt": TEXT,
    "bom.TXT": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "gb.txt": TEXT.encode("gb18030"),
    "labelled.txt": f"category:刑事\ntitle:\npublictime:2022-01-01\ncontent:{TEXT}",
    "page.html": as_html(TEXT).encode("gb18030"),
    "page.doc": as_html(TEXT),
    "word.docx": as_docx(TEXT),
    "word.rtf": as_rtf(TEXT),
    "archive.doc": as_web_archive(as_html(TEXT)),
    "deep.html": "<div>" * 100_000 + as_html(TEXT),
    "fonts.html": "".join(f"<p><font size={i}></p>" for i in range(2000)) + as_html(TEXT),
    "spaces.txt": f"title:{' ' * 1000}publictime:{' ' * 1000}content:{TEXT}",
    "front.md": f"---\ntags: [刑事]\n---\n{TEXT}",
    "front-mac.md": f"---\ntags: [刑事]\n---\n{TEXT}".replace("\n", "\r"),
    "page.xls": as_html_table(MESSY).encode("gb18030"),
    "tabs.xls": as_csv(TABLE, "\t").encode("utf-16"),
    "print.pdf": as_pdf(TEXT),
    "browser.pdf": as_pdf(TEXT, head=["2024/3/5 文书全文"], foot="https://example.com/1 {}/2"),
    "running-head.pdf": as_pdf(TEXT, head=[LINES[0]], foot="Page {} of 2"),
    "site.html": as_html(TEXT)
    .replace("<body>", "<body><aside>热门</aside><ul><li><a>首页</a></li></ul>")
    .replace("刑初", "刑\n初"),
    "notes.md": "# " + TEXT.replace("本院认为", "**本院认为**"),
    "answer.json": json.dumps(
        {"data": {"content": [{"text": TEXT}], "tags": [{"a": 1}, {"a": 2}]}}
    ),
    "table.csv": as_csv(TABLE),
    "messy.csv": as_csv(MESSY, ";").encode("gb18030"),
    "table.tsv": as_csv(TABLE, "\t").encode("utf-16"),
    "messy.xlsx": as_xlsx(MESSY),
    "openlaw.xlsx": as_xlsx(OPENLAW),
    "table.xls": as_xls(TABLE),
    "record.json": json.dumps({"text": TEXT}),
    "wenshu.json": json.dumps([WENSHU]),
    "wenshu-page.json": json.dumps({"count": 1, "data": [{"qwContent": as_html(TEXT)}]}),
    "lines.jsonl": f"\n{json.dumps({'qw': TEXT}, ensure_ascii=False)}\r\n".encode("utf-8-sig"),
    "list.jsonl": json.dumps([{"qw": TEXT}], indent=2),
    "nested.zip": as_zip({"a/inner.zip": as_zip({"t.csv": as_csv(TABLE)}), "__MACOSX/._a": "x"}),
}


@pytest.mark.parametrize("name", SAME_JUDGMENT)
def test_every_format_gives_the_same_case(tmp_path, name):
    [document] = read(write(tmp_path, name, SAME_JUDGMENT[name]))
    assert parse(document.text) == parse(TEXT)


def test_a_printed_digest_reads_like_its_text(tmp_path):
    [document] = read(write(tmp_path, "digest.pdf", as_pdf(DIGEST)))
    printed, typed = parse(document.text), parse(DIGEST)
    assert china.essence(printed.text) == china.essence(typed.text)
    assert (printed.date, printed.provisions, printed.charges) == (
        typed.date,
        typed.provisions,
        typed.charges,
    )


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
LOCKED_ZIP = bytearray(as_zip({"a.txt": TEXT}))
LOCKED_ZIP[LOCKED_ZIP.index(b"PK\x01\x02") + 8] |= 1
BOOK = zipfile.ZipFile(io.BytesIO(as_xlsx(TABLE)))
SHEETLESS = {name: BOOK.read(name).replace(b"<sheet ", b"<lost ") for name in BOOK.namelist()}


def far_cells(cells):
    """A sheet for each."""
    book = openpyxl.Workbook()
    for cell in cells:
        book.create_sheet()[cell] = "x"
    return saved(book.save)


REFUSED = {
    "scan.pdf": (as_pdf(""), "scan with no text"),
    "locked.pdf": (as_pdf(TEXT, password="secret"), "password"),
    "cut.pdf": (as_pdf(TEXT)[:300], "damaged"),
    "old.doc": (OLE, "no binary Word file"),
    "locked.docx": (OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "cut.docx": (as_docx(TEXT)[:2000], "damaged"),
    "locked.zip": (bytes(LOCKED_ZIP), "password"),
    "cut.zip": (as_zip({"a.txt": TEXT})[:100], "damaged"),
    "sheet.xlsx": (zeroed(as_xlsx(TABLE), b"xl/worksheets/sheet2.xml", 44), "damaged"),
    "sheetless.xlsx": (as_zip(SHEETLESS), "damaged"),
    "body.docx": (zeroed(as_docx(TEXT), b"word/document.xml", 44), "damaged"),
    "version.docx": (as_docx(TEXT).replace(b"\x14\x03\x14\0", b"\x14\x03\xff\0"), "damaged"),
    "lzma.zip": (zeroed(as_zip({"a.txt": TEXT}, zipfile.ZIP_LZMA), b"a.txt", 44), "damaged"),
    "name.zip": (as_zip({"案.txt": TEXT}).replace("案".encode(), b"\xff" * 3), "damaged"),
    "nameless.zip": (zeroed(as_zip({"case.txt": TEXT}), b"PK\x01\x02", 46), "damaged"),
    "noise.txt": (random.Random(0).randbytes(4000), "not text"),
    "zeros.txt": (bytes(100) + b"x", "not text"),
    "big5.txt": ("被告人於深夜潛入倉庫竊取銅線，經警查獲。".encode("big5") * 9, "not text"),
    "word.txt": ("医院".encode("gbk"), "not text"),  # better than its reading as UTF-8
    "spoilt.txt": (TEXT.encode("gbk").replace(b"\n", b"\xff", 1), "not text"),  # it is no Latin-1
    "mixed.txt": (TEXT.encode() + TEXT.encode("gbk"), "not text"),
    "cut.html": (b"<p></p>" * 2000 + TEXT.encode("gbk")[:-1], "not text"),  # it is no English
    "photo.jpg": (b"\xff\xd8", "does not read .jpg"),
    "cut.json": ('{"qw": "判', "not valid JSON"),
    "none.json": ("[]", "no records"),
    "other.csv": ("编号,内容摘要\n1,甲", "The columns are: 编号, 内容摘要"),
    "cut.csv": ('全文\n"被告人', "lines 2 to 2 were not read"),
    "loose.csv": ("案号,全文\n1,甲,乙", "more cells"),
    "fake.xlsx": (b"hello", "not an Excel workbook"),
    "stray.xlsx": (as_xlsx(TABLE, stray_cell="XFD1048576"), "over the limit"),
    "lone.xlsx": (far_cells(["XFD1048576"]), "reaches to cell XFD1048576"),
    "sheets.xlsx": (far_cells(["Z300000"] * 2), "over the limit"),
    "page.xls": (as_html(TEXT), "no table"),
    "cut.rtf": (as_rtf(TEXT)[:500], "damaged"),
    "deep.zip": (
        as_zip({"b.zip": as_zip({"c.zip": as_zip({"d.zip": as_zip({"a.txt": TEXT})})})}),
        "nested",
    ),
    "swollen.zip": (as_zip({"a.txt": bytes(limits.ZIP_ALLOWANCE_BYTES + 1)}), "would unpack"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    [refusal] = read(write(tmp_path, name, content))
    assert (refusal.status, name in refusal.source) == ("refused", True)
    assert cause in refusal.error
    [(_, from_worker)] = read_files(
        partial(read_documents, columns=Columns()), [file_at(tmp_path / name)]
    )
    assert from_worker == refusal


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The appellant’s son said “no” at the café – twice.", "cp1252"),
        ("被告人王×在××村××超市附近与呼×、李××争吵，将呼×打伤。", "gbk"),
        ("醉驾", "gbk"),
        ("继续追缴", "utf-8"),  # also valid GB18030
        ("He paid £50 under § 3 of the Act.", "latin-1"),
        ("नाविक घाट पर था। The boatman.", "utf-8"),
        ("नाविक घाट पर था।", "utf-16"),
    ],
)
def test_short_texts_from_windows(tmp_path, text, encoding):
    [document] = read(write(tmp_path, "a.txt", text.encode(encoding)))
    assert document.text == text


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path):
    for name in ("huge.txt", "huge.pdf", "huge.json", "huge.csv"):
        with write(tmp_path, f"in/{name}", b"%PDF").open("r+b") as file:
            file.truncate(limits.FILE_BYTES * 40)
    write(tmp_path, "in/line.jsonl", b"x" * (3 * limits.TEXT_FILE_BYTES))
    for name in ("stray.xlsx", "swollen.zip"):
        write(tmp_path, f"in/{name}", REFUSED[name][0])
    limited = (
        "import resource as r, casekin.cli as c; r.setrlimit(r.RLIMIT_DATA, (2**30,) * 2); c.main()"
    )
    command = [sys.executable, "-c", limited, "ingest", "in", "--library", "lib", "--json"]
    found = lines(subprocess.run(command, capture_output=True, cwd=tmp_path).stdout)
    assert ["limit" in line["error"] for line in found] == [True] * 7


def test_an_xls_that_is_html():
    [document] = read(Path(__file__).parent / "faults/xls-that-is-html.xls")
    case = parse(document.text)
    assert (case.case_number, str(case.date)) == ("（2021）浙0122民初9022号", "2021-06-18")


def test_labels_without_content_are_text(tmp_path):
    text = f"title:{' ' * 100_000}publictime:{' ' * 100_000}x"
    assert read_one_text(write(tmp_path, "a.txt", text)) == text


def test_a_bad_row_costs_no_other(tmp_path):
    good = json.dumps({"text": TEXT})
    found = read(write(tmp_path, "a.jsonl", f"{good}\n{{oops\n[1]\n{good}"))
    assert [getattr(item, "status", "read") for item in found] == [
        "read",
        "refused",
        "refused",
        "read",
    ]
    assert found[1].source.endswith("a.jsonl, line 2")


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16", "utf-16-le"])
def test_streams_a_large_table_with_long_cells(tmp_path, encoding):
    long = judgment(facts="他又上楼窃得铜线。" * 20_000)
    found = read(write(tmp_path, "a.csv", as_csv([["全文"], *[[long]] * 5]).encode(encoding)))
    assert [document.text for document in found] == [long] * 5


def test_names_in_a_zip_from_windows(tmp_path):
    name = "盗窃案.txt".encode("gbk")
    archive = as_zip({"x" * len(name): TEXT}).replace(b"x" * len(name), name)
    [document] = read(write(tmp_path, "a.zip", archive))
    assert document.source.endswith("a.zip/盗窃案.txt")


def test_named_columns(tmp_path):
    path = write(
        tmp_path,
        "a.xlsx",
        as_xlsx([["编号", "内容", "日期"], [7, "甲欠乙款", datetime.date(2020, 1, 2)]]),
    )
    [document] = read(path, Columns(text="内容", id="编号", date="日期"))
    assert (document.id, document.text, document.stated) == (
        "7",
        "甲欠乙款",
        {"date": "2020-01-02"},
    )
    [refusal] = read(path, Columns(text="内容", court="法院"))
    assert "no column '法院'. The columns are: 编号, 内容, 日期" in refusal.error


def test_a_data_sets_id_is_kept(tmp_path):
    write(tmp_path, "-5/938.json", json.dumps({"ajId": "a", "qw": TEXT, "writName": "名"}))
    write(tmp_path, "v2.jsonl", json.dumps({"pid": 0, "qw": TEXT}))
    write(tmp_path, "wenshu.json", json.dumps([WENSHU | {"id": "upload"}]))
    write(tmp_path, "x.jsonl", json.dumps({"id": "a\ud83d", "qw": TEXT}))
    write(tmp_path, "~$lock.docx", "x")
    assert [document.id for document in read(tmp_path)] == ["938", "0", None, "a\\ud83d"]


def test_reads_one_document_as_a_query(tmp_path):
    assert "撬开铁柜" in read_one_text(write(tmp_path, "a.docx", as_docx(TEXT)))
    with pytest.raises(InputError, match="several documents"):
        read_one_text(write(tmp_path, "a.csv", as_csv([*TABLE, TABLE[1]])))


def test_reads_queries(tmp_path):
    path = write(
        tmp_path,
        "q.jsonl",
        '{"id": 1, "text": "盗窃", "within": [5, "a"]}\r\n\r\n'.encode("utf-16"),
    )
    assert read_queries(path) == [Topic("1", "盗窃", ("5", "a"))]
    with pytest.raises(InputError, match="line 2: the id '1' was used"):
        read_queries(write(tmp_path, "q.jsonl", '{"id": 1, "text": "a"}\n' * 2))


def test_no_part_of_a_file_is_passed_over(tmp_path):
    lists = write(
        tmp_path, "a.json", json.dumps({"刑事": [{"text": "甲"}], "民事": [{"text": "乙"}]})
    )
    assert [document.text for document in read(lists)] == ["甲", "乙"]
    book = openpyxl.load_workbook(write(tmp_path, "a.xlsx", as_xlsx(TABLE)))
    book.create_sheet("民事").append(["判决书全文"])
    book["民事"].append([TEXT])
    book.save(tmp_path / "a.xlsx")
    document, refusal = read(tmp_path / "a.xlsx")
    assert (document.text, refusal.source.endswith("sheet 民事")) == (TEXT, True)


def test_a_part_of_a_query_that_was_not_read_is_told(tmp_path, caplog):
    file = write(tmp_path, "a.rtf", r"{\rtf1 the facts{\shp{\*\shpinst{\shptxt more}}}}")
    assert read_one_text(file).strip() == "the facts"
    assert "text boxes" in caplog.text
