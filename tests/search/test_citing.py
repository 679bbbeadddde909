"""What a litigator needs before citing a hit: its issue, the law in force, and its finality."""

import pytest

from casekin import Filters, History, InputError, Provision
from tests.samples import civil, lines, write

FIRST, SECOND = "（2020）示0102民初7号", "（2020）示01民终9号"
CAMELS = "被告购买骆驼十头，收货后没有付款。"
CODE = """中华人民共和国民法典
2020年5月28日第十三届全国人民代表大会第三次会议通过

第五百七十七条 一方不照约定做事的，应当继续做完，或者补救，或者赔偿对方因此受到的损失。

第五百八十六条 双方可以商定先付一笔定金，作为日后履行的担保，定金交付之后即告生效。

第九百九十九条 饲养骆驼的人应当每日供给清水和草料，不得令其连续负重超过十个时辰。
"""


@pytest.fixture
def disputes(library, tmp_path):
    """A judgment, the appeal that reversed it, and another court's judgment with its number."""
    texts = {
        "first": civil(FIRST, CAMELS),
        "appeal": civil(
            SECOND,
            CAMELS,
            appeal_of=FIRST,
            verdict=f"一、撤销{FIRST}民事判决；\n二、驳回原告的诉讼请求。",
        ),
        "namesake": civil(FIRST, "被告购买骆驼一头。")
        .replace("东岭区", "西河县")
        .replace("某甲", "某丙")
        .replace("某乙", "某丁"),
    }
    return {
        name: library.add(write(tmp_path, f"{name}.txt", text))[0].id
        for name, text in texts.items()
    }


def test_instances_are_one_hit_and_a_reversed_judgment_is_flagged(library, disputes, run, folder):
    first, appeal, namesake = disputes.values()
    assert library.history(first).finality == "reversed"
    assert library.history(appeal).finality == library.history(namesake).finality == "unverified"
    hits = library.search(CAMELS, k=5).hits
    assert [hit.rank for hit in hits] == [1, 2, 3, 4, 5]
    assert {hits[0].id, *(other.case.id for other in hits[0].history.instances)} == {first, appeal}
    assert len(library.search(CAMELS, within=[first, appeal]).hits) == 2
    assert library.search(SECOND).hits[0].id == appeal
    shown = run("search", CAMELS, "-k", 2, "--library", folder)[1]
    assert "SET ASIDE" in shown and "生效情况未核实" in shown
    [found] = lines(run("show", appeal, "--json", "--library", folder)[1])
    assert [(own["id"], own["finality"]) for own in found["instances"]] == [(first, "reversed")]
    library.remove(appeal)
    assert library.history(first) == History(dispute=first)


def test_one_ruling_for_many_suits_does_not_join_them(library, tmp_path):
    joint = "民事判决。本院作出（2021）示民申1-20号"
    texts = (
        civil(
            f"（2021）示民再{n}号",
            appeal_of=f"（2020）示01民终{n}号{joint}",
            verdict=f"撤销（2020）示01民终{n}号民事判决。",
        )
        for n in (1, 2)
    )
    ids = [library.add(write(tmp_path, f"{n}.txt", text))[0].id for n, text in enumerate(texts)]
    assert len(library.get(ids[0]).reviews) == 2 and not library.history(ids[0]).instances


def test_a_retrial_that_names_only_the_appeal_joins_the_dispute(library, disputes, tmp_path):
    retrial = civil("（2021）示民申1号", appeal_of=SECOND, verdict="本案由本院提审。", form="裁定")
    [added] = library.add(write(tmp_path, "retrial.txt", retrial))
    found = {
        other.case.id: other.finality for other in library.history(disputes["first"]).instances
    }
    assert found == {disputes["appeal"]: "retrial ordered", added.id: "unverified"}


@pytest.mark.parametrize(
    ("verdict", "finalities"),
    [
        (f"维持{SECOND}民事判决。", ["reversed", "unverified"]),
        (f"一、撤销{SECOND}民事判决；二、维持{FIRST}民事判决。", ["unverified", "reversed"]),
    ],
)
def test_the_retrial_has_the_last_word(library, disputes, tmp_path, verdict, finalities):
    for number, own in {"民申1号": "本案由本院提审。", "民再2号": verdict}.items():
        text = civil(f"（2021）示{number}", appeal_of=SECOND, verdict=own)
        library.add(write(tmp_path, f"{number}.txt", text))
    assert [library.history(disputes[name]).finality for name in ("first", "appeal")] == finalities


@pytest.mark.parametrize(
    ("filters", "holds"),
    [
        (Filters(kind="民事"), lambda case: case.kind == "civil"),
        (
            Filters(form="judgment", kind="Administrative"),
            lambda case: case.kind == "administrative" and case.form == "judgment",
        ),
        (Filters(procedure="second-instance"), lambda case: case.procedure == "second instance"),
        (Filters(outcome="部分支持"), lambda case: case.outcome == "partly upheld"),
        (Filters(outcome="suspended"), lambda case: case.sentence and case.sentence.is_suspended),
        (Filters(outcome="拘役"), lambda case: case.sentence and case.sentence.kind == "detention"),
    ],
)
def test_filters(demo, filters, holds):
    wanted = {case.id for case in demo.cases() if holds(case)}
    assert set(demo.rank("本院认为", k=40, filters=filters).ids) == wanted != set()


def test_rulings_regions_and_unknown_values(library, tmp_path):
    text = civil(verdict="准许原告撤回起诉。", form="裁定").replace("示例省", "浙江省")
    [added] = library.add(write(tmp_path, "ruling.txt", text))
    assert library.rank("借款", filters=Filters(form="裁定", region="浙江省")).ids == [added.id]
    with pytest.raises(InputError, match="give one of upheld"):
        library.rank("借款", filters=Filters(outcome="won"))


def test_an_issue_is_sought_in_what_the_court_decided_and_not_in_the_facts(
    library, tmp_path, run, folder
):
    issue = "保证期间是否届满"
    texts = [
        civil(FIRST, CAMELS, reasoning=f"本案争议焦点为{issue}。保证期间已经届满。"),
        civil("（2020）示0102民初8号", f"{CAMELS}双方谈到保证期间是否届满，保证期间届满。"),
    ]
    decided, mentioned = (
        library.add(write(tmp_path, f"{n}.txt", t))[0].id for n, t in enumerate(texts)
    )
    for facts in (None, CAMELS):
        hits = {hit.id: hit for hit in library.search(facts, issue=issue).hits}
        assert next(iter(hits)) == decided and hits[mentioned].signals["issue"] == 0
    assert hits[decided].passage.section == "reasoning"
    assert f"Turns on: {issue}" in run("search", "--issue", issue, "-k", 1, "--library", folder)[1]
    assert library.search("分文未还", within=[decided]).hits[0].passage.voice == "claims"


def test_everyday_words_find_the_cause(demo):
    assert next(iter(demo.search("朋友借钱不还").causes)) == "民间借贷纠纷"


@pytest.fixture
def old_law(library, tmp_path):
    quoted = "《中华人民共和国合同法》第四百九十条规定：“饲养骆驼的人应当每日供给清水和草料，不得令其连续负重”。"
    miscited = (
        "《中华人民共和国合同法》第一百零七条规定：“双方可以商定先付一笔定金，作为日后履行的担保”。"
    )
    texts = [
        civil(
            FIRST,
            CAMELS,
            law="《中华人民共和国合同法》第一百零七条、《中华人民共和国民事诉讼法》第二百条",
        ),
        civil("（2020）示0102民初8号", "被告饲养骆驼。", reasoning=quoted + miscited),
    ]
    files = [write(tmp_path, f"{n}.txt", text) for n, text in enumerate(texts)]
    return [o.id for o in library.add(*files, statutes=write(tmp_path, "民法典.txt", CODE))]


def test_each_link_says_where_it_came_from(library, old_law):
    def links(name):
        return [
            (str(s.provision), s.origin, s.case_id)
            for s in library.successors(Provision.parse(name))
        ]

    assert links("合同法:490") == [("民法典:999", "quotation", old_law[1])]
    assert links("合同法:107") == [("民法典:577", "wording", None)]  # a slip overrules nothing
    assert links("民事诉讼法@2007:179") == [("民事诉讼法@2023:211", "model-written table", None)]
    assert not links("刑法:264") and not links("民事诉讼法@2023:211")
    edge = library.graph().get_edge_data("provision/合同法:490", "provision/民法典:999")
    assert [own["origin"] for own in edge.values()] == ["quotation"]


def test_a_loaded_old_text_links_by_its_wording(library, old_law, tmp_path):
    old = "中华人民共和国合同法\n\n第四百九十条 饲养骆驼的人应当每日供给清水和草料，不得令其连续负重。"
    library.add(statutes=write(tmp_path, "合同法.txt", old))
    assert [own.origin for own in library.successors(Provision("合同法", "490"))] == ["wording"]


def test_linked_articles_are_one_rule(library, old_law):
    result = library.search("合同纠纷", assume=["民法典:999"])
    assert result.hits[0].id == old_law[1] and not result.notes
    assert (
        "合同法:490 (repealed 2021-01-01), which corresponds to 民法典:999"
        in result.hits[0].reasons[0].text
    )
    plain, without = (
        library.search(CAMELS, within=old_law[:1], exclude=law).hits[0]
        for law in ([], ["民法典:577"])
    )
    assert without.signals["graph"] < plain.signals["graph"] - 0.2


def test_a_repealed_act_is_marked_wherever_it_is_shown(run, folder, old_law):
    commands = [
        ("statutes", "合同法第107条"),
        ("search", CAMELS, "--assume", "合同法:107"),
        ("show", old_law[0]),
        ("compare", *old_law),
        ("graph", "neighbours", old_law[0]),
    ]
    for command in commands:
        plain = " ".join(run(*command, "--library", folder)[1].split())
        assert plain.count("合同法:107") == plain.count("合同法:107 (repealed 2021-01-01)") > 0, (
            command
        )
        assert "2021-01-01" in run(*command, "--library", folder, "--json")[1]
    assert "Now 民法典:577" in run(*commands[0], "--library", folder)[1]


def test_an_issue_that_shares_only_its_grammar_is_no_reason(library, tmp_path):
    text = civil(reasoning="本案争议焦点为骆驼是否患病。骆驼患病。")
    [added] = library.add(write(tmp_path, "camels.txt", text))
    for issue, is_told in {"骆驼是否有病": True, "知假买假是否属于消费者": False}.items():
        [hit] = library.search(issue=issue, within=[added.id]).hits
        assert any(reason.kind == "issue" for reason in hit.reasons) == is_told
