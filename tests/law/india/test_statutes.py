from datetime import date

import pytest

from casekin.core.errors import InputError
from casekin.core.records import Article, Provision
from casekin.law import india


def section(number, text="Words."):
    return f"<section><num>{number}</num><heading>Tolls.-</heading><content><p>{text}</p></content></section>"


def schedule(title, content):
    return f'<component><doc><meta><FRBRalias value="{title}"/></meta><mainBody><article>{content}</article></mainBody></doc></component>'


def act(body, schedules="", title="The Goa Ferries Act, 1962"):
    xml = f"""<akomaNtoso xmlns="http://www.akomantoso.org/2.0"><act><meta><FRBRalias value="{title}"/></meta>
    <body>{body}</body></act><components>{schedules}</components></akomaNtoso>"""
    return india.parse_statute(xml, "file")


def test_reads_akoma_ntoso():
    chapter = f"<chapter><num>II</num><heading>Boats</heading>{section('3-A.')}</chapter>"
    assert act(f"<part><num>I</num><heading>Rivers</heading></part>{chapter}") == [
        Article(
            "Goa Ferries Act",
            "3A",
            "Tolls.\nWords.",
            ("Part I Rivers", "Chapter II Boats"),
            date(1962, 1, 1),
        )
    ]


@pytest.mark.parametrize(
    ("body", "schedules", "numbers"),
    [
        ("1. 2. 1.", "", "1 2"),  # a footnote set as a section
        ("1. 2.", "3. 90. 4.", "1 2 3 4"),  # the act goes on in a "schedule"
        ("1. 2. 1950.", "3.", "1 2 3"),  # a year that began a line
        ("1. 2.", "1. 2. 3.", "1 2"),  # a true schedule
    ],
)
def test_keeps_only_real_sections(body, schedules, numbers):
    inside, outside = ("".join(map(section, part.split())) for part in (body, schedules))
    assert [a.article for a in act(inside, schedule("Schedule", outside))] == numbers.split()


def test_reads_the_orders_of_the_civil_code():
    articles = act(
        section("9."), schedule("ORDER VII Plaint", section("11.")), "Code of Civil Procedure, 1908"
    )
    assert [article.article for article in articles] == ["9", "O7R11"]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<akomaNtoso><act><body>", "broken XML"),
        ("<akomaNtoso>&undefined;</akomaNtoso>", "broken XML"),
        (
            '<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><akomaNtoso>&b;</akomaNtoso>',
            "entities",
        ),
        ('<!DOCTYPE a [<!ENTITY a SYSTEM "absent.txt">]><akomaNtoso>&a;</akomaNtoso>', "entities"),
    ],
)
def test_refuses_bad_xml(xml, cause):
    with pytest.raises(InputError, match=f"ferries .*{cause}"):
        india.parse_statute(xml, "ferries")


def test_other_xml_has_no_sections():
    assert india.parse_statute("<html><body/></html>", "page") == []


def test_deep_nesting_does_not_overflow_the_stack():
    assert len(act("<a>" * 3000 + section("1.") + "</a>" * 3000)) == 1


PART = """PART III
RIGHTS OF TRAVEL
Right to Cross
14. Crossing of rivers.—(1) Every person may cross a
river, subject to article 15.
(2) No toll is due at night.
THE CONSTITUTION OF INDIA
1. Ins. by an amendment.
1[14A. Bridges.—Section 3 of the Goa Ferries Act, 1962 applies to this article and article 14A.]
"""


def test_reads_a_part_of_the_constitution():
    first, second = india.parse_statute(PART, "PART3")
    assert (first.act, first.article, second.article) == ("Constitution of India", "14", "14A")
    assert first.headings == ("Part III Rights of Travel", "Right to Cross")
    assert first.text.startswith(
        "Crossing of rivers.\n(1) Every person may cross a river, subject to article 15.\n(2) No toll"
    )
    assert [india.division_kind(heading) for heading in first.headings] == ["part", "topic"]
    assert india.cross_references(first) == [Provision("Constitution of India", "15")]
    assert india.cross_references(second) == [Provision("Goa Ferries Act", "3")]


def test_reads_an_act_as_text_without_its_contents_or_schedule():
    text = "THE GOA FERRIES ACT, 1962\n1. Title.\n2. Tolls.\n1. Title.—Ferries.\n2. Tolls.—None.\nTHE SCHEDULE\n3. Carts.—Two."
    assert [(a.act, a.text) for a in india.parse_statute(text, "file")] == [
        ("Goa Ferries Act", "Title.\nFerries."),
        ("Goa Ferries Act", "Tolls.\nNone."),
    ]


@pytest.mark.parametrize(
    ("version", "on", "text"),
    [
        ("1956", date(2024, 1, 1), "1956"),
        (None, date(2024, 1, 1), "2013"),
        ("1913", date(1950, 1, 1), None),  # rather none than another section's text
        ("unknown", date(2015, 1, 1), None),
    ],
)
def test_chooses_the_enactment(version, on, text):
    editions = [Article("Companies Act", "10", str(y), (), date(y, 1, 1)) for y in (1956, 2013)]
    found = india.article_in_force(Provision("Companies Act", "10", version), on, editions)
    assert (found and found.text) == text


@pytest.mark.parametrize("encoding", ["cp1252", "latin_1"])
@pytest.mark.parametrize("dash", [b"\xe2\x80\x94", b"\xe2\x80\n\x94"])
def test_a_dash_that_lost_its_encoding(encoding, dash):
    text = (b"PART III\n14. Fair dealing." + dash + b"All shall deal fairly.").decode(encoding)
    [article] = india.parse_statute(text, "PART3")
    assert article.text == "Fair dealing.\nAll shall deal fairly."
