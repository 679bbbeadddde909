"""Find the cause of action (案由) of a civil or administrative case in the courts' tree."""

import re
from functools import cache

from casekin.core.records import Mention, Span
from casekin.law.tables import table_lines

# The tree's roots and their first divisions only group the causes.
_GROUPS = ("民事案由", "行政案由", "赔偿案由", "行政管理范围", "行政行为种类")
_SYNONYMS = {
    "信息公开": "政府信息公开",
    "工伤行政确认": "工伤认定",
    "工伤保险资格认定": "工伤认定",
    "处罚决定": "行政处罚",
    "复议决定": "行政复议",
    "强制拆除": "行政强制",
    "征收补偿": "行政补偿",
    "征收决定": "行政征收",
    "履行法定职责": "不履行法定职责",
    "监管职责": "不履行法定职责",
    "借贷纠纷": "借款合同纠纷",
    "借款纠纷": "借款合同纠纷",
    "商品房买卖合同纠纷": "房屋买卖合同纠纷",
    "生命权纠纷": "生命权、身体权、健康权纠纷",
    "身体权纠纷": "生命权、身体权、健康权纠纷",
    "健康权纠纷": "生命权、身体权、健康权纠纷",
    "著作权侵权纠纷": "著作权权属、侵权纠纷",
    "侵害著作权纠纷": "著作权权属、侵权纠纷",
    "商标侵权纠纷": "侵害商标权纠纷",
    "擅自使用他人企业名称纠纷": "擅自使用他人企业名称、姓名纠纷",
    "保函欺诈纠纷": "独立保函欺诈纠纷",
    "海难救助纠纷": "海难救助合同纠纷",
    "海上货物运输保险合同纠纷": "海上、通海水域保险合同纠纷",
    "破产重整": "申请破产重整",
    "破产清算": "申请破产清算",
    "承认外国法院民事判决": "申请承认和执行外国法院民事判决、裁定",
    "错误执行国家赔偿": "错误执行赔偿",
    "无罪逮捕赔偿": "错误逮捕赔偿",
}
# 保险合同纠纷 is the tree's 保险纠纷, and not the 合同纠纷 with which it ends.
_CIVIL_SPELLINGS = {
    "(?<=..)(?<!合同)纠纷$": "合同纠纷",
    "、通海水域": "",
    "^侵害": "侵犯",
    "损害责任纠纷$": "损害赔偿纠纷",
    "（.*?）": "",
}
# Administrative cases are titled freely. These words tell the cause where no name does.
_TELLING = {
    "商标[^，。]{0,8}行政纠纷": "商标行政管理（商标）",
    "专利[^，。]{0,8}行政纠纷": "专利行政管理（专利）",
    "收回(?:国有)?土地使用权": "资源行政管理：土地行政管理（土地）",
    "物价行政": "物价行政管理（物价）",
    "使用(?:武器|警械)[^，。]{0,6}赔偿": "违法使用武器、警械致人伤亡赔偿",
    "刑事违法(?:查封|扣押|冻结|追缴)": "刑事违法查封、扣押、冻结、追缴赔偿",
    "监管职责致[死伤]赔偿": "刑事赔偿",
}
_CASE_NAMED = re.compile(r"[^。\n]{2,60}?(?:[一两二三]案|案件?，)")


@cache
def _ancestors() -> dict[str, tuple[str, ...]]:
    tree: dict[str, tuple[str, ...]] = {}
    path: list[str] = []
    for line in table_lines(__package__, "causes.txt"):
        name = line.strip()
        path[len(line) - len(name) :] = [name]
        if name not in _GROUPS:
            tree[name] = tuple(up for up in reversed(path) if up not in (name, *_GROUPS))
    return tree


@cache
def _spellings() -> dict[str, str]:
    """Each way to write a cause. An administrative one is listed as 大类：名称（简称）."""
    spellings = {name: name for name in _ancestors()} | _SYNONYMS
    for name in _ancestors():
        if _kinds()[name] == "civil":
            others = [re.sub(old, new, name) for old, new in _CIVIL_SPELLINGS.items()]
        else:
            others = [re.sub("^.*：|（.*", "", name)]
        spellings |= {own: name for own in others if own != "其他" and own not in spellings}
    return spellings


@cache
def _pattern(kind: str | None) -> re.Pattern[str]:
    """Courts drop 纠纷 (dispute) before 一案, as in 离婚一案."""
    own = (name for name, cause in _spellings().items() if kind in (None, _kinds()[cause]))
    names = sorted(own, key=len, reverse=True)
    spelt = "|".join(re.sub("纠纷$", "(?:纠纷|(?=一?案))", re.escape(name)) for name in names)
    return re.compile(f"(?:{spelt})(?!总?局|组|管理人|致[死伤])")  # 工商行政管理局 is a party


@cache
def _kinds() -> dict[str, str]:
    """State compensation counts as administrative, and the tree lists it after the civil causes."""
    names = [line.strip() for line in table_lines(__package__, "causes.txt")]
    civil = set(names[: names.index("行政案由")])
    return {name: "civil" if name in civil else "administrative" for name in names}


def kind_of_cause(cause: str | None) -> str | None:
    return _kinds().get(cause or "")


def cause_ancestors(cause: str) -> tuple[str, ...]:
    return _ancestors().get(cause, ())


def cause_tree() -> dict[str, str]:
    return {cause: above[0] for cause, above in _ancestors().items() if above}


def official_cause(name: str) -> str | None:
    name = name.translate(str.maketrans("():", "（）："))
    return _spellings().get(name) or _spellings().get(name + "纠纷")


def named_cause(text: str, span: Span, kind: str | None = None) -> Mention | None:
    """The most specific cause in a stretch of text, such as a title."""
    match = max(_pattern(kind).finditer(text, *span), key=lambda m: len(m[0]), default=None)
    if match and (cause := official_cause(match[0])):
        return Mention("cause", cause, Span(*match.span()))
    for words, cause in _TELLING.items() if kind == "administrative" else ():
        if match := re.compile(words).search(text, *span):
            return Mention("cause", cause, Span(*match.span()))
    return None


def pleaded_cause(text: str, span: Span, kind: str | None) -> Mention | None:
    """The cause in the sentence that names the case: 原告甲诉被告乙民间借贷纠纷一案."""
    causes = (named_cause(text, Span(*m.span()), kind) for m in _CASE_NAMED.finditer(text, *span))
    return next(filter(None, causes), None)
