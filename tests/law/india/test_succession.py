import json
from datetime import date

import pytest

from casekin.core.errors import InputError
from casekin.core.records import Provision
from casekin.law import india
from casekin.law.india import acts, fates, sections
from casekin.law.india.citations import find_citations
from scripts.india_codes import compare, published_links, table_rows

TODAY = date(2026, 7, 1)
SHORT = {
    "Bharatiya Nyaya Sanhita": "BNS",
    "Bharatiya Nagarik Suraksha Sanhita": "BNSS",
    "Bharatiya Sakshya Adhiniyam": "BSA",
    "Indian Penal Code": "IPC",
    "Code of Criminal Procedure": "CrPC",
    "Prevention of Corruption Act": "PCA",
}


def short(provision):
    return str(provision).replace(provision.act, SHORT.get(provision.act, provision.act))


@pytest.mark.parametrize(
    ("name", "on", "state", "day"),
    [
        ("IPC:302", "2024-06-30", "in force", None),
        ("IPC:302", "2024-07-01", "repealed", "2024-07-01"),
        ("IPC:161", "2000-01-01", "repealed", "1988-09-09"),  # before the rest of its code
        ("BNS:103", "2024-06-30", "not yet in force", "2024-07-01"),
        ("BNS:103", "2024-07-01", "in force", None),
        ("BNS:420", "2025-01-01", "unknown", None),  # it has no such section
        ("CrPC@1898:342", "2000-01-01", "repealed", "1974-04-01"),
        ("CrPC@unknown:342", "2000-01-01", "unknown", None),
        ("CrPC@unknown:342", "2025-01-01", "repealed", "2024-07-01"),  # whichever was meant
        ("Companies Act@1956:397", "2025-01-01", "superseded", "2014-04-01"),
        ("Companies Act@1882:5", "2025-01-01", "unknown", None),
        ("Motor Vehicles Act@1939:95", "2025-01-01", "superseded", "1989-07-01"),
        ("Income-tax Act@1961:147", "2026-03-31", "in force", None),
        ("Income-tax Act@1961:147", "2026-04-01", "superseded", "2026-04-01"),
        ("Land Acquisition Act:4", "2025-01-01", "repealed", "2014-01-01"),
        ("Article 31", "2025-01-01", "repealed", "1979-06-20"),
        ("Article 21", "2025-01-01", "in force", None),
        ("Advocates Act:35", "1961-06-01", "unknown", None),  # only its year is known
        ("Goa Ferries Act:7", "2025-01-01", "unknown", None),
    ],
)
def test_status(name, on, state, day):
    status = india.status(india.find_provision(name), date.fromisoformat(on))
    assert status == (state, day and date.fromisoformat(day))


@pytest.mark.parametrize(
    ("name", "year", "meant"),
    [
        ("CrPC:482", 1960, "CrPC@1898:482"),
        ("CrPC:482", 2026, "CrPC@1973:482"),  # the last of that name, though it is repealed
        ("CrPC@1898:342", 2026, "CrPC@1898:342"),
        ("IPC:302", 2026, "IPC:302"),
    ],
)
def test_a_name_means_the_enactment_of_the_day(name, year, meant):
    assert short(india.in_edition(india.find_provision(name), date(year, 1, 1))) == meant


@pytest.mark.parametrize(
    ("name", "year", "expected"),
    [
        ("IPC:420", 2026, [("BNS:318", "official table", "moved")]),
        ("IPC:509", 2026, [("BNS:79", "official table", "reworded")]),
        ("IPC:406", 2026, [("BNS:316", "official table", "changed")]),
        ("IPC:211", 2026, [("BNS:248", "model-written table", "changed")]),  # misprinted as 246
        ("CrPC:482", 2026, [("BNSS:528", "official table", "reworded")]),
        ("CrPC:41A", 2026, [("BNSS:35", "official table", None)]),  # its text is missing
        ("IEA:106", 2026, [("BSA:109", "official table", "moved")]),
        ("CrPC@1898:561A", 2000, [("CrPC@1973:482", "model-written table", None)]),
        ("CrPC@1898:561A", 2026, [("BNSS:528", "model-written table", None)]),
        ("IPC:161", 2026, [("PCA@1988:7", "model-written table", None)]),
        ("IPC:420", 2020, None),  # still in force
        *((f"IPC:{number}", 2026, []) for number in ("124A", "309", "377", "497")),
        ("Companies Act@1956:397", 2026, None),
        ("CrPC@unknown:342", 2026, None),
    ],
)
def test_counterparts(name, year, expected):
    found = india.counterparts(india.find_provision(name), date(year, 1, 1))
    assert (found and [(short(c.provision), c.origin, c.change) for c in found]) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BNSS:482", ["CrPC@1973:438"]),
        ("BNSS:528", ["CrPC@1973:482", "CrPC@1898:561A"]),
        ("BNS:318", ["IPC:415", "IPC:417", "IPC:418", "IPC:420"]),
        ("BNS:152", []),  # not sedition under another number
    ],
)
def test_predecessors(name, expected):
    assert [short(c.provision) for c in india.predecessors(india.find_provision(name))] == expected


def test_a_change_of_substance_has_its_note_both_ways():
    [forwards] = india.counterparts(india.find_provision("IPC:320"), TODAY)
    [backwards] = india.predecessors(forwards.provision)
    assert "fifteen days" in forwards.note["en"] and backwards.note == forwards.note


def test_the_tables_name_acts_as_the_parser_does():
    for provision in [*fates._fates(), *sections.successors()]:
        assert acts.read_act(provision.act).name == provision.act
        assert provision.version in (acts.enactments(provision.act) or [None])
    assert all(sections.successors()[old] for old in sections._notes())


@pytest.mark.parametrize(
    ("written", "provision"),
    [
        ("Section 482 BNSS", "BNSS:482"),
        ("s. 103(1) of the BNS", "BNS:103"),
        ("u/s 318(4) BNS", "BNS:318"),
        ("Section 103 of the Bharatiya Nyaya Sanhita, 2023", "BNS:103"),
        ("Section 483 of Bhartiya Nagrik Suraksha Sanhita 2023", "BNSS:483"),
        ("Section 63 of the Bharatiya Sakshya Adhiniyam", "BSA:63"),
        ("Section 482 B.N.S.S.", "BNSS:482"),
        ("Section 85 B.N.S.", "BNS:85"),
        ("Sec. 63 BSA", "BSA:63"),
        ("section 482 bnss", "BNSS:482"),
        ("Section 482BNSS", "BNSS:482"),
        ("BNSS:482", "BNSS:482"),
        ("BNSS 482", "BNSS:482"),
        ("BNS-103", "BNS:103"),
        ("BNSS Section 482", "BNSS:482"),
        ("103(1) BNS", "BNS:103"),
        ("Section 304-I IPC", "IPC:304"),  # its Part I
    ],
)
def test_reads_the_new_codes_typed_and_in_a_judgment(written, provision):
    assert short(india.find_provision(written)) == provision
    cited = find_citations(f"He moved the court under {written} last week.", TODAY, criminal=True)
    assert [short(citation.provision) for citation in cited.citations] == [provision]


@pytest.mark.parametrize(
    ("text", "provisions"),
    [
        ("u/ss. 115(2), 352 and 3(5) BNS", "BNS:115 BNS:352 BNS:3"),
        ("under Section 482 Cr.P.C./528 BNSS", "CrPC@1973:482 BNSS:528"),
        ("under s. 438 CrPC (now s. 482 BNSS)", "CrPC@1973:438 BNSS:482"),
        ("The BNSS governs this petition under s. 482.", "BNSS:482"),
        ("He is charged under s. 85 BNS, and applies under s. 482.", "BNS:85"),
        ("He applies under s. 482.", "CrPC@1973:482"),
        ("The BNS 2023 came into force.", ""),
    ],
)
def test_keeps_the_old_and_new_codes_apart(text, provisions):
    cited = find_citations(text, TODAY, criminal=True).citations
    assert [short(citation.provision) for citation in cited] == provisions.split()


SHORT_TITLE = "This Act may be called the Goa Ferries Act, 1962."
RULE = "No boatman shall overload a ferry."
PRINTED = [
    (None, "CONTENTS\n1. Short title.\n2. Overloading.\nBE it enacted as follows:-"),
    ("1", f"1. Short title.-{SHORT_TITLE}"),
    ("2", "2. Overloading.-No boatman shall"),
    ("1", "1. 1st May, vide notification No. 9, see Gazette, sec. 3(ii).\n17\noverload a ferry."),
    ("2", "STATEMENT OF OBJECTS AND REASONS\n3. Ferries sink.-That is bad."),
]
ROWS = [(1, "Short title", SHORT_TITLE), (2, "Overloading", RULE)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"Section": n, "section_title": h, "section_desc": t} for n, h, t in ROWS]),
        "Section,Section_name,Description\n" + "\n".join(f'{n},{h},"{t}"' for n, h, t in ROWS),
        "\n".join(json.dumps({"section": n, "text": t}) for n, t in PRINTED),
    ],
)
def test_reads_an_act_from_a_table(text):
    assert india.recognises(text)
    assert [(a.act, a.article, a.text) for a in india.parse_statute(text, "file")] == [
        ("Goa Ferries Act", "1", f"Short title.\n{SHORT_TITLE}"),
        ("Goa Ferries Act", "2", f"Overloading.\n{RULE}"),
    ]


def test_a_table_of_no_act_has_no_articles():
    assert india.parse_statute("section,text\n1,Buy milk.", "errands") == []
    with pytest.raises(InputError):
        india.parse_statute('[{"section": 1, "text": "cut sh', "ipc")


@pytest.mark.parametrize(
    ("new", "is_shared", "change"),
    [
        (
            "Whoever breaks sub-section (2) of section 9 of this Sanhita pays ten rupees.",
            False,
            "same",
        ),
        ("Whoever wilfully breaks section 9 of this Sanhita pays ten rupees.", False, "reworded"),
        ("Whoever breaks section 9 of this Sanhita pays fifty rupees.", False, "changed"),
        (
            "(1) Boats float.\n(2) Whoever breaks section 9 of this Sanhita pays ten rupees.",
            True,
            "same",
        ),
        (
            "(1) Boats float.\n(2) Whoever breaks section 9 of this Sanhita pays ten rupees.",
            False,
            "reworded",
        ),
    ],
)
def test_compares_wording(new, is_shared, change):
    old = "Penalty.\nWhoever breaks section 7 of this Code pays ten rupees."
    assert compare(old, f"Fine.\n{new}", is_shared=is_shared) == change


def test_mends_a_published_table(tmp_path):
    (tmp_path / "table.csv").write_text("new,old\n5(1),1\n5,2\nDeleted,3\n7,New Section\n")
    old = {"1": f"A.\n{RULE}", "2": "B.\nEvery ferry has a bell.", "3": "C.\nOars are red."}
    new = {"5": old["1"], "6": old["2"], "7": "D.\nTickets are sold ashore."}
    published = published_links(tmp_path / "table.csv")
    rows = list(table_rows(published, {"2": ["6"]}, old, new))
    assert rows == ["1 5 moved", "2 6 moved *", "3 -", "- 7"]
    with pytest.raises(SystemExit, match="4"):
        list(table_rows(published, {}, old | {"4": "E.\nUnlisted."}, new))


def test_an_act_as_a_whole():
    assert india.status(Provision("Bharatiya Nyaya Sanhita", ""), TODAY).state == "in force"
