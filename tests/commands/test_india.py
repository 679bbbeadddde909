"""An Indian library, from the files to the graph."""

import re
import shutil

import pytest

from casekin import Library
from tests.output.reading import text_of
from tests.samples import judgment, lines, write

ACT = """<akomaNtoso xmlns="http://www.akomantoso.org/2.0"><act>
<meta><FRBRalias value="The Goa Ferries Act, 1962"/></meta>
<body><chapter><num>II</num><heading>Safety</heading>
<section><num>7.</num><heading>Overloading</heading><content><p>No boatman shall overload a ferry.</p></content></section>
<section><num>8.</num><heading>Penalty</heading><content><p>A breach of section 7 is punished with a fine.</p></content></section>
</chapter></body></act></akomaNtoso>"""
FERRY = "s. 7 of the Goa Ferries Act, 1962"
CASES = {
    "ferry": ("Tara Naik", "The boatman overloaded the ferry, which sank in the river.", FERRY),
    "barge": (
        "Hari Kamat",
        "The boatman overloaded a ferry with cattle. See Tara Naik v. State of Goa, (2001) 9 SCC 901.",
        FERRY,
    ),
    "knife": (
        "Om Shet",
        "The accused stabbed his neighbour with a knife, and he died.",
        "s. 302 IPC",
    ),
    "axe": ("Lila Rane", "The accused killed a shepherd with an axe out of enmity.", "s. 302 IPC"),
    "cheque": (
        "Anil Varma",
        "A cheque for Rs. 50,000 was dishonoured by the bank.",
        "s. 138 NI Act",
    ),
}


def write_cases(tmp_path):
    for place, (name, (party, facts, law)) in enumerate(CASES.items(), start=1):
        heading = f"{party} v State of Goa\nSupreme Court of India\n2 March 200{place}\nCr.A. No. 900{place} of 2000"
        body = f"1. {facts} The appellant was convicted under {law}.\n2. We find no error.\n3. The appeal is dismissed."
        write(
            tmp_path,
            f"cases/{name}.txt",
            f"{heading}\nThe Judgment was delivered by : A. Rao, J.\n{body}",
        )
    write(tmp_path, "acts/ferries.xml", ACT)


def test_an_indian_library(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CASEKIN_LIBRARY", str(tmp_path / "library"))
    write_cases(tmp_path)

    def output(*arguments):
        status, out, err = run(*arguments)
        assert status == 0, err
        return " ".join(out.split())

    output("ingest", "cases", "--statutes", "acts")
    assert "1. Om Shet v State of Goa" in output("search", "he stabbed a neighbour with a knife")
    assert "1. Anil Varma" in output("search", "Criminal Appeal No. 9005 of 2000")
    inferred = output("statutes", "an overloaded ferry sank", "-k", "1")
    assert (
        "Goa Ferries Act:7 (status unknown) Chapter II Safety Overloading. No boatman" in inferred
    )

    counted = output("stats", "--provision", "IPC:302")
    assert "Cases 2 (few)" in counted and "judgment below affirmed 100.0% (2)" in counted
    assert "No figure counts" not in counted

    stats = output("graph", "stats")
    assert "1 case cites case" in stats  # the precedent was found in the library
    assert "1 provision cites provision" in stats
    citing = re.search(r"id (\w+)", output("search", "Hari Kamat", "-k", "1"))[1]
    path = output("graph", "path", citing, "s. 8 of the Goa Ferries Act")
    assert re.search("Hari Kamat.*Goa Ferries Act:7.*Goa Ferries Act:8", path)

    status, _, err = run("ingest", write(tmp_path, "chinese.txt", judgment()))
    assert status == 1
    assert "it is Chinese law, and this library holds Indian law" in err


@pytest.fixture
def indian(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEKIN_LIBRARY", str(tmp_path / "library"))
    write_cases(tmp_path)
    with Library.open(tmp_path / "library", create=True) as library:
        library.add(tmp_path / "cases", statutes=tmp_path / "acts")
        yield library


def test_a_precedent_gains_from_the_cases_that_cite_it(indian):
    hits = indian.search("cattle", within=indian.ids()).hits
    cited = [hit for hit in hits if hit.signals["cited"]]
    assert [hit.title for hit in cited] == ["Tara Naik v State of Goa"]
    assert "cited" in {reason.kind for reason in cited[0].reasons}
    assert indian.rank("cattle", within=[cited[0].id]).scores[0] == cited[0].score


def test_eval_aila_aligns_statutes_by_their_text(run, indian, tmp_path):
    right = indian.rank("cattle").ids[0]
    queries = "AILA_Q1||A cheque bounced.\r\nAILA_Q11||A boatman overloaded it. The cattle drowned, and the drowned cattle were buried.\r\n"
    write(tmp_path, "aila/Query_doc.txt", queries)
    cases = (f"AILA_Q11 Q0 {case} {int(case == right)}" for case in indian.ids())
    write(tmp_path, "aila/relevance_judgments_priorcases.txt", "\n".join(cases))
    write(tmp_path, "aila/relevance_judgments_statutes.txt", "AILA_Q11 Q0 S2 1\nAILA_Q11 Q0 S1 0")
    write(
        tmp_path, "aila/Object_statutes/S1.txt", "Title: Cattle\nDesc: Drowned cattle are buried."
    )
    overloading = "Title: Overloading\nDesc: No boatman shall overload a ferry."
    write(tmp_path, "aila/Object_statutes/S2.txt", overloading)
    rows = {
        (r["protocol"], r["system"]): r for r in lines(run("eval", "aila", "aila", "--json")[1])
    }
    assert rows["precedents", "bm25"]["metrics"]["MAP"] == 1
    assert [rows["statutes", name]["metrics"]["MAP"] for name in ("default", "bm25")] == [1, 0.5]
    assert rows["statutes", "default"]["details"]["aligned to a provision"] == 1


def test_eval_similarity(run, indian, tmp_path):
    shutil.copytree(tmp_path / "cases", tmp_path / "pairs/documents")
    scores = "ferry,barge,0.9\nknife,axe,0.9\nferry,axe,0\ncheque,knife,0.1\n"
    write(tmp_path, "pairs/similarity_scores.csv", scores)
    rows = lines(run("eval", "similarity", "pairs", "--json")[1])
    coupling = [row for row in rows if row["system"] == "bibliographic coupling"]
    assert [row["details"]["pairs connected"] for row in coupling] == [1, 2]
    assert coupling[0]["metrics"]["pearson"] == 0 < 0.8 < coupling[1]["metrics"]["pearson"]
    trained = next(row for row in rows if "train similarity" in row["system"])
    assert trained["metrics"]["pearson"] > 0.8


def test_a_new_code_finds_the_old_sections_cases_and_an_overruling_is_shown(run, tmp_path):
    overruling = "The decision in Om Shet v. State of Goa, (2001) 9 SCC 901 is overruled."
    bodies = {
        "Om Shet": "He sought bail before his arrest under s. 438 Cr.P.C.",
        "Lila Rane": "She asked to quash the complaint under s. 482 Cr.P.C.",
        "Ravi Pai": f"A ferry sank, which is an offence under s. 304A IPC. {overruling}",
    }
    for year, (party, body) in enumerate(bodies.items(), start=2001):
        heading = f"{party} v State of Goa\nSupreme Court of India\n2 March {year}"
        text = f"{heading}\nThe Judgment was delivered by : A. Rao, J.\n1. {body}\n2. Dismissed."
        write(tmp_path, f"cases/{year}.txt", text)
    library = ("--library", tmp_path / "library")
    run("ingest", "cases", *library)
    [hit] = lines(run("search", "Section 482 BNSS", "--json", *library)[1])[0]["hits"]
    assert hit["title"] == "Om Shet v State of Goa"
    assert [(own["kind"], own["passage"]) for own in hit["overruled"]] == [
        ("overruled", overruling)
    ]
    assumed = run("search", "complaint", "--assume", "BNSS 482", "--json", *library)[1]
    assert {own["title"]: own["signals"]["graph"] > 0.3 for own in lines(assumed)[0]["hits"]} == {
        "Om Shet v State of Goa": True,
        "Lila Rane v State of Goa": False,
        "Ravi Pai v State of Goa": False,
    }
    shown = " ".join(run("search", "Section 438 CrPC", "--report", "r.docx", *library)[1].split())
    assert "OVERRULED by Ravi Pai" in shown and "Bharatiya Nagarik Suraksha Sanhita:482" in shown
    assert overruling in text_of(tmp_path / "r.docx")


def test_a_section_inside_a_question_is_no_name(indian):
    result = indian.search("the knife and the axe under section 302 IPC")
    assert [own.provision.article for own in result.provisions if own.score == 1] == ["302"]
    assert not indian.statutes("bail section 37 NDPS Act", k=5)[0].references


def test_the_static_encoder_counts_more_between_whole_judgments(empty, tmp_path):
    write_cases(tmp_path)
    case = empty.get(empty.add(tmp_path / "cases")[0].id)
    for query, weight in ((case, 0.1), (case.text, 0.01)):
        found = empty.rank(query, within=[case.id], signals=["dense"])
        assert found.scores[0] == pytest.approx(weight * found.signals["dense"][0]) != 0
