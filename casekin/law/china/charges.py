"""Find the charges (罪名) of which a judgment convicts."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache

from casekin.core.records import Mention, Provision, Span
from casekin.law.tables import table_lines

_CUE = re.compile(r"犯有?(?!罪)|构成了?|以|涉嫌|(?<=罪)[、和及与]|[与同]原判决?(?!犯)")
_NAME_ENDS = re.compile(r"[一-鿿、（）]{2,45}罪")
_NOT_THIS_CASE = re.compile(
    r"(?:[原前因曾]|原判|前罪|与[原前][^，。；]{0,30}|合并[原前]?|涉嫌)所?犯?$"
)
_DENIED = re.compile(
    r"(?:[不未非]|不能|不应|不宜|是否|不足以|无法)(?:认定|再)?(?:为|其)?(?:构成|以|犯)$"
)
_LEAST_LIKENESS = 0.7


@cache
def _articles() -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in table_lines(__package__, "charges.txt"))


@cache
def _official() -> dict[str, str]:
    """The official names, shortest first, each under its characters without punctuation."""
    return {_stem(name): name for name in sorted(_articles(), key=len)}


def defining_provision(charge: str) -> Provision | None:
    """刑法 does not name its charges; the Supreme People's Court does, article by article."""
    article = _articles().get(charge)
    return Provision("刑法", article) if article else None


def charges_under(provision: Provision) -> list[str]:
    """The table is in today's numbering, which has no version."""
    articles = _articles().items() if (provision.act, provision.version) == ("刑法", None) else ()
    return [charge for charge, article in articles if article == provision.article]


def _stem(name: str) -> str:
    return re.sub("国?边境", "国境", re.sub("[、（）()]", "", name)).removesuffix("罪")


@lru_cache(maxsize=50_000)
def official_charge(name: str) -> str | None:
    """The official name for a full or short one.

    Many charges list alternatives, and a verdict names those that it found: 贩卖毒品罪 (selling
    drugs) is a branch of 走私、贩卖、运输、制造毒品罪.
    """
    stem = _stem(name)
    if stem in _official():
        return _official()[stem]
    if len(stem) < 2:
        return None
    fitting = [
        official
        for whole, official in _official().items()
        if stem[:2] in whole and _is_branch(stem, official)
    ]
    return min(fitting, key=lambda official: not official.startswith(stem[:2]), default=None)


@lru_cache(maxsize=1000)
def nearest_charge(words: str) -> str | None:
    """For what stands where a verdict must name a charge, however it is mistyped."""
    stem = _stem(re.sub("（[^（）]{2,6}）", "", words))
    close = get_close_matches(stem, _official(), 1, _LEAST_LIKENESS)
    return official_charge(stem) or (_official()[close[0]] if close else None)


def _is_branch(stem: str, official: str) -> bool:
    branches = official.removesuffix("罪").split("、")
    # 包庇 is whole in 窝藏、包庇罪, but 走私 needs the 毒品 at the end of its list.
    if len(stem) <= 3:
        return stem in branches and all(len(branch) <= 3 for branch in branches)
    return (
        len(branches) > 1
        and any(
            branch.removeprefix("非法").startswith(stem.removeprefix("非法")[:2])
            for branch in branches
        )
        and any(branch.endswith(stem[-2:]) for branch in branches)
        and not Counter(stem) - Counter(official)
    )


def named_charges(text: str, span: Span) -> Iterator[Mention]:
    """Every charge that follows a cue such as 犯 (commits) or 构成 (amounts to)."""
    done = span.start
    for cue in _CUE.finditer(text, *span):
        run = _NAME_ENDS.match(text, cue.end(), span.end) if cue.start() >= done else None
        # A name may hold 罪 itself (掩饰、隐瞒犯罪所得罪), so try each ending, longest first.
        end = run.end() if run else cue.end()
        while end > cue.end():
            if charge := official_charge(text[cue.end() : end]):
                yield Mention("charge", charge, Span(cue.end(), end))
                done = end
                break
            end = text.rfind("罪", cue.end(), end - 1) + 1


def titled_charges(title: str) -> list[str]:
    """A title names its charges without a cue, and often without 罪: 张某盗窃一审刑事判决书."""
    found = re.findall(_any_official(), re.sub("[、（）]", "", title))
    return [_official()[stem] for stem in found]


@cache
def _any_official() -> re.Pattern[str]:
    return re.compile("|".join(reversed(_official())))


def found_proved(text: str, span: Span) -> list[Mention]:
    """The charges that are named, less past convictions, suspicions and those that are rejected."""
    mentions = []
    rejected_end = -2
    for mention in named_charges(text, span):
        before = text[max(span.start, mention.span.start - 40) : mention.span.start]
        in_rejected_list = mention.span.start == rejected_end + 1
        after = text[mention.span.end : mention.span.end + 12]
        if (
            in_rejected_list
            or _NOT_THIS_CASE.search(before)
            or _DENIED.search(before)
            or re.match("[^。；]{0,6}(?:不能?成立|不当|有误)", after)
        ):
            rejected_end = mention.span.end
        else:
            mentions.append(mention)
    return mentions
