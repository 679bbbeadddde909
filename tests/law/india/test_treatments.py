import pytest

from casekin import Library
from casekin.law import india
from tests.samples import write

TARA = "Tara Naik v. State of Goa, (2001) 9 SCC 901"
HARI = "Hari Kamat v. Zenith Mills, (2003) 9 SCC 902"
NOTED = "noted as overruled"


def judgment(title, year, body, court="Supreme Court of India"):
    heading = f"{title}\n{court}\n2 March {year}\nCr.A. No. {year} of 2000"
    return (
        f"{heading}\nThe Judgment was delivered by : A. Rao, J.\n{body}\nThe appeal is dismissed."
    )


def treatments(sentences):
    body = f"1. We have read {TARA}. We have also read {HARI}.\n2. {sentences}"
    case = india.parse_judgment("1", judgment("Om Shet v State of Goa", 2015, body), {})
    return [(p.name.split()[0], p.treatment, case.text) for p in case.precedents if p.treatment]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (f"We therefore overrule the decision in {TARA}.", {"Tara": "overruled"}),
        (f"{TARA} is hereby overruled.", {"Tara": "overruled"}),
        ("Tara Naik's case (supra) does not lay down the correct law.", {"Tara": "overruled"}),
        (
            "Tara Naik and Hari Kamat were wrongly decided.",
            {"Tara": "overruled", "Hari": "overruled"},
        ),
        ("As we have said, Naik's case was not correctly decided.", {"Tara": "overruled"}),
        (f"We have read {TARA} again. That decision is overruled.", {"Tara": "overruled"}),
        (f"{TARA} was overruled in {HARI}.", {"Tara": NOTED}),  # not the one that overrules
        (f"{HARI} overruled the judgment in {TARA}.", {"Tara": NOTED}),
        ("Tara Naik stands overruled by a larger Bench.", {"Tara": NOTED}),
        ("A larger Bench held that Tara Naik was wrongly decided.", {"Tara": NOTED}),
        ('The Bench ended thus:\n"The decision in Tara Naik is overruled."', {"Tara": NOTED}),
        (f"A Bench overruled the said decision in {HARI}.", {}),
        ("The High Court held that Tara Naik does not lay down good law.", {}),
        ("Counsel contended that Tara Naik was wrongly decided.", {}),
        ("It is submitted that the judgment in Tara Naik has been overruled.", {}),
        ("Tara Naik has not been overruled.", {}),
        ("That Bench has not expressly overruled Tara Naik.", {}),
        ("We do not think that Tara Naik was wrongly decided.", {}),
        ("Tara Naik binds us until Tara Naik is overruled.", {}),
        ("The question is whether Tara Naik was wrongly decided.", {}),
        ("Tara Naik is not good law, we fear, so we refer it to a larger Bench.", {}),
        ("The objection raised in Tara Naik was overruled.", {}),
        ("Relying on Tara Naik, we overrule the objection.", {}),
        ("Tara Naik is no longer good law after the amendment.", {}),
        ("In my opinion Tara Naik was wrongly decided.", {}),
        ("So ordered.\nB. Sen, J. (dissenting)\n3. Tara Naik was wrongly decided.", {}),
        (
            "So be it.\nB. Sen, J. (dissenting)\n3. No.\nC. Das, J.\n4. Tara Naik is overruled.",
            {"Tara": "overruled"},
        ),
        (
            "The decision in Tara Naik relied on by counsel is distinguishable.",
            {"Tara": "distinguished"},
        ),
        ("Hari Kamat's case has no application here.", {"Hari": "distinguished"}),
        ("Tara Naik is not distinguishable.", {}),
        ("It was urged that Tara Naik is clearly distinguishable.", {}),
        ("Following Tara Naik (supra), we quash the order.", {"Tara": "followed"}),
        ("The point is covered by the decision of this Court in Hari Kamat.", {"Hari": "followed"}),
        ("We are unable to agree with the view taken in Tara Naik.", {}),
        ("The Tribunal, following Tara Naik, gave the award that we now review.", {}),
    ],
)
def test_reads_a_treatment(sentences, expected):
    assert {name: treatment.kind for name, treatment, _ in treatments(sentences)} == expected


def test_keeps_the_sentence():
    sentence = f"We overrule {TARA}, for s. 7 says otherwise."
    [(_, treatment, text)] = treatments(f"That is enough. {sentence} No costs.")
    assert treatment.span.of(text) == sentence


def test_a_library_flags_an_overruled_case(tmp_path):
    overruling = f"The decision in {TARA} is overruled."
    high = "High Court of Bombay"
    for name, text in {
        "tara": judgment("Tara Naik v State of Goa", 2001, "1. The boatman overloaded a ferry."),
        "follows": judgment("Lila Rane v State of Goa", 2002, f"1. We follow {TARA}."),
        "doubts": judgment("Anil Varma v State of Goa", 2003, f"1. {TARA} is not good law.", high),
        "overrules": judgment("Om Shet v State of Goa", 2005, f"1. A barge sank. {overruling}"),
        "notes": judgment("Ravi Pai v State of Goa", 2007, f"1. {TARA} was overruled in 2005."),
    }.items():
        write(tmp_path, f"cases/{name}.txt", text)
    with Library.open(tmp_path / "library", create=True) as library:
        library.add(tmp_path / "cases")
        hit = library.search("The boatman overloaded a ferry.", k=1).hits[0]
        first, second = hit.history.overruled
        assert (first.by.title, first.kind, first.passage) == (
            "Om Shet v State of Goa",
            "overruled",
            overruling,
        )
        assert (second.by.date.year, second.kind) == (2007, NOTED)
        assert (hit.history.finality, hit.history.instances) == ("unverified", ())
        assert not library.history(first.by).overruled
        said = library.links(hit.case).treatments.values()
        assert {t.by.date.year: t.kind for t in said} == {
            2002: "followed",
            2005: "overruled",
            2007: NOTED,
        }
        assert library.links(first.by).treatments[hit.id].passage == overruling
