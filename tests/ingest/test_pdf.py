import io
import textwrap
from datetime import date

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from casekin.core.errors import InputError
from casekin.core.messages import translate
from casekin.core.records import Document
from casekin.index.analysis import analyse
from casekin.ingest import ocr
from casekin.ingest.pdf import read_pdf
from casekin.law import china, india

PROSE = (
    "The appellant let a godown to the respondent, who stopped paying the rent after the roof gave "
    "way in the monsoon. The trial court decreed eviction, and the High Court reversed that decree "
    "on the ground that the notice to quit was served a week too late."
)
OTHER = (
    "The postman was examined, and he said that he had left the cover with a clerk at the gate on "
    "the morning named in the receipt, and that the clerk signed for it in his presence, as he had "
    "done for many earlier letters that were sent to the same address."
)


def pdf(*pages):
    """A page is a list of functions that draw on it."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    for page in pages:
        for draw in page:
            canvas.saveState()
            draw(canvas)
            canvas.restoreState()
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def at(x, y, *lines, size=12, font="Times-Roman", angle=0):
    """What stands between two carets is raised."""

    def draw(canvas):
        canvas.translate(x, y)
        canvas.rotate(angle)
        for row, line in enumerate(lines):
            text = canvas.beginText(0, -1.5 * size * row)
            for place, piece in enumerate(line.split("^")):
                text.setFont(font, size * 0.6 if place % 2 else size)
                text.setRise(size * 0.35 if place % 2 else 0)
                text.textOut(piece)
            text.setRise(0)
            canvas.drawText(text)

    return draw


def wrapped(text, width=80):
    return textwrap.wrap(text, width)


def scan(page):
    picture = pypdfium2.PdfDocument(pdf(page))[0].render(scale=2, grayscale=True).to_pil()
    leaning = picture.rotate(0.6, fillcolor=255)
    return lambda canvas: canvas.drawImage(ImageReader(leaning), 0, 0, 595, 842)


def words(data):
    return " ".join(read_pdf(data).text.split())


def parse(data):
    return india.parse_judgment("a", india.normalise(read_pdf(data).text), {})


def delhi_furniture(number):
    """Drawn first, in an order that is not that of the page."""
    return [
        at(70, 60, "ITA 90009/2023", size=9),
        at(470, 60, f"Page {number} of 2", size=9),
        at(10, 50, "Signature Not Verified", "Digitally Signed", "By:P EXAMPLE", size=6),
        at(10, 23, "Signing Date:05.03.2024", "16:28:38", size=6),
        at(460, 815, "2024:DHC:9002-DB", size=9),
        at(150, 300, "WEB COPY", size=70, angle=45),
    ]


DELHI = [
    [
        *delhi_furniture(1),
        at(440, 672, ".....Appellant"),
        at(440, 582, ".....Respondent"),
        at(70, 760, "$~7", "*", "%", "+"),
        at(110, 742, "IN THE HIGH COURT OF DELHI AT NEW DELHI"),
        at(330, 724, "Judgment delivered on: 04.03.2024"),
        at(110, 706, "ITA 90009/2023", "VELMORA GRAIN", "STORAGE LTD."),
        at(230, 650, "Through:"),
        at(300, 650, "Ms. P. Example with Mr. Q.", "Example, Advs."),
        at(230, 610, "versus"),
        at(110, 582, "COMMISSIONER OF INCOME TAX"),
        at(70, 550, "CORAM:", "HON'BLE MS. JUSTICE A. B. EXAMPLE", "J U D G M E N T"),
        at(70, 480, *wrapped(f"1. {PROSE} He relied on Tara Naik v. Om Traders^1^ and on")),
        at(70, 100, "^1^ (1991) 9 SCC 901", size=9),
    ],
    [
        *delhi_furniture(2),
        at(70, 760, *wrapped(f"Section 37^2^ of the Income Tax Act, 1961. {OTHER}")),
        at(70, 660, "2. The appeal is dismissed.", "A. B. EXAMPLE, J.", "MARCH 04, 2024/xy"),
        at(70, 110, "2 An appeal from that view is allowed by", "another provision.", size=9),
    ],
]


def test_reads_a_cover_whatever_the_order_of_drawing():
    case = parse(pdf(*DELHI))
    assert case.title == "VELMORA GRAIN STORAGE LTD v. COMMISSIONER OF INCOME TAX"
    assert (case.court, case.case_number, case.database_number, case.date) == (
        "High Court of Delhi at New Delhi",
        "ITA 90009/2023",
        "2024:DHC:9002-DB",
        date(2024, 3, 4),
    )


def test_a_sentence_runs_on_past_footnotes_and_running_lines():
    case = parse(pdf(*DELHI))
    assert "Om Traders (1991) 9 SCC 901 and on Section 37 of the Income Tax Act" in case.text
    assert case.text.endswith(
        "2024/xy\n[2] An appeal from that view is allowed by another provision."
    )
    assert [case.text.count(word) for word in ("DHC", "Page", "Sign", "COPY")] == [1, 0, 0, 0]
    assert (case.precedents[0].name, case.precedents[0].keys[0], case.outcome) == (
        "Tara Naik v. Om Traders",
        "1991 9 SCC 901",
        "affirmed",
    )


def test_footnotes_of_one_shape_are_no_running_line():
    notes = {"Tara": "(1991) 9 SCC 901", "Om": "2004 INSC 77", "Lila": "(1987) 4 SCC 12"}
    pages = [
        [at(70, 700, f"We follow {name}^{n}^ in this matter."), at(70, 80, f"{n}{note}", size=9)]
        for n, (name, note) in enumerate(notes.items(), start=1)
    ]
    assert words(pdf(*pages)) == " ".join(
        f"We follow {name} {note} in this matter." for name, note in notes.items()
    )


def test_what_follows_the_columns_is_read_after_both():
    columns = [at(60, 700, *wrapped(PROSE, 44)), at(310, 700, *wrapped(OTHER, 44))]
    assert words(pdf([*columns, at(60, 540, "NEW DELHI")])) == f"{PROSE} {OTHER} NEW DELHI"


def test_a_stamp_beside_the_text_is_dropped():
    stamp = ["Digitally signed by", "P EXAMPLE", "Date: 2024.03.05", "16:28:38 IST", "Reason:"]
    page = [at(70, 700, *wrapped(PROSE)), at(20, 700, "Signature Not Verified", *stamp, size=5)]
    assert words(pdf(page)) == PROSE


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        ("a plot of 90 m^2^ and 10^6^ litres", "a plot of 90 m2 and 10^6 litres"),
        ("under Section 10^7^ on the 4^th^ day", "under Section 10 on the 4th day"),
        ("Nos. 12\xad14 and s. 304\xadB", "Nos. 12-14 and s. 304-B"),
    ],
)
def test_reads_raised_type_and_hyphens(drawn, read):
    assert words(pdf([at(70, 700, drawn)])) == read


def test_a_paragraph_with_the_number_of_a_mark_is_no_footnote():
    page = [at(70, 700, "1. He relied on a report^2^ of the police."), at(70, 600, "2. We do not.")]
    note = at(70, 100, "2 It is not on the record.", size=9)
    assert words(pdf([*page, note])).endswith("police. 2. We do not. [2] It is not on the record.")


def test_mends_a_broken_word_and_keeps_a_compound():
    lines = ("The juris-", "diction of a sub-", "judge under s. 304-", "B is wide.")
    text = india.normalise(read_pdf(pdf([at(70, 700, *lines)])).text).replace("-\n", "-")
    assert text == "The jurisdiction of a sub-judge under s. 304-B is wide."


@pytest.mark.parametrize("is_by_row", [True, False])
def test_reads_columns_one_after_the_other(is_by_row):
    title = "A heading that is long enough to run across both of the columns"
    lines = [
        (row, at(x, 700 - 18 * row, line))
        for x, text in ((60, PROSE), (310, OTHER))
        for row, line in enumerate(wrapped(text, 44))
    ]
    drawn = [draw for _, draw in sorted(lines, key=lambda line: is_by_row * line[0])]
    assert words(pdf([at(150, 740, title), *drawn])) == f"{title} {PROSE} {OTHER}"


def test_a_reports_marginal_letters_are_dropped():
    letters = [at(30, 700 - 72 * row, letter) for row, letter in enumerate("ABCDEFGH")]
    assert words(pdf([*letters, at(70, 700, *wrapped(PROSE))])) == PROSE


def test_a_table_is_read_by_rows():
    page = [at(70, 700, "Rent", "Interest", "Costs", "Total"), at(300, 700, "10", "2", "3", "15")]
    assert words(pdf([*page, at(70, 600, "End.")])) == "Rent 10 Interest 2 Costs 3 Total 15 End."


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_reads_a_page_that_is_turned(angle):
    assert words(pdf([at(300, 420, *wrapped(PROSE, 40), angle=angle)])) == PROSE


@pytest.mark.parametrize("lead", [b"\xef\xbb\xbf\r\n", b"<!-- a server's page -->\n" * 100])
def test_bytes_before_the_header_are_passed_over(lead):
    assert words(lead + pdf([at(70, 700, *wrapped(PROSE))])) == PROSE


TYPED = [at(70, 700, *wrapped(PROSE))]
SCANNED = [at(70, 700, *wrapped(OTHER))]


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)


@pytest.mark.parametrize("layer", [[], [at(70, 30, "Scanned with the Example Scanner")]])
def test_without_ocr_a_scan_is_refused_with_the_remedy(without_ocr, layer):
    with pytest.raises(InputError, match=r"pip install \"\.\[ocr\]\""):
        read_pdf(pdf([scan(SCANNED), *layer]))


def test_without_ocr_scanned_pages_are_named(without_ocr):
    picture = [scan(SCANNED)]
    found = read_pdf(pdf(TYPED, picture, picture, [], SCANNED, picture))
    assert " ".join(found.text.split()) == f"{PROSE} {OTHER}"
    [note] = found.notes
    assert "left out (2-3, 6)" in note and "第 2-3、6 页" in translate(note, "zh")
    assert not found.is_ocr


def test_a_scan_with_a_text_layer_needs_no_ocr():
    assert read_pdf(pdf([scan(TYPED), *TYPED]), before_ocr=pytest.fail)[1:] == ((), False)


def test_a_case_is_marked_as_its_file_states():
    documents = [Document("a", PROSE, stated=stated) for stated in ({"ocr": "yes"}, {})]
    assert [analyse("a", PROSE, one, india).case.is_ocr for one in documents] == [True, False]


@pytest.mark.slow
def test_ocr_reads_the_scanned_pages_alone():
    calls = []
    found = read_pdf(pdf([scan([*DELHI[0][:2], *DELHI[0][6:]])], DELHI[1]), calls.append)
    case = india.parse_judgment("a", india.normalise(found.text), {})
    assert case.title == "VELMORA GRAIN STORAGE LTD v. COMMISSIONER OF INCOME TAX"
    assert (case.case_number, case.date) == ("ITA 90009/2023", date(2024, 3, 4))
    assert PROSE in case.text and OTHER in case.text
    assert (found.is_ocr, calls) == (True, [0])
    assert "read by OCR (1)" in found.notes[0]


@pytest.mark.slow
def test_ocr_reads_chinese():
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    lines = (
        "浙江省桐庐县人民法院",
        "刑事判决书",
        "（2021）浙0122刑初9001号",
        "本院认为，被告人在道路上醉酒驾驶机动车，其行为已构成危险驾驶罪。",
        "判决如下：被告人犯危险驾驶罪，判处拘役一个月。",
    )
    found = read_pdf(pdf([scan([at(70, 700, *lines, size=14, font="STSong-Light")])]))
    case = china.parse_judgment("a", china.normalise(found.text), {})
    assert (case.court, case.case_number, case.charges) == (lines[0], lines[2], ("危险驾驶罪",))
