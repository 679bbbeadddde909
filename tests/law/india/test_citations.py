from datetime import date

import pytest

from casekin.law import india
from casekin.law.india.citations import find_citations

ON = date(2005, 5, 1)
SHORT = {
    "Indian Penal Code": "IPC",
    "Code of Criminal Procedure": "CrPC",
    "Code of Civil Procedure": "CPC",
    "Constitution of India": "COI",
}


def short(provision):
    return str(provision).replace(provision.act, SHORT.get(provision.act, provision.act))


def cited(text, on=ON, **options):
    citations = find_citations(india.normalise(text), on, **options).citations
    return "; ".join(dict.fromkeys(short(citation.provision) for citation in citations))


@pytest.mark.parametrize(
    ("text", "provisions"),
    [
        ("under s. 302 read with s. 34, I.P.C.", "IPC:302; IPC:34"),
        ("u/ss. 147, 148 and 302/149 of the Penal Code", "IPC:147; IPC:148; IPC:302; IPC:149"),
        ("Sections 304-B, 498A and 120(B) IPC", "IPC:304B; IPC:498A; IPC:120B"),
        ("Section 304 Part II IPC", "IPC:304"),
        ("Sections 3O2/34 IPC", "IPC:302; IPC:34"),  # a scanner's letter O
        ("Section 269 UA(f) of the Income Tax Act, 1961", "Income-tax Act@1961:269UA"),
        ("s. 138 NI Act", "Negotiable Instruments Act:138"),  # NI is not a suffix
        ("ss. 323 to 325 IPC", "IPC:323; IPC:324; IPC:325"),
        ("ss. 4 to 90 IPC", "IPC:4; IPC:90"),  # a description of the act
        ("sub-section 2 of section 300 IPC", "IPC:300"),
        ("s. 376 IPC and s. 164 Cr.P.C.", "IPC:376; CrPC@1973:164"),
        ("sentenced under IPC, Section 379 to 3 years", "IPC:379"),
        ("Arts. 14, 19(1)(g) and 300-A of the Constitution", "COI:14; COI:19; COI:300A"),
        ("a petition u/art. 226", "COI:226"),
        ("Article 450", ""),  # the Constitution has none
        ("Article 7 of the lease deed. Article 7 forbids it.", ""),
        ("Article 65 of the Schedule to the Limitation Act, 1963", "Limitation Act@1963:Art65"),
        ("The Arms Act and Article 21. Chapter V of the Act is silent.", "COI:21"),
        ("Order XXXIX Rules 1 and 2 CPC", "CPC:O39R1; CPC:O39R2"),
        ("O. 7, r. 11(d)", "CPC:O7R11"),
        ("Rule 23-A of Order XLI of the Code", "CPC:O41R23A"),
        ("s. 9 of the Bombay Police Act", "Bombay Police Act:9"),  # not the Police Act
        ("s. 4 of the U.P. Ferries Act, 1951", "Uttar Pradesh Ferries Act:4"),
        ("s. 4 of the Kerala Ferries (Tolls) Act", "Kerala Ferries Tolls Act:4"),
        ("see 321 U. S. 414, under the Arms Act", ""),
        ("s. 12 of the Act", ""),  # no act is ever named
    ],
)
def test_finds_cited_provisions(text, provisions):
    assert cited(text) == provisions


@pytest.mark.parametrize(
    ("rest", "act"),
    [
        ("s. 7 of the Act", "Goa Ferries Act"),  # as defined, though another came since
        ("s. 7 of the said Act", "Assam Tolls Act"),
        ("s. 7 of the Tolls Act", "Assam Tolls Act"),
        ("s. 7 of the 1962 Act", "Goa Ferries Act"),
        ("s. 7 of the Act of 1970", "Assam Tolls Act"),
        ("Section 7 is plain. So is s. 7 of the Ferries Act.", "Goa Ferries Act"),
    ],
)
def test_resolves_short_names(rest, act):
    opening = (
        "He sued under the Goa Ferries Act, 1962 (hereinafter referred to as 'the Act'). "
        "She relied on the Assam Tolls Act, 1970. We turn to "
    )
    assert cited(opening + rest) == f"{act}:7"


def test_an_alias_need_not_resemble_its_act():
    text = "The Goa Ferries Act, 1962 (for short 'the Boat Act') and the Arms Act apply. "
    assert cited(text + "He broke s. 3 of the Boat Act.") == "Goa Ferries Act:3"


def test_only_a_criminal_court_leaves_the_codes_unsaid():
    text = "Charged under s. 302, he was examined under s. 313."
    assert cited(text, criminal=True) == "IPC:302; CrPC@1973:313"
    assert cited(text) == ""


@pytest.mark.parametrize(
    ("text", "on", "provision"),
    [
        ("s. 342 Cr.P.C.", date(1965, 1, 1), "CrPC@1898:342"),
        ("s. 342 Cr.P.C.", date(1976, 1, 1), "CrPC@unknown:342"),  # old appeals are still heard
        ("s. 342 Cr.P.C.", date(1990, 1, 1), "CrPC@1973:342"),
        ("s. 342 Cr.P.C.", None, "CrPC@unknown:342"),
        ("s. 342 of the Code of Criminal Procedure, 1898", ON, "CrPC@1898:342"),
        ("s. 342 of the Code of Criminal Procedure, 1974", None, "CrPC@1973:342"),  # Act 2 of 1974
        ("s. 342 of the old Cr.P.C.", ON, "CrPC@1898:342"),
        ("s. 34 of the Arbitration and Conciliation Act", ON, "Arbitration Act@1996:34"),
        (
            "s. 8 of the Representation of the People Act",
            ON,
            "Representation of the People Act@1951:8",
        ),
        ("s. 2 of the Finance Act, 1994", ON, "Finance Act@1994:2"),
        ("s. 302 of the Indian Penal Code, 1860", ON, "IPC:302"),  # one numbering, so no version
    ],
)
def test_tells_re_enacted_acts_apart(text, on, provision):
    assert cited(text, on) == provision


def test_keeps_the_span_the_subsection_and_acts_cited_whole():
    text = "The Customs Act aside, s. 25(1)(a) of the Arms Act applies."
    (citation,), (whole,) = find_citations(text, ON)
    assert (citation.span.of(text), citation.paragraphs) == ("s. 25(1)(a) of the Arms Act", (1,))
    assert whole.value == "Customs Act"


@pytest.mark.parametrize(
    ("typed", "provision"),
    [
        ("IPC:302", "IPC:302"),
        ("ipc 498-a", "IPC:498A"),
        ("302 IPC", "IPC:302"),
        ("s. 138 NI Act", "Negotiable Instruments Act:138"),
        ("Article 21", "COI:21"),
        ("Order 7 Rule 11", "CPC:O7R11"),
        ("CPC:O7R11", "CPC:O7R11"),
        ("CrPC:482", "CrPC:482"),  # every version
        ("CrPC@1898:342", "CrPC@1898:342"),
        ("Section 5 of the Limitation Act, 1908", "Limitation Act@1908:5"),
        ("Limitation Act:Art65", "Limitation Act:Art65"),
        ("CrPC@new:482", None),
        ("s. 302", None),
        ("murder", "IPC:302"),
        ("a murder at the ferry", None),
        ("刑法:264", None),
        ("", None),
    ],
)
def test_finds_the_provision_that_a_user_types(typed, provision):
    found = india.find_provision(typed)
    assert (found and short(found)) == provision
    assert not found or india.find_provision(str(found)) == found
