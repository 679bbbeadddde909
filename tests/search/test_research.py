"""Under `--cluster`, these run on a server too."""

import io
import json
import random
import re
from datetime import date

import openpyxl
import pytest

from casekin import Filters, InputError, Query
from casekin.index.ranges import amount_range, sentence_range
from casekin.law import china
from tests.ingest.files import as_csv
from tests.law.china.test_verdicts import criminal
from tests.samples import civil, judgment, parse, write

SECTIONS = ("facts", "reasoning", "verdict")


def ids(library, **filters):
    return {case.id for case in library.cases(Filters(**filters))}


def add(library, tmp_path, texts):
    rows = [["id", "text"], *texts.items()]
    library.add(write(tmp_path, "more.csv", as_csv(rows)))


def expression(seeded, texts, depth=0):
    """An expression, and what a plain scan of a case makes of it."""

    def term(text):
        start = seeded.randrange(len(text) - 8)
        found = re.search("[一-鿿0-9，]{1,%d}" % seeded.randint(1, 5), text[start:])  # noqa: UP031
        return found[0] if found else "骆驼"

    choice, text = seeded.random(), seeded.choice(texts)
    if depth < 3 and choice < 0.45:
        (a, one), (b, other) = (expression(seeded, texts, depth + 1) for _ in range(2))
        return seeded.choice(
            [
                (f"({a} OR {b})", lambda c: one(c) or other(c)),
                (f"({a} AND {b})", lambda c: one(c) and other(c)),
                (f"({a} NOT {b})", lambda c: one(c) and not other(c)),
            ]
        )
    section, a = seeded.choice(SECTIONS), term(text)
    b = term(text[text.index(a) :][:40].ljust(20)) if a in text else a
    if choice < 0.6:
        return f'{section}:"{a}"', lambda c: a in c.section(section)
    if choice < 0.8:
        gap = seeded.choice([0, 3, 20, None])
        between = "[^\n]*" if gap is None else f"(?s:.){{0,{gap}}}"
        near = re.compile(f"{a}{between}{b}|{b}{between}{a}")
        operator = "SAME" if gap is None else f"NEAR/{gap}"
        # A run of letters is one token, and a space is none.
        squeezed = lambda c: re.sub("[A-Za-z]+", "x", c.section(section)).replace(" ", "")  # noqa: E731
        return f'{section}:("{a}" {operator} "{b}")', lambda c: bool(near.search(squeezed(c)))
    return f'"{a}"', lambda c: a in c.text


def test_an_expression_finds_what_a_plain_scan_does(demo):
    cases, seeded, sizes = list(demo.cases()), random.Random(0), set()
    for _ in range(150):
        where, holds = expression(seeded, [case.text for case in cases])
        found = {case.id for case in cases if holds(case)}
        assert ids(demo, where=where) == found, where
        sizes.add(len(found))
    assert len(sizes) > 15


@pytest.mark.parametrize(
    ("where", "place"),
    [
        ("自首 AND (立功", 11),
        ("自首 OR OR 立功", 7),
        ("法院:自首 ruling:维持", 7),
        ('"自首', 1),
        ("自首)", 3),
    ],
)
def test_a_syntax_error_has_its_place(demo, where, place):
    with pytest.raises(InputError, match=f"at character {place} "):
        ids(demo, where=where)


@pytest.mark.parametrize("query", ["盗窃 AND 坦白 NOT 累犯", "盗窃 -累犯", "盗窃NOT累犯"])
def test_operators_in_a_short_query_filter_and_say_so(demo, query):
    result = demo.search(query)
    assert result.hits and not any("累犯" in hit.case.text for hit in result.hits)
    assert any('NOT "累犯"' in note for note in result.notes)
    assert any("累犯" in hit.case.text for hit in demo.search("盗窃 累犯").hits)


@pytest.mark.parametrize(
    "facts", ["被告人盗窃 NOT 品牌手机一部，价值三千元。", "盗窃 -5度 车辆", "盗窃“苹果”手机"]
)
def test_facts_are_never_taken_for_syntax(demo, facts):
    assert not any("meets" in note for note in demo.search(facts).notes)


def test_a_word_is_found_wherever_the_text_was_cut(library, tmp_path):
    add(library, tmp_path, {"shop": civil(facts="被告借款用于开花店。")})
    assert library.search("花店").hits[0].id == "shop"


def test_a_removed_case_is_no_longer_found_by_its_terms(library, tmp_path):
    add(library, tmp_path, {"camel": judgment(facts="窃得骆驼一头。")})
    assert ids(library, where="骆驼") == {"camel"}
    library.remove("camel")
    add(library, tmp_path, {"horse": judgment(facts="窃得骏马一匹。")})
    assert (ids(library, where="骆驼"), ids(library, where="骏马")) == (set(), {"horse"})


def test_a_question_reaches_the_reasoning_and_each_hit_has_its_holding(library, tmp_path):
    add(
        library,
        tmp_path,
        {
            "yes": civil(
                "（2020）示0102民初1号",
                reasoning="被告辩称：“不知情。”孙某持有公章，故其行为构成表见代理。",
            ),
            "no": civil(
                "（2020）示0102民初2号",
                reasoning="原告主张孙某的行为构成表见代理，缺乏事实依据，本院不予支持。",
            ),
            "plea": civil(
                "（2020）示0102民初3号", reasoning="原告主张孙某的行为构成表见代理。借款应当返还。"
            ),
        },
    )
    hits = {hit.id: hit for hit in library.search("孙某的行为是否构成表见代理？", k=3).hits}
    assert {i: hit.holding.stance for i, hit in hits.items()} == {
        "yes": "accepted",
        "no": "rejected",
        "plea": "unclear",
    }
    assert [s.of(hits["yes"].case.text) for s in hits["yes"].holding.sentences] == [
        "孙某持有公章，故其行为构成表见代理。"
    ]
    assert hits["plea"].holding.sentences == () and hits["yes"].passage.section == "reasoning"


def test_a_ruling_on_procedure_comes_after_the_merits_unless_it_is_asked_for(library, tmp_path):
    steel = "原告向被告供应螺纹钢，被告拖欠钢材货款。"
    ruling = civil("（2020）示0102民初1号", steel * 3, verdict="驳回被告对本案管辖权提出的异议。")
    add(
        library,
        tmp_path,
        {"ruling": ruling.replace("判决", "裁定"), "merits": civil("（2020）示0102民初2号", steel)},
    )
    assert library.search("拖欠螺纹钢钢材货款").hits[0].id == "merits"
    assert library.search("拖欠螺纹钢钢材货款 管辖权异议").hits[0].id == "ruling"


@pytest.fixture
def thefts(empty, tmp_path):
    """Their ids are the sums. The judgment on 90,000 yuan is set aside, with an acquittal."""

    def theft(number, yuan, penalty, reasons="", **more):
        facts = f"被告人赵甲秘密窃取他人财物，价值{yuan}元"
        text = criminal(
            f"被告人赵甲犯盗窃罪，判处{penalty}。", facts=facts, reasoning=reasons, **more
        ).text
        return text.replace("刑初7号", f"刑初{number}号").replace(
            "三月五日", f"三月{'一二三四五六七'[number - 1]}日"
        )

    texts = {
        "3000": theft(1, 3000, "拘役四个月，并处罚金一千元", "赵甲系自首。"),
        "8000": theft(2, 8000, "有期徒刑十个月，缓刑一年，并处罚金二千元", "赵甲系自首。"),
        "40000": theft(3, 40000, "有期徒刑三年，并处罚金一万元"),
        "90000": theft(4, 90000, "有期徒刑五年"),
        "500000": theft(5, 500000, "有期徒刑十一年"),
    }
    appeal = criminal(
        "一、撤销（2020）示0102刑初7号刑事判决；\n二、上诉人赵甲无罪。",
        below="被告人赵甲犯盗窃罪，判处有期徒刑五年。",
    )
    add(empty, tmp_path, texts | {"appeal": appeal.text.replace("刑初7号", "刑初4号")})
    return empty


def test_filters_on_defendants_sorting_and_totals(thefts):
    assert ids(thefts, amounts=["5000-5万元"]) == {"8000", "40000"}
    assert ids(thefts, sentence="3年-") == {"40000", "90000", "500000"}
    assert ids(thefts, circumstances=["自首"], outcome="缓刑") == {"8000"}
    assert ids(thefts, outcome="无罪") == ids(thefts, not_convicted_of=["盗窃"]) == {"appeal"}
    page = thefts.browse(Filters(result="有罪"), sort="sentence", offset=1, limit=2)
    assert (page.total, [case.id for case in page.cases]) == (5, ["90000", "40000"])
    assert [c.id for c in thefts.cases(Filters(until=date(2021, 3, 2)), sort="date")] == [
        "8000",
        "3000",
    ]
    assert thefts.facets(Filters(sentence="-3y"))["circumstances"] == {"surrender": 2, "unknown": 1}


def test_the_nearest_amount_ranks_first(thefts):
    for yuan, nearest in ((7000, "8000"), (36000, "40000"), (600000, "500000")):
        query = Query(text=f"被告人秘密窃取他人财物，价值{yuan}元", assume=["盗窃罪"])
        assert thefts.answer(query).hits[0].id == nearest


def test_statistics_count_each_dispute_by_the_instance_that_stands(thefts):
    found = thefts.statistics(Filters(charges=["盗窃罪"]), by="amount")
    people = found.total.defendants
    assert (found.cases, found.disputes, people.count, people.is_few) == (6, 5, 5, True)
    assert (people.months.lower, people.months.median, people.months.upper) == (4, 10, 36)
    assert (people.acquitted.ids, people.suspended.ids, people.suspended.of) == (
        ("appeal",),
        ("8000",),
        4,
    )
    assert [(group.band, set(group.defendants.ids)) for group in found.groups] == [
        ((0, 3e4), {"3000", "8000"}),
        ((3e4, 3e5), {"40000"}),
        ((3e5, None), {"500000"}),
        (None, {"appeal"}),
    ]
    assert "too few" in found.notes[0] and "no forecast" in found.notes[1]


def test_statistics_for_facts_leave_out_the_other_bands(thefts, tmp_path):
    found = thefts.statistics(Query(text="被告人秘密窃取他人财物，价值7000元", assume=["盗窃罪"]))
    assert set(found.total.defendants.ids) == {"3000", "8000"}
    assert any("left out of those are 3" in note for note in found.notes)
    hurt = {
        harm: criminal(
            "被告人赵甲犯故意伤害罪，判处有期徒刑十年。",
            facts=f"被告人赵甲持刀捅刺他人，致一人{harm}",
        ).text.replace("刑初7号", f"刑初{number}号")
        for number, harm in enumerate(("重伤", "死亡"), start=80)
    }
    add(thefts, tmp_path, hurt)
    found = thefts.statistics(Query(text="持刀捅刺他人，致一人重伤", assume=["故意伤害罪"]))
    assert found.total.defendants.ids == ("重伤",)


def test_statistics_say_how_many_disputes_are_in_no_figure(thefts, tmp_path):
    assert not any("no figure" in note for note in thefts.statistics(Filters()).notes)
    add(thefts, tmp_path, {"odd": criminal("本案另行处理。").text.replace("刑初7号", "刑初90号")})
    found = thefts.statistics(Filters())
    assert found.uncounted == 1 and "no figure counts 1 of" in found.notes[-1]


def test_stats_gives_json_a_workbook_and_a_chart(run, tmp_path):
    status, printed, _ = run(
        "stats", "--charge", "盗窃罪", "--json", "--export", "a.xlsx", "--chart", "a.svg"
    )
    figures = json.loads(printed)["figures"]
    book = openpyxl.load_workbook(io.BytesIO((tmp_path / "a.xlsx").read_bytes()))
    assert (status, [row[3] for row in book["统计"].values][1 : len(figures) + 1]) == (
        0,
        [f["n"] for f in figures],
    )
    assert {row[4] for row in [*book["案例"].values][1:]} == set(figures[0]["ids"])
    assert "数额（元）" in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("3-30万元", ("money", 3e4, 3e5)),
        ("5000-3万", ("money", 5000, 3e4)),
        ("10-20克", ("drugs", 10, 20)),
        ("500g-1kg", ("drugs", 500, 1000)),
        ("200mg-", ("alcohol", 200, float("inf"))),
        ("死亡2人", ("deaths", 2, 2)),
    ],
)
def test_ranges(given, expected):
    assert amount_range(given) == expected


@pytest.mark.parametrize("given", ["10-20", "20-10克", "10克-20元", "多"])
def test_a_range_that_cannot_be_read_is_refused(given):
    with pytest.raises(InputError, match="no range"):
        amount_range(given)
    assert sentence_range("6个月-3年") == ("months", 6, 36)


def test_a_snippet_keeps_a_closing_quotation_mark_with_its_sentence(library, tmp_path):
    add(
        library,
        tmp_path,
        {"said": civil(facts="被告说：“没有借。”原告说：“骆驼可以作证。”此后无事。")},
    )
    assert library.search("骆驼", k=1).hits[0].passage.text == "原告说：“骆驼可以作证。”"


def test_a_number_implies_no_law_and_no_likeness(library, tmp_path):
    numbers = [f"（2020）示0102民初{n}号" for n in (71, 72)]
    add(library, tmp_path, {str(n): civil(own, f"欠款{n}元。") for n, own in enumerate(numbers)})
    found = library.search(numbers[0])
    assert [hit.id for hit in found.hits if hit.match == "strong"] == ["0"]
    assert not (found.provisions or found.charges or library.search("指导案例24号").provisions)


def test_a_party_that_uses_the_words_of_a_ruling_has_not_ruled():
    reasoning = "房屋尚未过户。被告辩称，原告请求撤销赠与，于法无据，应根据约定驳回其请求。"
    assert china.holding(parse(civil(reasoning=reasoning)), "能否撤销赠与") == ("unclear", ())
