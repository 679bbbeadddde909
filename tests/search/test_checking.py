"""The check of a draft. The articles' words are made up; the acts' dates are the register's."""

import datetime

import pytest
from fastapi.testclient import TestClient

from casekin import InputError, Library, Provision
from casekin.law import china, india
from casekin.search.quotations import Source
from casekin.web.server import create_app
from casekin.web.state import AppState
from tests.samples import civil, lines, write

DAY = datetime.date(2025, 1, 1)
FIRST, SECOND = "（2020）示0102民初7号", "（2020）示01民终9号"
BREACH = "一方不照约定做事的，应当继续做完，或者补救，或者赔偿对方因此受到的损失"
DEPOSIT = "双方可以商定先付一笔定金，作为日后履行的担保，定金交付之后即告生效"
CAMELS = "饲养骆驼的人有下列情形之一的，处二百元罚款：\n（一）不供给清水的；\n（二）令其连续负重超过十个时辰的；\n（三）未给幼驼登记的。"
HELD = "骆驼已经交付，买受人不得以草料涨价为由拒付价款"
ACTS = {
    "民法典": f"中华人民共和国民法典\n2020年5月28日通过\n\n第五百七十七条 {BREACH}。\n\n第五百八十六条 {DEPOSIT}。\n",
    "2018": "中华人民共和国公司法\n2018年10月26日修正\n\n第十六条 公司替他人作保的，由股东们开会议定，并且记入簿册。\n",
    "2023": "中华人民共和国公司法\n2023年12月29日修订\n\n第十六条 公司应当善待伙计，按月发给工钱，不得拖欠克扣。\n",
    "骆驼": f"示例省骆驼管理条例\n\n第一条 为了保护骆驼，制定本条例。\n\n第二条 {CAMELS}\n",
}
GUIDING = "指导案例9号\n赵某诉钱某买卖合同纠纷案\n关键词 民事 买卖\n裁判要点\n买了骆驼应当付款。\n基本案情\n钱某买了骆驼。\n裁判理由\n应当付款。\n"


@pytest.fixture(scope="module")
def own_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("checked")
    for name, text in ACTS.items():
        write(root, f"laws/{name}.txt", text)
    verdict = f"一、撤销{FIRST}民事判决；\n二、驳回原告的诉讼请求。"
    write(root, "cases/first.txt", civil(FIRST))
    write(root, "cases/guiding.txt", GUIDING)
    write(
        root,
        "cases/appeal.txt",
        civil(SECOND, reasoning=f"{HELD}。", appeal_of=FIRST, verdict=verdict),
    )
    with Library.open(root / "library", create=True) as library:
        library.add(root / "cases", statutes=root / "laws")
    return root / "library"


@pytest.fixture(scope="module")
def own(own_folder):
    with Library.open(own_folder) as library:
        yield library


@pytest.mark.parametrize(
    ("draft", "status", "verdict"),
    [
        ("《民法典》第五百七十七条", "in force", "ok"),
        ("**《民法典》第577条**", "in force", "ok"),
        ("根据个人信息保护法第十三条", "in force", "ok"),  # by the register, without title marks
        ("《民法典》第1300条", "no such article", "wrong"),
        ("《民法典》第577条第三款", "in force", "wrong"),
        ("《合同法》第一百零七条", "repealed", "wrong"),
        ("《担保法》对此也有规定。", "repealed", "wrong"),
        ("应适用当时有效的《合同法》第107条", "repealed", "unverified"),
        ("依从旧兼从轻原则及《合同法》第107条", "repealed", "wrong"),  # that rule is for offences
        ("《公司法》（2018年修正）第十六条", "superseded", "wrong"),
        ("《公司法》第十六条规定：“公司替他人作保的，由股东们开会议定”", "superseded", "wrong"),
        ("《示例市养犬条例》第五条", "not loaded", "unverified"),
        ("《刑法》第一百三十三条之九", "not loaded", "unverified"),
        ("《示例省骆驼管理条例》第二条", "unknown", "unverified"),
        ("《示例省骆驼管理条例》第三条", "no such article", "wrong"),
        (f"《民法典》第577条规定：“{BREACH}。”", "in force", "ok"),
        (f"《民法典》第577条规定：“{DEPOSIT}。”", "in force", "wrong"),
        ("《民法典》第577条规定：买家随时有权退货而且无须说明任何理由。", "in force", "wrong"),
        ("《民法典》第577条规定：不照约定做事就要赔偿对方的全部损失。", "in force", "unverified"),
        (
            f"《民法典》第578条规定：“{BREACH}。”",
            "in force",
            "unverified",
        ),  # its text is not loaded
        (SECOND, "found", "ok"),
        ("(2020)示01民终9号判决认为：“" + HELD + "。”", "found", "ok"),
        (f"{SECOND}判决认为：“{HELD.replace('不得', '可以')}。”", "found", "wrong"),
        (FIRST, "upset", "wrong"),
        (f"{FIRST}判决已被撤销。", "upset", "unverified"),
        ("指导案例9号", "upset", "wrong"),
        ("（2021）示01民终404号", "not in the library", "unverified"),
    ],
)
def test_a_citation_has_a_status_and_a_verdict(own, draft, status, verdict):
    [found] = own.check(draft, as_of=DAY).citations
    assert (found.status, found.verdict) == (status, verdict)


@pytest.mark.parametrize(
    ("draft", "day", "status"),
    [
        ("《合同法》第107条", "2020-12-31", "in force"),
        ("《民法典》第577条", "2019-01-01", "not yet in force"),
        (FIRST, "2020-07-01", "found"),
        ("指导案例9号", "2020-07-01", "found"),
    ],
)
def test_the_day_decides(own, draft, day, status):
    assert own.check(draft, as_of=day).citations[0].status == status


def test_a_fault_comes_with_what_mends_it(own):
    draft = f"《合同法》第107条。《民法典》第577条规定：“{DEPOSIT}。”《公司法》第16条。见{FIRST}。"
    dead, misplaced, renumbered, upset = own.check(draft, as_of=DAY).citations
    assert [new.provision for new in dead.successors] == [Provision("民法典", "577")]
    assert "民法典:586" in misplaced.notes[0] and "公司法@2023:15" in renumbered.notes[0]
    assert SECOND in upset.notes[1]
    assert not own.check(f"{SECOND}撤销了{FIRST}判决。").wrong


@pytest.mark.parametrize(
    ("quote", "status"),
    [
        ("饲养骆驼的人有下列情形之一的,处200元罚款", "matches"),
        ("饲养骆驼的人有下列情形之一的……（三）未给幼驼登记的", "matches"),
        ("处二百元罚款：（二）令其连续负重超过十个时辰的", "matches"),
        ("饲养骆驼的人，处二百元罚款", "abridged"),
        ("饲养骆驼的人有下列情形之一的，处五百元罚款", "differs"),
        ("处二百元罚款：（一）供给清水的", "differs"),
        ("处二百元罚款：不供给清水的；令其连续负重超过十个时辰的；给幼驼登记的", "differs"),
    ],
)
def test_a_quotation_is_held_against_its_source(quote, status):
    assert Source(CAMELS, china).compare(quote).quotation.status == status


def test_the_difference_names_the_changed_words():
    source = Source("No camel shall be made to carry a load by night.", india)
    found = source.compare("no camel may be made to carry a load").quotation
    changed = [(kind, text.strip()) for kind, text in found.difference if kind != "kept"]
    assert changed == [("removed", "shall"), ("added", "may")]


def test_the_command_gives_a_line_for_each_citation_in_order(run, own_folder, tmp_path):
    draft = f"见{SECOND}。《民法典》第577条规定：“{BREACH.replace('应当', '可以')}。”《示例市养犬条例》第五条"
    file = write(tmp_path, "draft.md", draft)
    status, out, _ = run("check", file, "--library", own_folder)
    assert status == 1 and "[-应当-]{+可以+}" in out
    assert [line.split()[0] for line in out.splitlines()] == ["ok", "WRONG", "unverified"]
    unsure = "《示例市养犬条例》第五条，（2021）示01民终404号，《合同法》第107条".encode()
    status, out, _ = run(
        "check", "-", "--json", "--as-of", 2019, "--library", own_folder, stdin=unsure
    )
    assert [own["status"] for own in lines(out)] == ["not loaded", "not in the library", "in force"]
    assert status == 0


def test_the_api_answers_in_the_language_of_the_request(own_folder):
    state, token = AppState(own_folder), "a-token-of-some-length"
    headers = {"authorization": f"Bearer {token}", "page-language": "zh"}
    api = TestClient(create_app(state, token), base_url="http://127.0.0.1:8765", headers=headers)
    found = api.post("/api/check", json={"text": "依《合同法》第107条", "as_of": None}).json()
    refused = api.post("/api/check", json={"text": " "})
    state.close()
    [dead] = found["citations"]
    assert dead["message"] == "《合同法》第107条：已于2021-01-01废止" and found["wrong"] == 1
    assert found["text"][dead["start"] : dead["end"]] == "第107条"
    assert refused.status_code == 400 and "文稿为空" in refused.json()["error"]


def test_a_draft_that_is_too_long_is_refused(own):
    with pytest.raises(InputError, match="the draft is over the limit"):
        own.check("条" * 200_001)


def test_an_indian_draft(tmp_path):
    held = "a carrier who starves the camels in his care cannot recover the freight"
    judgment = f"Tarvik Mellani v Orvan Textiles\nSupreme Court of India\n4 March 2012\nCivil Appeal No. 7 of 2011\nThe Judgment was delivered by : A. Rao, J.\n1. We hold that {held}.\nAppeal dismissed.\n"
    named = "Tarvik Mellani v. Orvan Textiles"
    expected = {
        "Section 302 IPC": ("repealed", "wrong"),
        "Section 812 CrPC": ("no such article", "wrong"),
        "Section 484 CrPC": ("repealed", "wrong"),
        "Section 103 BNS": ("in force", "ok"),
        "Section 420 BNS": ("no such article", "wrong"),
        "Article 500 of the Constitution": ("no such article", "wrong"),
        "Section 4 of the Camel Carriers Act, 1990": ("not loaded", "unverified"),
        f'In {named} (2012), the Court held that "{held}".': ("found", "ok"),
        f'In {named} (2012), the Court held that "{held.replace("cannot", "can")}".': (
            "found",
            "wrong",
        ),
        f"{named}, (2012) 4 SCC 999": ("found", "unverified"),  # the report may be invented
        f"{named}, (1999) 4 SCC 1": ("not in the library", "unverified"),
    }
    with Library.open(tmp_path / "india", create=True) as library:
        library.add(write(tmp_path, "judgment.txt", judgment))
        found = {draft: library.check(draft, as_of=DAY).citations for draft in expected}
    assert {draft: (own.status, own.verdict) for draft, [own] in found.items()} == expected
