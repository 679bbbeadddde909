"""Find a judgment's earlier instances, and what its verdict does to each."""

import re
from collections.abc import Iterator, Mapping, Sequence

from casekin.core.records import REVIEWED, Precedent, Review, Span
from casekin.law.china.outcomes import CLAUSE, IN_PART, REVIEWING

_REACH = 400  # characters on either side of a case number that may speak of it
_APPEALED = re.compile("不服|提[出起][上抗]诉|申请再审|申诉|宣判后|复核|报请")
_ANOTHER_CASE = re.compile("曾因|因犯|前科|另案|刑满|关联")
_CASE_NAMED = re.compile("一案|指控|不服|纠纷")
_A_DECISION = re.compile(".{0,12}(?:判决|裁定|调解|决定)|[、及和]|认定|维持")
_LONGEST_STEP = 3000
_SENDS_ON = re.compile(
    "[^，。]{0,10}?(?:决定|通知)|[^。]{0,12}，(?:决定)?(?:提审|指令[^。]{0,40}再审|[对由][^。]{0,12}再审)"
)
_NEXT_STEP = re.compile("不服|宣判后|发生法律效力|提[出起][上抗申]诉|申请再审")
_UPSETS = re.compile("撤销(?![^。；]{0,80}缓刑)|改判|变更")
_SENT_BACK = re.compile("发回[^。]{0,30}(?:重审|重新审)")
_FIRST_SET_ASIDE = re.compile("撤[销消](?:(?!维持)[^。；]){0,200}?一(?:、二)?审(?:民事|刑事)?判决")
_OF_A_NEW_VERDICT = {"acquitted": "reversed", "convicted": "changed"}
_VERB = re.compile("不予?核准|撤[销消](?!缓刑|假释)|变更|维持|核准|中止")


def reviews(
    text: str,
    sections: Mapping[str, Span],
    precedents: Sequence[Precedent],
    result: str | None,
    procedure: str | None,
) -> Iterator[Review]:
    """The earlier instances are those that the account of the proceedings or the verdict names."""
    history = _history_end(text, sections)
    verdict = sections.get("verdict", Span(0, 0))
    if procedure not in REVIEWING:
        if not _SENT_BACK.search(text, *sections.get("parties", Span(0, 0))):
            return
        verdict, result = Span(0, 0), None  # heard again, it rules on no judgment
    below, effects = _named(text, precedents, history, verdict, result)
    unnamed = _OF_A_NEW_VERDICT.get(result or "", result or REVIEWED)
    # A verdict that names no judgment speaks of all that are below it. So does one that names a
    # single judgment of which the proceedings know nothing: one of the two numbers is a slip.
    is_late = [below[key].span.start > history for key in effects] == [True]
    is_slip = is_late and ["初" in cited.name for cited in below.values()] == [True, True]
    speaks_of_all = not effects or is_slip or result == "affirmed"
    fates = _replay(text, below, precedents, history)
    for key, cited in below.items():
        own = set(effects.get(key, ()))
        if not own and key in fates:
            own = {fates[key]}
        elif not own:
            is_meant = "初" in cited.name and _FIRST_SET_ASIDE.search(text, *verdict)
            own = {unnamed if speaks_of_all or is_meant else REVIEWED}
        elif own == {"affirmed"} and len(effects) == 1 and result in ("changed", "reversed"):
            own = {"changed"}  # what is set aside can only be the rest of it
        effect = own.pop() if len(own) == 1 else "remanded" if "remanded" in own else "changed"
        yield Review(cited.name, key, effect, cited.span)


def _named(
    text: str, precedents: Sequence[Precedent], history: int, verdict: Span, result: str | None
) -> tuple[dict[str, Precedent], dict[str, list[str]]]:
    """By key, the judgments below in the order of the text, and what the verdict says of them."""
    below: dict[str, Precedent] = {}
    effects: dict[str, list[str]] = {}
    # Above the account of the proceedings, a defendant's details may name any judgment.
    case_named = _CASE_NAMED.search(text, 0, history)
    opening = text.rfind("\n", 0, case_named.start()) if case_named else 0
    for cited in (p for p in precedents if not p.name.startswith(("指导", "检例"))):
        (start, end), key = cited.span, cited.keys[0]
        lead = text[max(start - _REACH, 0) : start].rpartition("。")[2]
        if verdict.start <= start < verdict.end:
            lead = lead[max(len(lead) - (start - verdict.start), 0) :].rpartition("；")[2]
            rest = found[0] if (found := CLAUSE.match(text, end, end + _REACH)) else ""
            is_old_conviction = key not in below and re.search("缓刑|假释", rest.split("即")[0])
            if not is_old_conviction and (effect := _effect(lead, rest, result)):
                below.setdefault(key, cited)
                effects.setdefault(key, []).append(effect)
        elif (
            opening <= start < history
            and _A_DECISION.match(text, end)
            and not _ANOTHER_CASE.search(lead)
        ):
            below.setdefault(key, cited)
    return below, effects


def _replay(
    text: str, below: Mapping[str, Precedent], precedents: Sequence[Precedent], history: int
) -> dict[str, str]:
    """By key, what had already become of a judgment before this court came to rule.

    An order that only sends a case on, or back, decides nothing that a later verdict could upset.
    """
    steps = [cited for cited in below.values() if cited.span.start < history]
    fates: dict[str, str] = {}
    for place, cited in enumerate(steps):
        end = steps[place + 1].span.start if place + 1 < len(steps) else history
        told = Span(cited.span.end, min(end, cited.span.end + _LONGEST_STEP))
        named = [p.keys[0] for p in precedents if told.start <= p.span.start < told.end]
        standing = [step.keys[0] for step in steps[:place] if step.keys[0] not in fates]
        own = text[told.start : told.end]
        order = _NEXT_STEP.split(own)[0]
        if _SENDS_ON.match(own):
            fates[cited.keys[0]] = REVIEWED
        elif "初" not in cited.name and _SENT_BACK.search(order):
            fates |= dict.fromkeys(
                [key for key in named if key in standing] or standing, "remanded"
            )
            fates[cited.keys[0]] = REVIEWED
        elif _SENT_BACK.search(own):
            # The order that sent it back has no number.
            fates |= dict.fromkeys([*standing, cited.keys[0]], "remanded")
        elif place and (upset := _UPSETS.search(order)):
            is_whole = upset[0] == "撤销" and not IN_PART.search(order) and "维持" not in order
            fates |= dict.fromkeys(standing[-1:], "reversed" if is_whole else "changed")
    return fates


def _history_end(text: str, sections: Mapping[str, Span]) -> int:
    """It is told before the facts, or else in their first sentences."""
    parties, facts = (sections.get(name, Span(0, 0)) for name in ("parties", "facts"))
    if re.search("号", parties.of(text)) and _APPEALED.search(text, *parties):
        return parties.end
    return min(facts.start + 500, facts.end)


def _effect(lead: str, rest: str, result: str | None) -> str | None:
    if not (verbs := _VERB.findall(lead)):
        return None
    # 撤销甲院……号维持第一审……的裁定: the first verb rules, and the later ones describe.
    verb = verbs[0] if "核准" in verbs[0] or len(verbs) == 1 else verbs[-1]
    if verb in ("维持", "核准"):
        return "affirmed"
    if verb == "中止" or result == "remanded":
        return result
    return "changed" if verb == "变更" or IN_PART.search(rest.split("即")[0]) else "reversed"
