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
    "借贷纠纷": "借款合同纠纷",
    "借款纠纷": "借款合同纠纷",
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
        short = re.sub("^.*：|（.*", "", name)
        if short != "其他":
            spellings.setdefault(short, name)
        # 保险合同纠纷 is the tree's 保险纠纷, and not the 合同纠纷 with which it ends.
        if name.endswith("纠纷") and "合同" not in name and len(name) > 3:
            spellings.setdefault(name.removesuffix("纠纷") + "合同纠纷", name)
    return spellings


@cache
def _pattern(kind: str | None) -> re.Pattern[str]:
    """Courts drop 纠纷 (dispute) before 一案, as in 离婚一案."""
    own = (name for name, cause in _spellings().items() if kind in (None, _kinds()[cause]))
    names = sorted(own, key=len, reverse=True)
    return re.compile("|".join(re.sub("纠纷$", "(?:纠纷|(?=一?案))", re.escape(n)) for n in names))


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
    return None


def pleaded_cause(text: str, span: Span, kind: str | None) -> Mention | None:
    """The cause in the sentence that names the case: 原告甲诉被告乙民间借贷纠纷一案."""
    causes = (named_cause(text, Span(*m.span()), kind) for m in _CASE_NAMED.finditer(text, *span))
    return next(filter(None, causes), None)
