"""Names of acts, and the roles of their provisions."""

import re
from functools import lru_cache

from casekin.core.records import Case, Provision, Role
from casekin.law.tables import table_lines

_NAMES = [line.split() for line in table_lines(__package__, "act_names.txt")]
_OTHER_NAMES = {other.rstrip("*"): name for name, *others in _NAMES for other in others}
# The acts that judgments name without title marks.
FAMILIAR_NAMES = (
    *(other.rstrip("*") for _, *others in _NAMES for other in others if other.endswith("*")),
    *"刑法 民法典 刑事诉讼法 民事诉讼法 行政诉讼法 行政复议法 行政处罚法 治安管理处罚法".split(),
    *"产品质量法 劳动法 劳动合同法 道路交通安全法 仲裁法 公司法 保险法 商标法 专利法".split(),
    *"著作权法 食品安全法 消费者权益保护法".split(),
    *"宪法 民法通则 民法总则 合同法 物权法 担保法 侵权责任法 婚姻法 继承法 收养法".split(),
    *"证券法 票据法 军人保险法 经济合同法 技术合同法 劳动争议调解仲裁法".split(),
    *"海商法 企业破产法 土地管理法 国家赔偿法 行政强制法 行政许可法 社会保险法 药品管理法".split(),
    *"反不正当竞争法 建筑法 招标投标法 老年人权益保障法 工伤保险条例 政府信息公开条例".split(),
)

_NATIONAL = re.compile(
    "^中[^关]{0,14}共和国|^[^关]{0,4}共和?国|中?[华国]?人?民?共和国?|^中华人民|^我国"
)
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
    return _OTHER_NAMES.get(name, name)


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
