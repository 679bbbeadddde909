"""Names of acts, their numberings over time, and the roles of their provisions."""

import datetime
import re
from collections.abc import Sequence
from functools import lru_cache

from casekin.core.records import Article, Case, Provision, Role

UNKNOWN_VERSION = "unknown"
# An amended act seldom says when the amendment took effect; none has waited longer than this.
LONGEST_WAIT = datetime.timedelta(days=366)

# Each numbering of the acts that judgments cite most: when it was adopted, and when it took effect.
# An amendment that left the numbers alone has no entry. The table is model-written.
_NUMBERINGS: dict[str, dict[str, str]] = {
    "刑法": {"1979": "1980-01-01", "1997": "1997-10-01"},
    "产品质量法": {"1993": "1993-09-01", "2000": "2000-09-01"},
    "劳动法": {"1994": "1995-01-01"},
    "劳动合同法": {"2007": "2008-01-01"},
    "道路交通安全法": {"2003": "2004-05-01"},
    # Dated by its adoption: it has had one numbering, so a judgment that cites it before it took
    # effect (2021-01-01) means that one, and not an unknown earlier one.
    "民法典": {"2020": "2020-05-28"},
    "刑事诉讼法": {
        "1979": "1980-01-01",
        "1996": "1997-01-01",
        "2012": "2013-01-01",
        "2018": "2018-10-26",
    },
    "民事诉讼法": {
        "1991": "1991-04-09",
        "2007": "2008-04-01",
        "2012": "2013-01-01",
        "2021": "2022-01-01",
        "2023": "2024-01-01",
    },
    "行政诉讼法": {"1989": "1990-10-01", "2014": "2015-05-01"},
    "行政复议法": {"1999": "1999-10-01", "2023": "2024-01-01"},
    "行政处罚法": {"1996": "1996-10-01", "2021": "2021-07-15"},
    "治安管理处罚法": {"2005": "2006-03-01", "2025": "2026-01-01"},
    "仲裁法": {"1994": "1995-09-01", "2025": "2026-03-01"},
    "公司法": {"2005": "2006-01-01", "2013": "2014-03-01", "2023": "2024-07-01"},
    "保险法": {"2002": "2003-01-01", "2009": "2009-10-01", "2015": "2015-04-24"},
    "商标法": {"2001": "2001-12-01", "2013": "2014-05-01"},
    "专利法": {"2000": "2001-07-01", "2008": "2009-10-01", "2020": "2021-06-01"},
    "著作权法": {"2001": "2001-10-27", "2010": "2010-04-01", "2020": "2021-06-01"},
    "食品安全法": {"2009": "2009-06-01", "2015": "2015-10-01"},
    "消费者权益保护法": {"1993": "1994-01-01", "2013": "2014-03-15"},
    "关于适用刑事诉讼法的解释": {"2012": "2013-01-01", "2021": "2021-03-01"},
    "关于适用民事诉讼法的解释": {"2014": "2015-02-04", "2020": "2021-01-01", "2022": "2022-04-10"},
    "关于民事诉讼证据的若干规定": {"2001": "2002-04-01", "2019": "2020-05-01"},
    "关于审理人身损害赔偿案件适用法律若干问题的解释": {"2003": "2004-05-01", "2020": "2021-01-01"},
    "关于审理买卖合同纠纷案件适用法律问题的解释": {"2012": "2012-07-01", "2020": "2021-01-01"},
    "关于审理道路交通事故损害赔偿案件适用法律若干问题的解释": {
        "2012": "2012-12-21",
        "2020": "2021-01-01",
    },
    "关于审理民间借贷案件适用法律若干问题的规定": {
        "2015": "2015-09-01",
        "2020-08": "2020-08-20",
        "2020-12": "2021-01-01",
    },
    "关于审理食品药品纠纷案件适用法律若干问题的规定": {
        "2013": "2014-03-15",
        "2020": "2021-01-01",
        "2021": "2021-12-01",
    },
}
# These have kept their numbers for so long that the present numbering needs no name.
_SETTLED = frozenset({"刑法", "产品质量法", "劳动法", "劳动合同法", "道路交通安全法", "民法典"})

SHORT_NAMES = {
    "刑罚": "刑法",  # a common slip of the pinyin keyboard
    "刑诉法": "刑事诉讼法",
    "民诉法": "民事诉讼法",
    "行诉法": "行政诉讼法",
    "消法": "消费者权益保护法",
    "消保法": "消费者权益保护法",
    "食安法": "食品安全法",
    "道交法": "道路交通安全法",
    "刑诉法解释": "关于适用刑事诉讼法的解释",
    "刑事诉讼法解释": "关于适用刑事诉讼法的解释",
    "民诉法解释": "关于适用民事诉讼法的解释",
    "民事诉讼法解释": "关于适用民事诉讼法的解释",
    "民事诉讼法司法解释": "关于适用民事诉讼法的解释",
    "九民纪要": "全国法院民商事审判工作会议纪要",
}
# The acts that judgments name without title marks.
FAMILIAR_NAMES = (
    *(name for name in (*_NUMBERINGS, *SHORT_NAMES) if name != "刑罚"),
    *"宪法 民法通则 民法总则 合同法 物权法 担保法 侵权责任法 婚姻法 继承法 收养法".split(),
    *"证券法 票据法 军人保险法 经济合同法 技术合同法 劳动争议调解仲裁法".split(),
    *"海商法 企业破产法 土地管理法 国家赔偿法 行政强制法 行政许可法 社会保险法 药品管理法".split(),
    *"反不正当竞争法 建筑法 招标投标法 老年人权益保障法 工伤保险条例 政府信息公开条例".split(),
)

_NATIONAL = re.compile("^中[^关]{0,14}共和国|中?[华国]?人?民?共和国?|^中华人民|^我国")
_ISSUERS = re.compile(r"^(?:(?:最高人民|最高|两高|公安部|司法部|国务院|全国人)[^关]{0,40})(?=关于)")
_EDITION_NOTE = re.compile(r"（[0-9]{4}[^（）]{0,12}）|（修[正订]）")
_PROCEDURAL = re.compile(
    "诉讼(?!时效)|程序|证据|管辖|送达|审判监督|再审|仲裁法|人民陪审员|(?<!拒不)(?<!贯彻)执行"
    "|^关于适用(?:若干问题)?的解释"  # sites take <民事诉讼法> in this title for an HTML tag
)
_GENERAL_ACTS = re.compile("^宪法|^立法法|时间效力|自首|财产刑|量刑|刑事案件|犯罪")
# The last article of each act's opening principles, which any judgment under it may cite.
_PRINCIPLES = {"民法典": 12, "民法总则": 12, "民法通则": 8, "合同法": 8, "婚姻法": 2, "物权法": 5}
_OFFENCES = range(102, 452)


@lru_cache(maxsize=20_000)
def act_name(title: str) -> str:
    """An act's name without the state, the issuing bodies, inner title marks and edition notes."""
    name = re.sub(r"[\s《》〈〉﹤﹥＜＞<>“”\"‹›«»@:]", "", title)
    name = _EDITION_NOTE.sub("", name.replace("(", "（").replace(")", "）"))
    name = _ISSUERS.sub("", _NATIONAL.sub("", name))
    return SHORT_NAMES.get(name, name)


def version_in_force(act: str, on: datetime.date | None) -> str | None:
    """The numbering that a court used on that day; None if the act has only one."""
    numberings = _NUMBERINGS.get(act, {})
    if on is None:
        return UNKNOWN_VERSION if numberings and act not in _SETTLED else None
    return _latest(act, [name for name, start in numberings.items() if start <= on.isoformat()])


def version_adopted(act: str, by: str) -> str | None:
    """The numbering of the edition of that year or day (ISO)."""
    return _latest(act, [name for name in _NUMBERINGS.get(act, {}) if name[: len(by)] <= by])


def version_of(article: Article) -> str | None:
    """The numbering of an article's edition, as a `Provision` names it."""
    if article.edition is None:
        return version_in_force(article.act, None)
    return version_adopted(article.act, article.edition.isoformat())


def _latest(act: str, versions: list[str]) -> str | None:
    if act not in _NUMBERINGS or (act in _SETTLED and len(versions) == len(_NUMBERINGS[act])):
        return None
    return versions[-1] if versions else UNKNOWN_VERSION


def article_in_force(
    provision: Provision, on: datetime.date | None, editions: Sequence[Article]
) -> Article | None:
    """Rather no text than another article's: an edition counts only if its numbering must match."""
    fitting = [article for article in editions if _has_numbering(article, provision, on)]
    found = max(fitting, key=lambda article: article.edition or datetime.date.min, default=None)
    if found and on and found.act not in _NUMBERINGS:
        doubtful = (article for article in editions if _may_have_taken_effect(article, on))
        if any(article.text != found.text for article in doubtful):
            return None
    return found


def _may_have_taken_effect(article: Article, on: datetime.date) -> bool:
    """For an edition whose file does not give the day."""
    adopted, in_force = article.edition, article.in_force
    return bool(adopted and in_force == adopted + LONGEST_WAIT and adopted <= on < in_force)


def _has_numbering(article: Article, provision: Provision, on: datetime.date | None) -> bool:
    if provision.version == UNKNOWN_VERSION:
        return False
    if article.act not in _NUMBERINGS:
        in_force = article.in_force
        return not provision.version and (not in_force or (on is not None and on >= in_force))
    return provision.version == version_of(article)


@lru_cache(maxsize=10_000)
def role(provision: Provision) -> Role:
    number = int(provision.article.partition("-")[0])
    if provision.act == "刑法":
        offences = range(90, 193) if provision.version == "1979" else _OFFENCES
        return "substantive" if number in offences else "general"
    if _PROCEDURAL.search(provision.act):
        return "procedural"
    if _GENERAL_ACTS.search(provision.act) or number <= _PRINCIPLES.get(provision.act, 0):
        return "general"
    return "substantive"


def deciding_provisions(case: Case) -> list[Provision]:
    """The substantive provisions; in a criminal case the offences, not an attached civil claim."""
    substantive = [provision for provision in case.provisions if role(provision) == "substantive"]
    return [p for p in substantive if p.act == "刑法"] if case.kind == "criminal" else substantive
