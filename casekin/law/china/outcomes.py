"""Read a verdict for who won, and for what became of an appeal."""

import re
from collections.abc import Iterator, Mapping

from casekin.core.records import Span
from casekin.law.china.penalties import PENALTY
from casekin.law.china.rulings import ITEM, operative, rulings

REVIEWING = ("second instance", "retrial", "death-penalty review")
# After these the judgment below stands.
LEAVING = ("affirmed", "withdrawn", "retrial refused")
CLAUSE = re.compile(r"[^。；\n]+")
IN_PART = re.compile(r"第[一二三四五六七八九十1-9（）、第和及至]{1,40}[项条]|部分|量刑|定罪")
RESTORES = re.compile("维持[^。；]{0,80}(?:初|一审)")

_ASIDES = re.compile(
    rf"""（刑期[^）]{{0,300}}
    | (?<![^，。；\n])(?:(?!维持|撤销|[赔支给]付|赔偿|驳回)[^，。；\n]){{0,14}}(?:受理|诉讼)费
      [\s\S]*?(?=[。；\n](?:{ITEM}|驳回)|$)""",
    re.VERBOSE,
)
_REVIEWS = re.compile(
    """(?:一、)?(?:(?:不予?)?核准|维持|驳回[^。；]{0,40}(?:[上抗申]诉(?!人)|再审)
      |撤销[^。；]{0,60}号[^。；缓]{0,20}判决(?![^。]{0,80}(?:的缓刑|缓刑部分|假释)))""",
    re.VERBOSE,
)
_PENALTY = re.compile(f"{PENALTY}|[判单]处[^，。；]{{0,20}}罚金", re.VERBOSE)
_RECITAL = re.compile(r"(?<=[，决项定（])即(?:(?![，”、](?:撤销|变更|改判|维持|发回))[^。；])*")
_WITHDRAWN = re.compile(r"(?:准[许予]|按照?)[^。；]{0,80}?撤[回诉]")
_ENDED = re.compile(
    r"(?:一、)?(?:本案)?(?:[终中][结止]|[^。；，]{0,120}[终中][结止](?:本次)?(?:执行|诉讼|审[理查]))"
)
_REFUSED = re.compile(r"驳回[^。；]{0,200}?(?:再审申请|申请再审|申诉)")
_RETRIAL = re.compile(r"提审|指令[^。；]{0,40}再审|由本院[^。；]{0,12}再审|再审期间")
_REMANDED = re.compile(
    r"发回[^。；]{0,40}(?:重审|重新|法院)|指[令定][^。；]{0,40}(?:审理|受理)|本案由[^。；]{0,30}审理|继续审理"
)
_SET_ASIDE = re.compile(
    r"""撤[销消](?!缓刑|假释)[^。；]{0,200}?
      (?:判决|裁定|调解书|原判|[一二]审|第[^。；]{1,40}项|量刑|定罪|刑罚部分)
    | 不予?核准""",
    re.VERBOSE,
)
_VARIED = re.compile(r"变更[^。；，]{0,80}?(?:判决|裁定|原判|项)|变更为|改判|加判|增判")
_REST_UPHELD = re.compile("维持[^。；]{0,60}其[余他它]")
_AFFIRMED = re.compile(r"维持|驳回[^。；]{0,40}?[上抗]诉|^(?:依法)?核准|[、\n]核准")
_CLAIM_REJECTED = re.compile(
    r"""驳回(?![^。；]{0,8}反诉(?!被告)|[^。；]{0,60}(?:(?:[上抗]诉|再审|反诉)(?:请求|申请|$)|管辖))
      [^。；]{0,200}?(?:诉讼请求|诉请|诉求|请求|起诉|申请)
    | 不予(?:受理|立案) | 不准予?(?:强制)?执行 | 不[准予][^。；]{0,30}离婚 | [请诉]求，?不予支持""",
    re.VERBOSE,
)
_OTHERS = re.compile(
    "其[他它余]的?(?:部分的?|各项)?(?:诉讼|[本反]诉|赔偿)?(?:请求|诉请|诉求)|超出|多余"
)
_ORDER = re.compile(
    r"""[支给偿赔]付 | [退返偿归]还 | 退[回货款] | 赔[偿礼] | 清偿 | 解除 | 确认 | 无效 | 撤销
    | 责令 | 承担 | 停止 | 履行 | 交付 | 协助 | 搬[离出] | 腾[退空] | 拆除 | 恢复原状 | 排除妨
      | 优先受偿
    | 解散 | (?:合同|协议)》?有效
    | 准予?[^。；]{0,30}(?:离婚|执行(?!人)) | 归[^。；]{1,12}所有""",
    re.VERBOSE,
)
_REFUSES = re.compile("驳回|不准|不予|^.{0,4}准[许予][^。；]{0,80}撤")
_ON_COUNTERCLAIM = re.compile("^[^驳]{0,4}(?:原告（反诉被告）|反诉被告)")
_GAVE_JUDGMENT = re.compile(
    r"""(?:判决|裁定)书?(?:如下)?：\n? | (?<=[事政]判决)，(?:判令)?(?=驳回|撤销|确认|被告
    |[^，。]{2,30}(?:赔偿|支付))
    | (?:判决|裁定)如下[，；]? | 作出如下判决：?\n?
    | (?:之?规定，?|遂|据此，)(?:[缺席依法]{2})?(?:判决|裁定)(?:为：|，)?(?!书|认定|如下|适用
      |生效|[^。]{0,12}(?:正确|错误|不当|不清|清楚))""",
    re.VERBOSE,
)
_RECITED = re.compile(rf"[^\n]{{1,1500}}(?:\n(?:{ITEM}|驳回)[^\n]{{1,600}}){{0,20}}")
_RECITAL_ENDS = re.compile("[^。]{0,60}(?:不服|上诉请求|上诉称|宣判后|判决后|申请再审|本院)")


def outcome(verdict: str, kind: str | None, procedure: str | None) -> str | None:
    verdict = _operative(verdict)
    is_review = procedure in REVIEWING or (
        (_REFUSED if procedure == "first instance" else _REVIEWS).match(verdict)
    )
    # A criminal retrial at first instance may simply give a new verdict.
    if is_review and ((result := _of_review(verdict)) or kind != "criminal"):
        return result
    if kind == "criminal" and _PENALTY.search(verdict):
        return "convicted"
    if _WITHDRAWN.search(verdict) and not _orders(verdict):
        return "withdrawn"
    if kind == "criminal":
        return "acquitted" if re.search("无罪|不[负承]担?刑事责任", verdict) else None
    return None if _ENDED.match(verdict) else _of_claim(verdict)


def claim_result(text: str, sections: Mapping[str, Span], reviewed: str | None) -> str | None:
    """What is left of a claim after an appeal or a retrial, whose outcome is `reviewed`."""
    verdict = sections.get("verdict", Span(0, 0))
    earlier = Span(sections.get("parties", Span(0, 0)).start, verdict.start)
    recited = [*_recited(text, sections.get("history", earlier), "history" in sections)]
    result = None
    for own in recited:
        is_appeal = re.search(
            "驳回[^。；]{0,20}上诉|(?:维持|撤销|变更)[^。；]{0,60}(?:判决|原判)", own
        )
        result = _after(own, _of_review(own), result, result) if is_appeal else _of_claim(own)
    first = _of_claim(recited[0]) if recited else None
    return _after(_operative(verdict.of(text)), reviewed, result, first)


def _after(verdict: str, reviewed: str | None, below: str | None, first: str | None) -> str | None:
    if _WITHDRAWN.search(verdict) and re.search("撤回[^。；]{0,8}起诉|撤诉", verdict):
        return "withdrawn"
    if reviewed in LEAVING:
        return below
    if reviewed not in ("reversed", "changed"):
        return None
    said = rulings(verdict, Span(0, len(verdict)))
    new = "。".join(span.of(verdict) for effect, span in said if effect == "new")
    kept = "。".join(
        span.of(verdict).partition("即")[2] for effect, span in said if effect == "upheld"
    )
    result = _of_claim(f"{new}。{kept}")
    is_any_kept = any(effect == "upheld" for effect, _ in said)
    if reviewed == "reversed":
        return first if not _of_claim(new) and RESTORES.search(verdict) else result
    # Of a judgment that is only varied, the items that are not quoted stand too.
    if result == "upheld":
        return below if below != "dismissed" else result
    if result == "dismissed" and is_any_kept and not kept.strip("。"):
        return None
    return result


def _operative(verdict: str) -> str:
    return _ASIDES.sub("", operative(verdict, Span(0, len(verdict))).of(verdict))


def _recited(text: str, span: Span, is_all_of_this_case: bool) -> Iterator[str]:
    """The verdicts of earlier instances, as the facts give them."""
    for cue in _GAVE_JUDGMENT.finditer(text, span.start, span.end - 1):
        lead = text[max(cue.start() - 200, 0) : cue.start()].rpartition("。")[2]
        words = _RECITED.match(text, cue.end(), span.end)
        if words and (is_all_of_this_case or _is_of_this_case(lead)):
            own = words[0]
            end = next(
                (s.start() for s in re.finditer("。", own) if _RECITAL_ENDS.match(own, s.end())),
                len(own),
            )
            yield _operative(own[:end])


def _is_of_this_case(lead: str) -> bool:
    """Findings tell of other suits too, and by their numbers."""
    if re.search("请求|另案|诉称|要求|判令", lead):
        return False
    return bool(re.search("规定|[一二原]审|综上|据此|[遂故]|条", lead)) or not re.search(
        "号|年", lead
    )


def _orders(verdict: str) -> bool:
    clauses = CLAUSE.findall(verdict.replace("，驳回", "；驳回"))
    return any(
        _ORDER.search(c) and not _REFUSES.search(c) and not _ON_COUNTERCLAIM.match(c)
        for c in clauses
    )


def _of_claim(verdict: str) -> str | None:
    clauses = CLAUSE.findall(verdict.replace("，驳回", "；驳回"))
    rejections = [found[0] for clause in clauses if (found := _CLAIM_REJECTED.search(clause))]
    if not rejections:
        return "upheld" if _orders(verdict) else None
    # All that is claimed against one defendant may fail, and the claim against another succeed.
    if len(rejections) == 1 and "全部" in rejections[0] and not re.search("对|要求", rejections[0]):
        return "dismissed"
    # 驳回其他诉讼请求 tells that something was granted, unless all the rest is a refusal too.
    is_granted = _OTHERS.search(verdict) and all(map(_OTHERS.search, rejections))
    return "partly upheld" if _orders(verdict) or is_granted else "dismissed"


def _of_review(whole: str) -> str | None:
    verdict = _RECITAL.sub("", whole)
    # An approval describes the judgment below, which may itself have set something aside.
    is_approval = re.match("(?:依法)?核准", verdict) and not re.search(
        "[\n。]撤销|不予?核准", verdict
    )
    set_aside = [c for c in CLAUSE.findall(verdict) if _SET_ASIDE.search(c) and c[:2] != "核准"]
    if not is_approval and (set_aside or _VARIED.search(verdict)):
        if _REMANDED.search(verdict):
            return "remanded"
        is_whole = not any(map(IN_PART.search, set_aside)) and not _REST_UPHELD.search(verdict)
        return "reversed" if set_aside and is_whole else "changed"
    cues = (
        (_REFUSED, "retrial refused"),
        (_RETRIAL, "retrial ordered"),
        (_WITHDRAWN, "withdrawn"),
        (_AFFIRMED, "affirmed"),
    )
    result = next((name for cue, name in cues if cue.search(verdict)), None)
    if result == "affirmed" and not is_approval and _adds_a_sentence(whole):
        return "changed"
    return result


def _adds_a_sentence(verdict: str) -> bool:
    new = (span for effect, span in rulings(verdict, Span(0, len(verdict))) if effect == "new")
    return any(re.search("罪，判处", span.of(verdict)) for span in new)
