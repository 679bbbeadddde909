from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casekin.core.records import Span
from casekin.law import india, jurisdiction_of
from casekin.law.dated import DatedLaw
from casekin.law.india.dates import read_date
from tests.samples import judgment

BODY = """1. The appellant stabbed a boatman at the ferry and was convicted under s. 302 IPC. The High Court upheld the conviction, and he has come here by special leave.
2. Learned counsel for the appellant submitted that the night was dark, and relied on Tara v. Om, (1991) 9 SCC 901. The lamp was lit.
3. In the result, the appeal is dismissed."""
REPORT = f"""Anil Varma v State of Goa
Supreme Court of India

2 March 2015
Cr.A. No. 9001 of 2012
The Judgment was delivered by : A. Rao, J.
{BODY}"""
COVER = f"""REPORTABLE
IN THE HIGH COURT OF KERALA AT ERNAKULAM
CRIMINAL APPEAL NO. 9001 OF 2012
Anil Varma ...Appellant(s)
VERSUS
State of Kerala ...Respondent(s)
J U D G M E N T
{BODY}
Dated: March 2, 2015"""
WEB = f"""Anil Varma vs State of Goa on 2 March, 2015
Equivalent citations: AIR 2015 SC 9001
Supreme Court of India
JUDGMENT
{BODY}"""


def parse(text, **stated):
    return india.parse_judgment("a", india.normalise(text), stated)


@pytest.mark.parametrize(
    ("text", "title", "court", "level", "number"),
    [
        (
            REPORT,
            "Anil Varma v State of Goa",
            "Supreme Court of India",
            "supreme",
            "Cr.A. No. 9001 of 2012",
        ),
        (
            COVER,
            "Anil Varma v. State of Kerala",
            "High Court of Kerala at Ernakulam",
            "high",
            "CRIMINAL APPEAL NO. 9001 OF 2012",
        ),
        (WEB, "Anil Varma vs State of Goa", "Supreme Court of India", "supreme", None),
    ],
    ids=["report", "cover", "web"],
)
def test_reads_the_heading(text, title, court, level, number):
    case = parse(text)
    assert (case.title, case.court, case.court_level) == (title, court, level)
    assert (case.case_number, case.date, case.parties[0]) == (
        number,
        date(2015, 3, 2),
        "Anil Varma",
    )
    assert [precedent.name for precedent in case.precedents] == ["Tara v. Om"]


def test_finds_the_sections():
    case = parse(REPORT)
    assert case.kind == "criminal"
    assert case.section("facts").startswith("1. The appellant")
    assert case.section("reasoning").startswith("2. Learned counsel")
    assert case.section("verdict").startswith("3. In the result")


@pytest.mark.parametrize(
    ("order", "outcome"),
    [
        ("The appeal is partly allowed. No costs.", "changed"),
        ("We allow the appeal in part.", "changed"),
        ("Leave was allowed. The appeal is dismissed.", "affirmed"),
        ("The appeal is dismissed and the tenant is allowed three months to vacate.", "affirmed"),
        ("We dismiss the appeal but allow the tenant to stay until May.", "affirmed"),
        ("The appeal is disposed of and the tenant is allowed three months to vacate.", None),
        ("The appeal cannot be allowed and is dismissed.", "affirmed"),
        ("The appeal is dismissed. The fine shall be remitted to the complainant.", "affirmed"),
        ("The appeal is dismissed. The appellant shall be remanded to custody.", "affirmed"),
        ("The appeal is dismissed, as we see no reason to remand the case.", "affirmed"),
        ("We find no merit in the appeal and dismiss it.", "affirmed"),
        ("Civil Appeal No. 12 of 2001 is allowed.", "reversed"),
        ("The appeal is allowed and the suit is dismissed.", "reversed"),
        ("We allow the appeal and remit the matter to the Tribunal.", "remanded"),
        ("The appeal is allowed. The case is, accordingly, remanded.", "remanded"),
    ],
)
def test_reads_what_the_appeal_did(order, outcome):
    assert (
        parse(REPORT.replace("In the result, the appeal is dismissed.", order)).outcome == outcome
    )


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("IPC:302", "2024-07-01"),
        ("s. 3 Evidence Act", "2024-07-01"),
        ("s. 145 Code of Criminal Procedure, 1973", "2024-07-01"),
        ("s. 145 Code of Criminal Procedure, 1898", "1974-04-01"),
    ],
)
def test_a_repealed_code_is_marked_with_its_own_day(name, day):
    assert DatedLaw(india).marked(india.find_provision(name)).endswith(f"(repealed {day})")


def test_the_narrative_tells_the_facts_without_the_law():
    told = india.narrative(parse(REPORT))
    assert told.startswith("The appellant stabbed a boatman at the ferry and was convicted. ")
    assert "SCC" not in told


def test_a_files_fields_fill_what_the_text_lacks():
    case = parse(BODY, title="Anil v. Goa", date="2015-03-02", court="Bombay High Court")
    assert (case.parties, case.date, case.court_level) == (
        ("Anil", "Goa"),
        date(2015, 3, 2),
        "high",
    )


@given(st.lists(st.sampled_from([*REPORT.split(" "), *COVER.split("\n"), "\n", "(", "Act", "'"])))
def test_every_span_lies_in_the_text(words):
    case = parse(" ".join(words))
    found = [*case.citations, *case.precedents, *case.mentions]
    for span in [*case.sections.values(), *(one.span for one in found)]:
        assert 0 <= span.start <= span.end <= len(case.text)
    india.narrative(case)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("02.03.2015", date(2015, 3, 2)),  # the day comes first
        ("2nd day of March, 2015", date(2015, 3, 2)),
        ("Sept. 2, 2015", date(2015, 9, 2)),
        ("31/02/2015", None),
    ],
)
def test_reads_dates(text, day):
    assert read_date(text) == day


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Crl.A. No. 9001/2012", "Criminal Appeal No. 9001 of 2012"),
        ("SLP (C) No. 77 of 2012", "Special Leave Petition (Civil) No. 77 of 2012"),
        ("M/s. Om Pvt. Ltd. & Ors. vs. State of U.P.", "Om Limited v State of Uttar Pradesh"),
    ],
)
def test_two_spellings_have_one_key(one, other):
    assert india.name_key(one) == india.name_key(other)


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ("the “Act” &amp; the ﬁne", 'the "Act" & the fine'),
        ("Tara â€” a clerk", "Tara — a clerk"),
        ("a cut \ud83d emoji", "a cut emoji"),
        ("One.\n\nPage 2 of 9\n\nTwo.", "One.\nTwo."),
        (
            "The boatman had tied up at the steps when the\nappellant came down from the market with a\nlamp.",
            "The boatman had tied up at the steps when the appellant came down from the market with a lamp.",
        ),
    ],
)
def test_normalises(saved, text):
    assert india.normalise(saved) == text


@pytest.mark.parametrize(
    ("text", "jurisdiction"),
    [
        (REPORT, "india"),
        (BODY, "india"),  # no heading, but a court's words
        ("1. Short title.—This Act may be called the Ferries Act.", "india"),
        ("<akomaNtoso/>", "india"),
        (judgment(), "china"),
        ("Minutes of the rowing club. The learned treasurer spoke.", None),
        (f"How to ingest:\n```\n{REPORT}\n```", None),
    ],
    ids=["report", "bare", "act", "xml", "chinese", "minutes", "manual"],
)
def test_recognises_the_jurisdiction(text, jurisdiction):
    assert jurisdiction_of(text) == jurisdiction


def test_counts_stems_and_section_numbers():
    counts = india.count_words("The tenants evicted a Tenant on 12 May under s. 106")
    assert counts == {"tenant": 2, "evict": 1, "106": 1}


def test_finds_a_term_in_any_of_its_forms():
    text = "Evicted, he fought the eviction."
    uses = india.word_finder(["evict"])(text, Span(0, len(text)))
    assert [text[start:end] for start, end, _ in uses] == ["Evicted", "eviction"]
