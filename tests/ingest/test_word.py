import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from casekin import InputError
from casekin.ingest.files import file_at
from casekin.ingest.formats import read_text
from casekin.ingest.reading import read_one_text
from tests.ingest.files import WORD, as_docx, as_rtf, converted, word_file
from tests.samples import judgment, parse, write

FAULTS = Path(__file__).parent / "faults"


def read(tmp_path, content, name="a.docx"):
    return read_text(file_at(write(tmp_path, name, content)))


def paragraph(list_id=None, depth=0, style=None):
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    listed = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return f"<w:p><w:pPr>{styled}{'' if list_id is None else listed}</w:pPr><w:r><w:t>x</w:t></w:r></w:p>"


def numbering(*levels, start=1):
    """Lists 1 and 2 share their levels, and list 3 starts them again."""
    rules = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>{"".join(more)}</w:lvl>'
        for depth, (form, text, *more) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for n, override in enumerate(["", "", again], start=1)
    )
    return f'<w:numbering {WORD}><w:abstractNum w:abstractNumId="0">{rules}</w:abstractNum>{lists}</w:numbering>'


def labels(tmp_path, paragraphs, **parts):
    text = read(tmp_path, word_file("".join(paragraphs), **parts)).text
    return [line.removesuffix("x").strip() for line in text.split("\n")[1:]]


@pytest.mark.parametrize(
    ("form", "start", "written"),
    [
        ("decimal", 9, ["9", "10"]),
        ("chineseCountingThousand", 109, ["一百零九", "一百一十"]),
        ("japaneseCounting", 10, ["十", "十一"]),
        ("lowerLetter", 26, ["z", "aa"]),
        ("upperRoman", 48, ["XLVIII", "XLIX"]),
        ("decimalEnclosedCircle", 20, ["⑳", "21"]),
        ("bullet", 1, ["", ""]),
    ],
)
def test_writes_automatic_numbers(tmp_path, form, start, written):
    rules = numbering((form, "%1"), start=start)
    assert labels(tmp_path, [paragraph(1)] * 2, numbering=rules) == written


def test_counts_as_word_does(tmp_path):
    rules = numbering(("decimal", "%1."), ("lowerLetter", "%1(%2)"))
    places = [(1, 0), (1, 1), (1, 1), (None, 0), (2, 0), (2, 1), (0, 0), (3, 0), (3, 0)]
    found = labels(tmp_path, [paragraph(*place) for place in places], numbering=rules)
    assert found == ["1.", "1(a)", "1(b)", "", "2.", "2(a)", "", "1.", "2."]


def test_articles_run_on_through_chapters_and_may_be_numbered_by_style(tmp_path):
    article = ("chineseCounting", "第%2条", '<w:lvlRestart w:val="0"/><w:pStyle w:val="base"/>')
    styles = f"""<w:styles {WORD}><w:style w:styleId="own"><w:basedOn w:val="base"/></w:style>
        <w:style w:styleId="base"><w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>"""
    body = [paragraph(1), paragraph(style="base"), paragraph(1), paragraph(style="own")]
    rules = numbering(("chineseCounting", "第%1章"), article)
    found = labels(tmp_path, body, numbering=rules, styles=styles)
    assert found == ["第一章", "第一条", "第二章", "第二条"]


def test_keeps_hyphens_and_insertions_and_drops_deletions(tmp_path):
    runs = """<w:r><w:t>Section 304</w:t><w:noBreakHyphen/><w:t>B</w:t><w:tab/></w:r>
        <w:del><w:r><w:noBreakHyphen/><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins>"""
    assert read(tmp_path, word_file(f"<w:p>{runs}</w:p>")).text == "\nSection 304-B new"


@pytest.mark.parametrize(
    "content",
    ["<p>甲欠乙款</p>", "甲欠乙款", as_rtf("甲欠乙款"), as_docx("甲欠乙款")],
    ids=range(4),
)
def test_reads_an_embedded_file_in_its_place(tmp_path, content):
    body = f'{paragraph()}<w:altChunk r:id="chunk"/>{paragraph()}'
    assert read(tmp_path, word_file(body, chunk=content)).text.split() == ["x", "甲欠乙款", "x"]


def test_an_embedded_file_that_is_lost_is_noted(library, tmp_path):
    body = f'<w:p><w:r><w:t>{judgment()}</w:t></w:r></w:p><w:altChunk r:id="lost"/>'
    [outcome] = library.add(write(tmp_path, "a.docx", word_file(body)))
    assert (outcome.status, "a part that it embeds was not read" in outcome.note) == ("added", True)


def test_a_dead_link_to_a_picture_costs_nothing():
    text = read_one_text(FAULTS / "docx-with-dangling-picture-link.docx")
    assert parse(text).case_number == "（2021）浙0122民初9021号"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"{\listtext\pard 1.\tab}Section 304\_B", "1.\tSection 304-B"),
        (r"kept{\deleted gone} too", "kept too"),
        (r'{\field{\*\fldinst{HYPERLINK "http://example.com"}}{\fldrslt{the Act}}}', "the Act"),
        (r"a\cell b\cell\row", "a\nb\n\n"),
        (r"\uc1\u30002?\u-10174?\u-8265?", "甲𠮷"),
        ("甲欠乙款", "甲欠乙款"),
        (r"C:\\cell ", "C:\\cell "),
    ],
)
def test_reads_rtf(tmp_path, source, text):
    content = (r"{\rtf1\ansi\ansicpg936 " + source + "}").encode("gbk")
    assert read(tmp_path, content, "a.doc") == (text, (), ())


def test_says_how_to_get_libreoffice(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    content = b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le")
    with pytest.raises(InputError, match="needs LibreOffice; install it"):
        read(tmp_path, content, "a.wps")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_reads_what_libreoffice_saves_and_follows_no_link(tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.requestline)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        picture = f'<img src="http://127.0.0.1:{server.server_port}/a.png" width=9 height=9>'
        page = "".join(f"<p>{line}</p>" for line in judgment().split("\n")) + picture
        binary, rich = (converted(tmp_path, page, form) for form in ("doc", "rtf"))
        assert requests
        requests.clear()
        for name, content in {"a.doc": binary, "a.wps": binary, "a.rtf": rich}.items():
            assert parse(read_one_text(write(tmp_path, name, content))) == parse(judgment())
        server.shutdown()
    assert requests == []
    with pytest.raises(InputError, match="LibreOffice cannot open it"):
        read_one_text(write(tmp_path, "spoilt.doc", binary[:8] + bytes(504) + binary[512:]))
