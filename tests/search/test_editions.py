"""The law as of a day, in a library: its statuses, its links, and the warnings on hits."""

from datetime import date

import pytest

from casekin import Filters, Provision
from casekin.law import india
from casekin.search.difference import difference
from tests.output.reading import text_of
from tests.samples import civil, lines, write

OLD = "没有说明怎样担保骆驼价款的，担保人与买主一同清偿。"
NEW = "没有说明怎样担保骆驼价款的，担保人在买主无力时清偿。"


def act(title, day, status, **articles):
    body = "\n\n".join(f"- **{number}**　{text}" for number, text in articles.items())
    return f"---\ntitle: {title}\ndate: '{day}'\neffective_date: '{day}'\nstatus: {status}\n---\n\n{body}"


@pytest.fixture
def cases(library, tmp_path):
    """Judgments of 2020, by the article that each applies."""
    cited = {
        "guarantee": "《中华人民共和国担保法》第十九条",
        "company 16": "《中华人民共和国公司法》第十六条",
        "company 15": "《中华人民共和国公司法》第十五条",
        "local": "《示例省骆驼条例》第二条",
    }
    files = [
        write(
            tmp_path,
            f"{n}.txt",
            civil(f"（2020）示0102民初{n}号", f"被告为{n}头骆驼作保。", law=law),
        )
        for n, law in enumerate(cited.values(), start=71)
    ]
    return dict(zip(cited, (outcome.id for outcome in library.add(*files)), strict=True))


def test_a_name_finds_its_rule_under_an_old_number_with_no_statutes_loaded(library, cases):
    def found(query, **how):
        return [hit.id for hit in library.search(query, **how).hits]

    assert found("公司法第十五条") == [cases["company 16"]]
    assert found("公司法第十五条", as_of=date(2020, 6, 1)) == [cases["company 15"]]
    assert found("骆驼", assume=["公司法:15"])[0] == cases["company 16"]
    assert found("骆驼", filters=Filters(provisions=["公司法:15"])) == [cases["company 15"]]
    assert "公司法@YEAR:16" in library.search("公司法第十六条").notes[-1]


def test_an_opposite_rule_is_found_and_is_not_called_the_same(
    library, cases, run, folder, tmp_path
):
    [hit] = [hit for hit in library.search("民法典第686条").hits if hit.id == cases["guarantee"]]
    said = "\n".join(reason.text for reason in hit.reasons)
    assert "differs in substance from 民法典:686" in said and "same rule" not in said
    assert "Rests on a changed rule" in said and "is now general" in said
    [then] = library.search("担保法:19", as_of="2020-06-01", within=[hit.id]).hits
    assert "changed" not in [reason.kind for reason in then.reasons]
    run("search", "民法典第686条", "--report", tmp_path / "r.docx", "--library", folder)
    assert "现按一般保证" in text_of(tmp_path / "r.docx")


def test_two_loaded_texts_give_their_difference(library, tmp_path, run, folder):
    write(
        tmp_path, "laws/old.md", act("中华人民共和国担保法", "1995-06-30", "已废止", 第十九条=OLD)
    )
    write(
        tmp_path,
        "laws/new.md",
        act("中华人民共和国民法典", "2020-05-28", "有效", 第六百八十六条=NEW),
    )
    library.add(statutes=tmp_path / "laws")
    shown = "".join(run("show", "担保法:19", "--library", folder)[1].split())
    assert "担保人[-与买主一同-]{+在买主无力时+}清偿。" in shown
    older = {str(own.provision): own for own in library.provision("民法典:686").predecessors}
    assert (older["担保法:19"].text, older["担保法:19"].change) == (OLD, "changed")
    facts = "没有说明怎样担保骆驼价款，担保人是否清偿"
    for day, name in {None: "民法典:686", date(2019, 1, 1): "担保法:19"}.items():
        names = [str(own.provision) for own in library.statutes(facts, k=20, as_of=day)]
        assert {"民法典:686", "担保法:19"}.intersection(names) == {name}


def test_each_state_is_a_field_with_its_day(cases, run, folder):
    def cited(name, *options):
        [case] = lines(run("show", cases[name], "--json", "--library", folder, *options)[1])
        return {k: v for k, v in case["provisions"][0].items() if k not in ("act", "article")}

    assert cited("guarantee") == {"status": "repealed", "repealed": "2021-01-01"}
    assert cited("guarantee", "--as-of", "2020-12-31") == {"status": "in force"}
    assert cited("company 16") == {
        "status": "superseded",
        "version": "2013",
        "superseded": "2024-07-01",
    }
    assert cited("local") == {"status": "unknown"}
    assert (
        "示例省骆驼条例:2 (status unknown)" in run("show", cases["local"], "--library", folder)[1]
    )
    assert lines(run("info", "--json", "--library", folder)[1])[0]["register"] >= "2026-04-30"


@pytest.mark.parametrize(
    ("title", "stated", "state"),
    [
        ("示例省骆驼条例", "有效", "in force"),
        ("示例省骆驼条例", "已废止", "repealed"),
        ("示例省骆驼条例", "未知", "unknown"),
        ("中华人民共和国民法典", "已废止", "repealed"),  # news to the register
    ],
)
def test_front_matter_extends_the_register(library, tmp_path, title, stated, state):
    library.add(statutes=write(tmp_path, "a.md", act(title, "2020-05-28", stated, 第二条=OLD)))
    assert library.provision(f"{title}第二条").status.state == state


def test_a_judgment_says_when_its_text_is_of_another_day(library, tmp_path, run, folder):
    text = civil(law="《中华人民共和国刑法》第三百零三条")
    code = act("中华人民共和国刑法", "2020-12-26", "有效", 第三百零三条=NEW)
    [added] = library.add(write(tmp_path, "a.txt", text), statutes=write(tmp_path, "c.md", code))[
        :1
    ]
    [own] = [p for p in library.applied(added.id) if p.provision == Provision("刑法", "303")]
    assert (own.is_of_day, [a.day for a in own.amendments]) == (False, [date(2021, 3, 1)])
    assert "This is the text dated 2020-12-26" in run("show", added.id, "--library", folder)[1]


def test_a_judgment_has_the_text_of_its_day_and_what_changed_since(library, tmp_path):
    for day, text in {"1997-03-14": OLD, "2020-12-26": NEW}.items():
        write(
            tmp_path, f"laws/{day}.md", act("中华人民共和国刑法", day, "有效", 第二百七十一条=text)
        )
    judgment = write(tmp_path, "a.txt", civil(law="《刑法》第二百七十一条"))
    [own] = library.applied(library.add(judgment, statutes=tmp_path / "laws")[0].id)
    assert (own.text, own.is_of_day) == (OLD, True)
    assert [text for kind, text in own.difference if kind == "added"] == ["在买主无力时"]


@pytest.mark.parametrize(
    ("old", "new"), [(OLD, NEW), ("", NEW), ("a fine of ten", "a fine of forty rupees")]
)
def test_a_difference_loses_nothing_of_either_text(old, new):
    for left_out, text in {"added": old, "removed": new}.items():
        assert "".join(own.text for own in difference(old, new) if own.kind != left_out) == text


@pytest.mark.parametrize(
    ("when", "older"), [("2019年", ["担保法:19"]), ("2021年", []), ("原告1999年3月出生，去年", [])]
)
def test_facts_from_before_a_changed_rule_get_the_rule_of_their_day(library, when, older):
    facts = f"{when}借款五万元，保证合同没有约定保证方式，依照民法典第686条保证人是否承担连带责任"
    found = library.search(facts)
    for provisions in (found.provisions, library.statutes(facts)):
        [own] = [own for own in provisions if str(own.provision) == "民法典:686"]
        assert [str(old.provision) for old in own.predecessors] == older
    assert any("担保法:19 (repealed 2021-01-01) may" in n for n in found.notes) == bool(older)


def test_the_year_of_an_act_or_a_report_is_not_that_of_the_facts():
    text = (
        "In 2019, on 3.4.2020 and on May 5, 2021 the accused, born in 1980, broke the Arms Act, "
        "1959 (54 of 1959); see AIR 1973 SC 1461."
    )
    assert india.stated_years(text) == [2019, 2020, 2021]
