"""Read a verdict: who won, the sentence, and what it does to the judgments below."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from casekin.law.china.numerals import NUMBER, read_number
from casekin.records import PENALTIES, REVIEWED, Precedent, Review, Sentence, Span

_AFTERWORD = re.compile(
    r"(?:案件|本案)受理费|如不服|如果?[^。\n]{0,40}未[按能在]|本(?:判决|裁定)为终审|（刑期"
)
_WITHDRAWN = re.compile(r"(?:准[许予]|按照?)[^。；]{0,80}?撤[回诉]")
_REFUSED = re.compile(r"驳回[^。；]{0,200}?(?:再审申请|申请再审|申诉)")
_RETRIAL = re.compile(r"提审|指令[^。；]{0,40}再审|由本院[^。；]{0,12}再审|再审期间")
_REMANDED = re.compile(r"发回|指[令定][^。；]{0,40}(?:审理|受理)|本案由[^。；]{0,30}审理")
_SET_ASIDE = re.compile(
    r"撤[销消](?!缓刑|假释)[^。；]*?(?:判决|裁定|原判|[一二]审|第[^。；]{1,40}项)|不予?核准"
)
_VARIED = re.compile(r"变更|改判")
_AFFIRMED = re.compile(r"维持|驳回[^。；]{0,40}?[上抗]诉|^核准|[、\n]核准")
_IN_PART = re.compile(r"第[一二三四五六七八九十（）、第和及]+项|部分|量刑|定罪")
_CLAIM_REJECTED = re.compile(
    r"驳回(?![^。；]{0,8}反诉)(?P<whose>[^。；]*?)(?:诉讼请求|诉请|诉求|请求|起诉|申请)|不予(?:受理|立案)|不准予?(?:强制)?执行|不准[^。；]{0,30}离婚"
)
_OTHERS = re.compile("其[他它余]|超出|多余")
_ORDER = re.compile(
    r"[支给偿赔]付|[退返偿归]还|退[回货款]|赔偿|解除|确认|撤销|责令|承担|停止|履行|准予?[^。；]{0,30}(?:离婚|执行)|交付|协助|归[^。；]{1,12}所有"
)
_ITEM = "[一二三四五六七八九十]{1,3}、"
_CLAUSE = re.compile(r"[^。；\n]+")

_PENALTY = re.compile(
    rf"""(?P<lead>判处|决定(?:合并)?执行|改判|单处)[^，。；]{{0,20}}?
    (?P<kind>死刑|无期徒刑|有期徒刑|拘役|管制|罚金)
    (?:(?P<years>{NUMBER})年)?[零又]?(?:(?P<months>{NUMBER})个?月)?(?P<rest>[^。；]{{0,60}})
    | (?P<exempt>免[予于除](?:刑事)?处罚)""",
    re.VERBOSE,
)
_KINDS = {
    "死刑": "death",
    "无期徒刑": "life",
    "有期徒刑": "imprisonment",
    "拘役": "detention",
    "管制": "surveillance",
    "罚金": "fine",
}
_APPEALED = re.compile("不服|提[出起][上抗]诉|申请再审|申诉|宣判后|复核|报请")
_ANOTHER_CASE = re.compile("曾因|因犯|前科|另案|刑满|关联")
_A_DECISION = re.compile(".{0,12}(?:判决|裁定|调解|决定)|[、及和]|认定|维持")
_SENT_BACK = re.compile("[^。]{0,120}发回")
_OF_A_NEW_VERDICT = {"acquitted": "reversed", "convicted": "changed"}
_VERB = re.compile("不予?核准|撤[销消](?!缓刑|假释)|变更|维持|核准|中止")

_REVIEWING = ("second instance", "retrial", "death-penalty review")


def outcome(verdict: str, kind: str | None, procedure: str | None) -> str | None:
    verdict = _AFTERWORD.split(verdict)[0]
    is_review = procedure in _REVIEWING or re.match("(?:一、)?(?:不予?)?核准", verdict)
    # A criminal retrial at first instance may simply give a new verdict.
    if is_review and ((result := _of_review(verdict)) or kind != "criminal"):
        return result
    if kind == "criminal" and _PENALTY.search(verdict):
        return "convicted"
    if _WITHDRAWN.search(verdict) and not _ORDER.search(verdict):
        return "withdrawn"
    if kind == "criminal":
        return "acquitted" if re.search("无罪|不负刑事责任", verdict) else None
    clauses = _CLAUSE.findall(verdict)
    rejections = [found for clause in clauses if (found := _CLAIM_REJECTED.search(clause))]
    is_ordered = any(_ORDER.search(c) and not re.search("驳回|不准|不予", c) for c in clauses)
    if not rejections:
        return "upheld" if is_ordered else None
    if any("全部" in found[0] for found in rejections) and len(rejections) == 1:
        return "dismissed"
    return "partly upheld" if is_ordered or _OTHERS.search(verdict) else "dismissed"


def _of_review(verdict: str) -> str | None:
    if _SET_ASIDE.search(verdict) or _VARIED.search(verdict):
        if _REMANDED.search(verdict):
            return "remanded"
        in_part = any(_IN_PART.search(c) for c in _CLAUSE.findall(verdict) if _SET_ASIDE.search(c))
        return "changed" if in_part or _VARIED.search(verdict) else "reversed"
    cues = (
        (_REFUSED, "retrial refused"),
        (_RETRIAL, "retrial ordered"),
        (_WITHDRAWN, "withdrawn"),
        (_AFFIRMED, "affirmed"),
    )
    return next((name for cue, name in cues if cue.search(verdict)), None)


def sentence(verdict: str) -> Sentence | None:
    """The heaviest that any defendant is to serve. One that is set aside does not count."""
    found: list[re.Match[str]] = []
    for item in re.split(rf"\n|(?<=[。；])(?={_ITEM})", verdict):
        if not re.match(
            rf"(?:{_ITEM})?(?:撤[销消]|不予?核准)[^。；]{{0,60}}?(?:号|原判|[一二原]审)", item
        ):
            places = (lead.start() for lead in re.finditer("判处|决定|改判|单处|免", item))
            found += filter(None, (_PENALTY.match(item, place) for place in places))
    return max(map(_read_penalty, found), key=_weight, default=None)


def _read_penalty(penalty: re.Match[str]) -> Sentence:
    if penalty["exempt"]:
        return Sentence("exempted")
    years, months = (read_number(penalty[unit] or "0") or 0 for unit in ("years", "months"))
    own = re.split("犯|判处|决定", penalty["rest"])[0]
    return Sentence(
        _KINDS[penalty["kind"]], 12 * years + months or None, bool(re.search("缓[刑期]", own))
    )


def _weight(sentence: Sentence) -> tuple[int, int, bool]:
    """A term is first stated and then suspended, but a reprieve is lighter than death at once."""
    return (
        -PENALTIES.index(sentence.kind),
        sentence.months or 0,
        sentence.is_suspended != (sentence.kind == "death"),
    )


def reviews(
    text: str,
    sections: Mapping[str, Span],
    precedents: Sequence[Precedent],
    result: str | None,
    procedure: str | None,
) -> Iterator[Review]:
    """The earlier instances are those that the account of the proceedings or the verdict names."""
    if procedure not in _REVIEWING:
        return
    verdict = sections.get("verdict", Span(0, 0))
    below: dict[str, Precedent] = {}
    effects: dict[str, list[str]] = {}
    history = _history_end(text, sections)
    for cited in (p for p in precedents if not p.name.startswith("指导")):
        start, key = cited.span.start, cited.keys[0]
        sentence_start = text.rfind("。", 0, start) + 1
        if verdict.start <= start < verdict.end:
            lead = text[max(sentence_start, verdict.start, text.rfind("；", 0, start)) : start]
            effect = _effect(lead, _CLAUSE.match(text, cited.span.end), result)
            if effect:
                below.setdefault(key, cited)
                effects.setdefault(key, []).append(effect)
        elif (
            start < history
            and _A_DECISION.match(text, cited.span.end)
            and not _ANOTHER_CASE.search(text, sentence_start, start)
        ):
            below.setdefault(key, cited)
    unnamed = _OF_A_NEW_VERDICT.get(result or "", result or REVIEWED)
    for (key, cited), following in zip_longest(below.items(), [*below.values()][1:]):
        own = set(effects.get(key, ()))
        if not own and following and _SENT_BACK.match(text, following.span.end):
            own = {"remanded"}
        elif not own:  # a verdict that names no judgment speaks of all that are below it
            own = {unnamed} if not effects or result == "affirmed" else {REVIEWED}
        elif own == {"affirmed"} and len(effects) == 1 and result in ("changed", "reversed"):
            own = {"changed"}  # what is set aside can only be the rest of it
        effect = own.pop() if len(own) == 1 else "remanded" if "remanded" in own else "changed"
        yield Review(cited.name, key, effect, cited.span)


def _history_end(text: str, sections: Mapping[str, Span]) -> int:
    """It is told before the facts, or else in their first sentences."""
    parties, facts = (sections.get(name, Span(0, 0)) for name in ("parties", "facts"))
    if re.search("号", parties.of(text)) and _APPEALED.search(text, *parties):
        return parties.end
    return min(facts.start + 500, facts.end)


def _effect(lead: str, rest: re.Match[str] | None, result: str | None) -> str | None:
    if not (verbs := _VERB.findall(lead)):
        return None
    # 撤销甲院……号维持第一审……的裁定: the first verb rules, and the later ones describe.
    verb = verbs[0] if "核准" in verbs[0] or len(verbs) == 1 else verbs[-1]
    if verb in ("维持", "核准"):
        return "affirmed"
    if verb == "中止":
        return result
    if result == "remanded":
        return result
    return "changed" if verb == "变更" or (rest and _IN_PART.search(rest[0])) else "reversed"
