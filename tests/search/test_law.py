"""Finding the law with a small library or none, and saying when nothing fits."""

import pytest

from casekin import Encoding, Filters, InputError, Library, Provision, Query
from tests.output.reading import text_of
from tests.samples import DRUNK_DRIVING, civil, judgment, lines, write

# Fictional wordings, under real names and numbers.
LAWS = {
    "劳动合同法.md": """# 中华人民共和国劳动合同法
## 第三章 劳动合同的履行
第三十条 用人单位应当按时足额向劳动者支付劳动报酬，不得拖欠工资。

第三十一条 用人单位不得强迫劳动者加班。
""",
    "骆驼管理条例.md": """# 骆驼管理条例
## 第一章 饲养
第一条 饲养骆驼应当办理登记，领取骆驼饲养许可证。

第二条 骆驼在沙漠中走失的，拾得人应当返还，并可以请求支付草料费用。

第三条 运输骆驼应当使用专用车辆。
""",
    "解释.md": """# 最高人民法院关于审理骆驼案件若干问题的解释
第一条 《骆驼管理条例》第二条所称草料费用，按照当地市场价格计算。

第二条 本解释自公布之日起施行。
""",
}
SMALL_TALK = "今天天气很好，我想吃红烧肉"
WAGES = "老板拖欠工资三个月怎么办"


@pytest.fixture
def laws(tmp_path):
    for name, text in LAWS.items():
        write(tmp_path, f"laws/{name}", text)
    return tmp_path / "laws"


@pytest.fixture
def statutes_only(empty, laws):
    assert empty.add(statutes=laws) == []
    return empty


def test_statutes_alone_answer_a_question(statutes_only):
    first = statutes_only.statutes(WAGES)[0]
    assert (str(first.provision), first.headings) == ("劳动合同法:30", ("第三章 劳动合同的履行",))
    result = statutes_only.search(WAGES)
    assert (result.hits, result.provisions[0]) == ((), first)
    assert "holds only statutes" in result.notes[0] and result.causes


def test_an_article_that_no_case_cites_is_found_by_its_words(library, laws):
    library.add(statutes=laws)
    found = library.statutes("拾得走失的骆驼，可以请求支付草料费用吗")
    first = next(
        own for own in found if own.text
    )  # 民法典 on lost property fits too, and is not loaded
    assert str(first.provision) == "骆驼管理条例:2" and "拾得人" in first.text


def test_a_damaged_index_of_articles_is_rebuilt(statutes_only, tmp_path):
    next((tmp_path / "empty").glob("articles-*/hashes.npy")).unlink()
    with Library.open(tmp_path / "empty") as library:
        assert str(library.statutes(WAGES)[0].provision) == "劳动合同法:30"


def test_a_librarys_encoder_serves_its_articles(statutes_only, tiny_bert, monkeypatch):
    before = {own.provision: own.score for own in statutes_only.statutes(WAGES, k=5)}
    statutes_only.add(encoder=Encoding(tiny_bert))
    after = {own.provision: own.score for own in statutes_only.statutes(WAGES, k=5)}
    assert next(iter(after)) == Provision("劳动合同法", "30")
    orders = set()
    for weight in (1000, -1000):  # the nearest first, and then the farthest
        monkeypatch.setattr("casekin.search.inference.MEANING_WEIGHT", weight)
        orders.add(tuple(own.provision for own in statutes_only.statutes(WAGES, k=5)))
    assert len(orders) == 2
    statutes_only.add(encoder="static")
    assert {own.provision: own.score for own in statutes_only.statutes(WAGES, k=5)} == before


@pytest.mark.parametrize(
    "name", ["骆驼管理条例:2", "骆驼管理条例第2条", "《骆驼管理条例》第二条。"]
)
def test_a_provision_by_name(library, laws, tmp_path, name):
    text = civil(reasoning="依照《骆驼管理条例》第二条之规定，拾得人应当返还。")
    [added] = library.add(write(tmp_path, "a.txt", text), statutes=laws)
    [found] = library.statutes(name)
    assert found == library.provision(name) and found.headings == ("第一章 饲养",)
    assert [str(own.provision) for own in found.references.articles] == [
        "关于审理骆驼案件若干问题的解释:1"
    ]
    assert ([case.id for case in found.references.cases], found.references.case_count) == (
        [added.id],
        1,
    )
    assert [(hit.id, hit.match) for hit in library.search(name).hits] == [(added.id, "strong")]


def test_an_article_that_no_case_applies_finds_none(library, laws):
    library.add(statutes=laws)
    result = library.search("骆驼管理条例第三条")
    assert not result.hits and "专用车辆" in result.provisions[0].text
    assert "no case in the library has 骆驼管理条例:3" in result.notes


@pytest.mark.parametrize("text", ["老板拖欠工资违反劳动合同法第30条", "骆驼"])
def test_a_sentence_that_ends_in_an_article_is_no_name(statutes_only, text):
    assert not any(own.references for own in statutes_only.statutes(text, k=5))
    with pytest.raises(InputError, match="names no provision"):
        statutes_only.provision(text)


def test_show_takes_a_provision(run):
    [shown] = lines(run("show", "刑法:133-1", "--json")[1])
    assert "醉酒驾驶" in shown["text"] and shown["case_count"] == len(shown["cases"]) == 5
    assert "Applied in 5 of" in run("statutes", "刑法第一百三十三条之一")[1]
    assert "has no article 999" in run("show", "刑法:999")[2]


def test_small_talk_has_no_law_and_no_strong_hit(demo, run, tmp_path):
    result = demo.search(SMALL_TALK)
    assert not (
        result.provisions or result.causes or result.charges or demo.statutes(SMALL_TALK, k=10)
    )
    assert {hit.match for hit in result.hits} <= {"weak"}
    assert run("search", SMALL_TALK, "--report", "r.docx")[1].startswith("There is no similar case")
    assert text_of(tmp_path / "r.docx").split()[1].startswith("未检索到相似案例")


def test_another_matter_gets_its_law_and_only_weak_hits(demo, run, tmp_path):
    query = "他人未经许可在同类商品上使用我公司的注册商标，要求赔偿"
    result = demo.search(query)
    assert "侵害商标权纠纷" in result.causes and result.provisions[0].provision.act == "商标法"
    assert {hit.match for hit in result.hits} == {"weak"} and "no similar case" in result.notes[0]
    run("search", query, "--report", "r.docx")
    assert "《商标法》" in text_of(tmp_path / "r.docx")


def test_a_crime_is_no_strong_match_for_a_claim_whose_words_it_scatters(library, tmp_path):
    claim = (
        "原告借给被告三十万元，约定月息三分，被告的朋友在借条上签字担保但未写明保证方式，被告付了一年"
        "利息后不再还款，原告多次催讨未果，起诉要求被告夫妻共同还款，保证人承担连带责任"
    )
    scattered = ("。" + "的了，" * 60 + "。").join(claim.split("，") * 3)
    for number, (facts, match) in enumerate([(scattered, "weak"), (claim * 3, "strong")]):
        [added] = library.add(write(tmp_path, f"{number}.txt", judgment(number, facts)))
        [hit] = library.search(claim, within=[added.id]).hits
        assert hit.signals["verbatim"] and hit.match == match


def test_only_the_cases_of_the_querys_matter_are_strong(demo):
    result = demo.search(DRUNK_DRIVING, k=20)
    strong = {hit.id for hit in result.hits if hit.match == "strong"}
    assert (
        strong == {case.id for case in demo.cases() if "危险驾驶罪" in case.charges}
        and not result.notes
    )


def test_no_reason_rests_on_unlikely_law_or_says_nothing(demo):
    for case in demo.cases():
        for hit in demo.search(case.section("facts")[:120], k=3).hits:
            for reason in hit.reasons:
                assert reason.score is None or reason.score >= 0.1
                assert not {"原告", "被告人", "role/原告", "role/被告人"} & {*reason.about}
                assert reason.kind != "words" or "某" not in "".join(reason.about)


def test_the_kind_decides(demo):
    query = "公司拖欠员工工资，老板逃匿"
    civil_law = demo.search(query, filters=Filters(kind="民事"))
    assert civil_law.causes and not civil_law.charges
    assert "刑法" not in {own.provision.act for own in demo.statutes(query, k=10, kind="civil")}
    assert str(demo.statutes(query, kind="criminal")[0].provision) == "刑法:276-1"


def test_everyday_names_correct_the_law(demo):
    assert demo.search("提供银行卡", assume=["帮信罪"]).charges["帮助信息网络犯罪活动罪"] == 1


@pytest.mark.parametrize(
    "query",
    [
        "入户盗窃 刑法第264条",
        "请问刑法264怎么量刑",
        "依照《刑法》第二百六十四条判几年",
        "刑法第264条是什么",
    ],
)
def test_an_article_inside_a_question_leads_its_law_and_filters_nothing(demo, query):
    result = demo.search(query, k=20)
    assert (
        str(result.provisions[0].provision) == str(demo.statutes(query)[0].provision) == "刑法:264"
    )
    assert {hit.case.charges for hit in result.hits} > {("盗窃罪",)}


def test_a_sum_after_an_acts_last_character_is_no_article(demo):
    assert all(own.score < 1 for own in demo.statutes("违反刑法2020年被罚，赔偿办法300元", k=10))


def test_the_library_is_not_said_to_lack_what_only_the_hits_lack(demo):
    result = demo.search(WAGES, k=1)
    assert (
        result.hits[0].match == "weak"
        and "The library has cases of 劳动合同纠纷" in result.notes[0]
    )


@pytest.mark.parametrize("query", ["本院认为", "被告人"])
def test_words_that_any_case_has_make_no_strong_match(demo, query):
    assert {hit.match for hit in demo.search(query).hits} == {"weak"}


def test_a_query_takes_what_search_takes(demo):
    first = demo.ids()[0]
    asked = Query(text="偷手机", assume=[Provision("刑法", "264")], exclude="抢劫罪", within=first)
    assert demo.answer(asked) == demo.search(
        "偷手机", assume=["刑法:264"], exclude=["抢劫罪"], within=[first]
    )


def test_one_courts_stray_citation_is_no_answer_to_a_question(empty, tmp_path):
    notice = "《青禾市关于商品交易的通知》第三条"
    laws = [notice] + ["《中华人民共和国民事诉讼法》第六十四条"] * 29
    for n, law in enumerate(laws, start=1):
        text = civil(f"（2020）示0102民初{n}号", f"被告收货后拖欠货款{n}万元。", law=law)
        write(tmp_path, f"cases/{n}.txt", text)
    empty.add(tmp_path / "cases")
    found = {own.provision.act for own in empty.statutes("买方拖欠货款")}
    assert "民法典" in found and "青禾市关于商品交易的通知" not in found


def test_a_book_of_a_code_is_searched_whatever_its_date(empty, tmp_path):
    books = {
        "总则.md": ("2021年1月1日 施行", "第一条 为了保护民事主体的合法权益，制定本法。"),
        "骆驼编.md": (
            "2020年5月28日 通过",
            "第二千条 骆驼在沙漠中走失的，拾得人可以请求草料费用。",
        ),
    }
    for name, (day, article) in books.items():
        text = f"# 中华人民共和国畜牧法典\n\n{day}\n\n<!-- INFO END -->\n\n{article}\n"
        write(tmp_path, f"laws/{name}", text)
    empty.add(statutes=tmp_path / "laws")
    assert len({article.edition for article in empty.articles("畜牧法典")}) == 2
    found = empty.statutes("拾得走失的骆驼，可以请求草料费用吗")
    assert Provision("畜牧法典", "2000") in [own.provision for own in found]


def test_a_familiar_claim_gets_the_article_that_its_like_were_decided_under(empty, tmp_path):
    told = (
        "被告向原告购买{}，双方签订买卖合同，约定货到付款。原告按约送货至仓库，被告验收后出具对账单，"
        "其后多次催讨，被告均以资金周转困难为由拖欠货款。{}"
    )
    sorts = {
        "第一百七十二条": "签约的业务员早已离职，却持有盖章的空白介绍信，原告有理由相信他有代理权。",
        "第五百八十五条": "合同约定逾期每日加收千分之五违约金，被告认为过高，请求予以调减。",
    }
    for n in range(40):
        article, point = [*sorts.items()][n % 2]
        facts = told.format(f"钢材{n + 1}吨", point)
        text = civil(
            f"（2022）示0102民初{n + 1}号", facts, law=f"《中华人民共和国民法典》{article}"
        )
        write(tmp_path, f"cases/{n}.txt", text)
    empty.add(tmp_path / "cases")
    firsts = [empty.statutes(told.format("水泥", point))[0].provision for point in sorts.values()]
    assert [*map(str, firsts)] == ["民法典:172", "民法典:585"]


def test_an_issue_brings_its_own_law(library, laws):
    library.add(statutes=laws)
    facts = "某公司承包草场经营旅游项目，与村民发生争议"

    def found(**issue):
        return [str(own.provision) for own in library.search(facts, **issue).provisions]

    assert "骆驼管理条例:2" in {*found(issue="拾得走失的骆驼能否请求草料费用")} - {*found()}


@pytest.mark.parametrize(
    ("issue", "article", "other"),
    [("是否构成正当防卫", "20", "21"), ("是否系胁从犯", "28", "27")],
)
def test_a_doctrine_that_is_named_brings_its_article(demo, issue, article, other):
    found = demo.search("被告人遭多人持械殴打，持刀反击致一人死亡", issue=issue).provisions
    assert {str(own.provision) for own in found} & {f"刑法:{article}", f"刑法:{other}"} == {
        f"刑法:{article}"
    }
