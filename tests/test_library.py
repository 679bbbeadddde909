from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import pytest

from casekin import Filters, InputError, Library, LibraryError, Provision
from casekin.datasets.demo import JUDGMENTS
from casekin.law import china
from tests.samples import DRUNK_DRIVING, judgment, write


def scores(result):
    return {hit.id: hit.score for hit in result.hits}


def test_a_hit_explains_itself(demo):
    result = demo.search(DRUNK_DRIVING)
    hit = result.hits[0]
    assert (str(result.provisions[0].provision), next(iter(result.charges))) == (
        "刑法:133-1",
        "危险驾驶罪",
    )
    assert "醉酒驾驶" in result.provisions[0].text
    assert hit.title.startswith("赵某岚危险驾驶")
    assert hit.passage.text == hit.case.text[hit.passage.start : hit.passage.end]
    assert (hit.passage.section, "追尾" in hit.passage.text) == ("facts", True)
    assert {"provision", "charge", "amounts", "path", "elements", "words", "signals"} == {
        reason.kind for reason in hit.reasons
    }


def test_the_hierarchy_links_neighbouring_offences(demo):
    [hit] = demo.search(
        "放火", assume=["刑法:114"], filters=Filters(charges=["危险驾驶罪"]), k=1
    ).hits
    assert hit.signals["graph"] > 0
    assert (
        "The query's facts lead to 刑法:114, and this case's to 刑法:133-1; "
        "both are under 刑法 第二编 分则 第二章 危害公共安全罪"
    ) in [reason.text for reason in hit.reasons]


@pytest.mark.parametrize(
    ("facts", "subject"),
    [
        ("朋友借钱出具借条，到期不还本息", "民间借贷纠纷"),
        ("夫妻感情破裂，请求离婚并抚养子女", "离婚纠纷"),
        ("职工下班途中受伤，人社局不予认定工伤", "工伤认定"),
        ("多次向他人出售冰毒", "走私、贩卖、运输、制造毒品罪"),
    ],
)
def test_the_graph_alone_serves_every_kind_of_case(demo, facts, subject):
    best = demo.get(demo.rank(facts, signals=["graph"]).ids[0])
    assert subject in (best.cause, *best.charges)
    alike = [case for case in demo.cases() if subject in (case.cause, *case.charges)]
    cited = {old for case in alike for old in case.provisions}
    today = {new.provision for old in cited for new in demo.successors(old)}
    assert {own.provision for own in demo.statutes(facts)} & (cited | today)


def test_k_filters_and_within_change_no_score(demo):
    everything = scores(demo.search(DRUNK_DRIVING, within=demo.ids()))
    assert len(everything) == 40
    assert list(scores(demo.search(DRUNK_DRIVING, k=3))) == list(everything)[:3]
    for scope in (
        {"k": 3},
        {"k": 99},
        {"filters": Filters(since=date(2022, 1, 1))},
        {"within": demo.ids()[::7]},
    ):
        found = scores(demo.search(DRUNK_DRIVING, **scope))
        assert found
        assert found.items() <= everything.items()


@pytest.mark.parametrize(
    ("filters", "holds"),
    [
        (Filters(court="云汀县"), lambda case: "云汀县" in case.court),
        (Filters(court_level="中级"), lambda case: "中级" in case.court),
        (
            Filters(since=date(2022, 5, 18), until=date(2022, 8, 23)),
            lambda case: "2022-05-18" <= str(case.date) <= "2022-08-23",
        ),
        (Filters(charges="贩卖毒品"), lambda case: "贩卖毒品" in case.title),
        (Filters(cause="借款合同纠纷"), lambda case: case.cause == "民间借贷纠纷"),
        (Filters(provisions=["刑法:133"]), lambda case: "交通肇事" in case.title),
        (Filters(provisions=["民事诉讼法:177"]), lambda case: "第一百七十七条" in case.text),
        (
            Filters(phrases=["谅解"], without_phrases=["自首"]),
            lambda case: "谅解" in case.text and "自首" not in case.text,
        ),
        (Filters(phrases=["%"]), lambda case: "%" in case.text),
    ],
)
def test_filters_apply_before_the_cut(demo, filters, holds):
    query = "被告人与原告发生纠纷，经审理查明"
    wanted = [hit.id for hit in demo.search(query, within=demo.ids()).hits if holds(hit.case)]
    assert 0 < len(wanted) < 40
    assert list(scores(demo.search(query, k=2, filters=filters))) == wanted[:2]


def test_the_user_corrects_the_law(demo):
    assumed = demo.search(DRUNK_DRIVING, k=3, assume=["交通肇事罪"])
    assert {hit.case.charges for hit in assumed.hits} == {("交通肇事罪",)}
    assert (str(assumed.provisions[0].provision), assumed.provisions[0].score) == ("刑法:133", 1)
    excluded = demo.search(DRUNK_DRIVING, k=1, exclude=["刑法:133-1"])
    assert "危险驾驶罪" not in (*excluded.charges, *excluded.hits[0].case.charges)
    assert "133-1" not in [inferred.provision.article for inferred in excluded.provisions]


def test_a_provision_a_date_or_a_case_may_come_as_a_record_or_as_text(demo):
    theft, since = Provision("刑法", "264"), date(2021, 1, 1)
    filters = Filters(provisions=["刑法:264"], since=since)
    assert Filters(provisions=[theft], since="2021-01-01") == filters
    assert Filters(provisions=theft, since=datetime(2021, 1, 1, 9)) == filters
    assert demo.search("手机", assume=[theft]) == demo.search("手机", assume="刑法:264")
    assert demo.article("刑法:133-1", "2021-01-01") == demo.article(
        Provision("刑法", "133-1"), since
    )
    ids = demo.ids()[:2]
    assert demo.compare(*ids) == demo.compare(*map(demo.get, ids))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Filters(since="last year"), "no date"),
        (lambda _: Filters(court=["云汀县"]), "one string"),
        (lambda demo: demo.add([JUDGMENTS]), "no path"),
        (lambda demo: demo.remove(["absent"]), "not list"),
        (lambda demo: demo.search("盗窃", exclude=demo.statutes("盗窃")), "not InferredProvision"),
        (lambda demo: demo.compare("盗窃", "0123abcd"), "no case with the id"),
        (lambda demo: demo.compare("盗窃", JUDGMENTS), "B: give facts"),
        (lambda demo: demo.drop("dense"), "one of kbert"),
    ],
)
def test_a_wrong_argument_is_an_input_error(demo, call, message):
    with pytest.raises(InputError, match=message):
        call(demo)


def test_a_tilde_is_the_home_folder(library, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write(tmp_path, "a.txt", judgment())
    assert library.add("~/a.txt")[0].status == "added"
    library.copy("~/second").close()
    assert (tmp_path / "second").is_dir()


def test_a_number_title_or_name_finds_its_case(demo):
    for case in demo.cases():
        typed = case.case_number.replace("（", "(").replace("）", ") ")
        assert demo.rank(typed).ids[0] == demo.rank(case.title).ids[0] == case.id
        assert case.parties[0] in demo.search(case.parties[0], k=1).hits[0].case.parties


def test_like_finds_others_under_the_same_law(demo):
    case = demo.search("盗窃手机").hits[0].case
    hits = demo.search(case, k=3).hits
    assert case.id not in [hit.id for hit in hits]
    assert {hit.case.charges for hit in hits} == {("盗窃罪",)}


def test_words_that_no_case_has_find_nothing(demo):
    result = demo.search("xylophone")
    assert (result.hits, result.provisions) == ((), ())


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" 。\n", {}, "query is empty"),
        ("甲" * 200_001, {}, "over the limit"),
        ("盗窃", {"within": ["absent"]}, "no case with the id 'absent'"),
        ("盗窃", {"assume": ["刑法:67"]}, "no offence or claim"),
        ("盗窃", {"filters": Filters(phrases=[" "])}, "phrase is empty"),
        ("盗窃", {"filters": Filters(provisions=["\udcff:1"])}, "not valid text"),
        ("盗窃", {"k": 0}, "1 or more"),
        ("盗窃", {"assume": ["吃饭罪"]}, "no provision, charge or cause"),
        ("盗窃", {"assume": ["盗窃"], "exclude": ["盗窃罪"]}, "both assumed and excluded"),
        ("盗窃", {"filters": Filters(court_level="top")}, "no court level"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_queries_get_a_clear_error(demo, query, options, message):
    with pytest.raises(InputError, match=message):
        demo.search(query, **options)


@pytest.mark.parametrize(
    "texts",
    [
        [judgment(facts="窃得兰花。")],
        [judgment(facts="窃得兰花。"), judgment(number=2)],
        ["甲窃得兰花", "乙欠钱不还", "丙与丁互殴"],  # no law at all
        ["兰花"],
    ],
)
def test_small_libraries_work(empty, tmp_path, texts):
    outcomes = empty.add(*(write(tmp_path, f"{n}.txt", text) for n, text in enumerate(texts)))
    hit = empty.search("兰花被盗").hits[0]
    assert (hit.id, hit.score > 0) == (outcomes[0].id, True)
    empty.remove(*empty.ids())
    with pytest.raises(LibraryError, match="holds no cases"):
        empty.search("兰花")


def test_training_is_seeded_and_ignores_the_order_of_files(tmp_path):
    found = []
    for reverse in (False, True):
        with Library.open(tmp_path / str(reverse), create=True) as library:
            library.add(*sorted(JUDGMENTS.iterdir(), reverse=reverse))
            found.append(scores(library.search(DRUNK_DRIVING)))
    assert found[0] == pytest.approx(found[1], abs=1e-4)


def test_held_out_cases_are_not_trained_on_and_are_still_found(library):
    bribery = [case.id for case in library.cases() if "受贿罪" in case.charges]
    library.train(hold_out=bribery)
    result = library.search("利用职务便利收受贿赂")
    assert library.info()["models"]["trained_on"]["cases"] == 40 - len(bribery)
    assert result.hits[0].id in bribery


def test_threads_share_a_library(demo):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(demo.search, [DRUNK_DRIVING] * 32))
    assert results == [demo.search(DRUNK_DRIVING)] * 32


def test_excluded_law_passes_its_share_on_and_takes_narrower_causes(demo):
    query = "被告人酒后驾驶机动车发生事故，致人重伤"  # which fits two charges
    before, after = (demo.search(query, exclude=x).charges for x in ([], ["危险驾驶罪"]))
    assert after["交通肇事罪"] == pytest.approx(
        before["交通肇事罪"] / (1 - before["危险驾驶罪"]), rel=1e-2
    )
    assert "民间借贷纠纷" not in demo.search("朋友借钱不还", exclude=["合同纠纷"]).causes


def test_a_provision_typed_alone_finds_the_cases_under_it(demo):
    assert {hit.case.charges for hit in demo.search("刑法:264", k=4).hits} == {("盗窃罪",)}


def test_what_the_library_lacks_is_noted(demo):
    assert demo.search("盗窃", assume=["形法:264"]).notes == (
        "no case in the library has 形法:264",
    )
    assert demo.search("（2099）示01刑初9号").notes == (
        "there is no similar case in the library. "
        "Those below are only the nearest, and are not to be cited as alike.",
        "no case in the library has that number",
    )
    assert demo.search(DRUNK_DRIVING).notes == demo.search("（2022）示0102刑初118号").notes == ()


def test_a_passage_comes_from_another_section_only_if_it_must(demo):
    assert demo.search("沈某衡").hits[0].passage.section == "closing"
    assert demo.search("赵某岚").hits[0].passage.section == "facts"


def test_facets_count_the_cases_that_pass(demo):
    thefts = [case for case in demo.cases() if "盗窃罪" in case.charges]
    found = demo.facets(Filters(charges=["盗窃罪"]))
    assert found["kind"] == {"criminal": len(thefts)} and not found["cause"]
    assert found["year"] == Counter(str(case.date.year) for case in thefts)
    assert sum(demo.facets()["court_level"].values()) == 40
    assert not any(demo.facets(Filters(phrases=["没有这句话"])).values())


def test_a_space_in_a_phrase_is_no_line_break(demo):
    spaced, plain = (
        demo.rank("驾驶", filters=Filters(phrases=[p])).ids for p in ("酒精 含量", "酒精含量")
    )
    assert spaced == plain != []


def test_a_second_offence_is_inferred_from_its_part_of_the_facts(demo):
    theft = next(case for case in demo.cases() if case.charges == ("盗窃罪",))
    facts = china.narrative(theft) + "另外，" + DRUNK_DRIVING + "，事后被民警当场查获。"
    assert {"盗窃罪", "危险驾驶罪"} <= {c for c, p in demo.search(facts).charges.items() if p > 0.3}


def test_a_quoted_case_comes_first_whatever_law_is_inferred(library, tmp_path):
    quoted = "牧民酒后驾驶卡车，载着骆驼、羊驼、牦牛和驯鹿，途经戈壁、绿洲、驿站、烽燧与盐湖，撞倒帐篷、栅栏、风车和水槽，经抽血检验，血液中乙醇含量超标，属醉酒驾驶。"
    [theft] = library.add(write(tmp_path, "a.txt", judgment(7, quoted)))
    result = library.search(quoted)
    assert next(iter(result.charges)) == "危险驾驶罪"
    assert (result.hits[0].id, result.hits[0].case.charges) == (theft.id, ("盗窃罪",))


def test_rank_takes_the_corrections_of_a_search(demo):
    how = {"assume": ["盗窃罪"], "exclude": ["危险驾驶罪"], "k": 3}
    hits = demo.search(DRUNK_DRIVING, **how).hits
    assert demo.rank(DRUNK_DRIVING, **how).ids == [hit.id for hit in hits]
    assert hits[0].case.charges == ("盗窃罪",)


@pytest.mark.parametrize("query", ["123", "的", "2021年3月"])
def test_a_query_without_an_indexed_word_finds_nothing_and_spoils_no_issue(demo, query):
    assert list(demo.search(query).hits) == []
    hits = demo.search(query, issue="自首").hits
    assert hits and all(hit.score > 0 for hit in hits)


def test_retraining_keeps_to_the_hold_out_and_the_graphs_layer(library, tmp_path):
    held = library.ids()[:10]
    library.train(hold_out=held, graph="citations")
    for number in range(20):
        write(tmp_path, f"new/{number}.txt", judgment(number, f"窃得骆驼{number}头。"))
    library.add(tmp_path / "new")
    models = library.info()["models"]
    assert (models["cases_since_training"], models["trained_on"]["cases"]) == (0, 50)
    assert not any(r.kind == "elements" for r in library.search(DRUNK_DRIVING).hits[0].reasons)
    library.train()
    assert library.info()["models"]["trained_on"]["cases"] == 60
    assert any(r.kind == "elements" for r in library.search(DRUNK_DRIVING).hits[0].reasons)
