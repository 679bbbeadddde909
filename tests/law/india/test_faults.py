"""Fictional, model-written files, each with an oddity of real ones."""

from datetime import date
from pathlib import Path

import pytest

from casekin.ingest.pdf import read_pdf
from casekin.law import india

FOLDER = Path(__file__).with_name("faults")
DAY = date(2024, 3, 4)
RIGHT = {
    "delhi-high-court-cover.txt": {
        "title": "VELMORA GRAIN STORAGE LTD v. COMMISSIONER OF INCOME TAX",
        "court": "High Court of Delhi at New Delhi",
        "case_number": "ITA 90009/2023",
        "date": DAY,
        "outcome": "affirmed",
    },
    "party-name-on-two-lines.txt": {
        "title": "VELMORA GRAIN STORAGE PVT. LTD v. COLLECTOR OF STAMPS, NIRVAPUR & ANR"
    },
    "cover-lines-joined.txt": {
        "title": "TARVIK MELLANI v. ORVAN TEXTILES AND WAREHOUSING COMPANY AND OTHERS"
    },
    "date-followed-by-place.txt": {"date": DAY},
    "date-with-space-before-comma.txt": {"date": DAY},
    "date-above-record-of-proceedings.txt": {"date": DAY},
    "outcome-before-closing-directions.txt": {"outcome": "reversed"},
    "outcome-told-by-a-pronoun.txt": {"outcome": "affirmed"},
    "outcome-of-a-petition.txt": {"outcome": "dismissed"},
    "allowed-and-remitted.txt": {"outcome": "remanded"},
}


def parse(text, **stated):
    return india.parse_judgment("a", india.normalise(text), stated)


@pytest.mark.parametrize("name", RIGHT)
def test_gives_the_right_value(name):
    case = parse((FOLDER / name).read_text("utf-8"))
    assert {field: getattr(case, field) for field in RIGHT[name]} == RIGHT[name]


@pytest.mark.parametrize(
    ("name", "provision"),
    [
        ("footnote-mark-joins-section-number.pdf", ("Specific Relief Act", "16")),
        ("two-columns-drawn-by-row.pdf", ("Transfer of Property Act", "106")),
    ],
)
def test_a_pdf_gives_its_provision(name, provision):
    case = parse(read_pdf((FOLDER / name).read_bytes()).text)
    assert [(cited.act, cited.article) for cited in case.provisions] == [provision]
    assert case.outcome == "reversed"


@pytest.mark.parametrize("heading_lines", [0, 4], ids=["with a heading", "without"])
def test_front_matter_is_what_the_file_states(heading_lines):
    body = (FOLDER / "front-matter.md").read_text("utf-8").split("# ")[1]
    title, court = "Tarvik Mellani vs State Of Kerala", "Kerala High Court"
    case = parse(body.split("\n", heading_lines)[-1], title=title, date="2012-02-06", court=court)
    assert (case.title, case.date, case.court) == (title, date(2012, 2, 6), court)
    assert case.parties == ("Tarvik Mellani", "State Of Kerala")
    assert case.outcome == "upheld"
