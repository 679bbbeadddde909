"""Read a verdict for who won, or for what became of an appeal."""

import re

from casekin.law.china.sentences import ITEM, has_penalty

REVIEWING = ("second instance", "retrial", "death-penalty review")
CLAUSE = re.compile(r"[^。；\n]+")
IN_PART = re.compile(r"第[一二三四五六七八九十（）、第和及]{1,40}项|部分|量刑|定罪")

_AFTERWORD = re.compile(r"如不服|如果?[^。\n]{0,40}未[按能在]|本(?:判决|裁定)为终审")
_ASIDES = re.compile(
    rf"""（刑期[^）]{{0,300}}
    | (?<![^，。；\n])(?:(?!维持|撤销|[赔支给]付|赔偿|驳回)[^，。；\n]){{0,14}}(?:受理|诉讼)费
      [\s\S]*?(?=[。；\n](?:{ITEM}|驳回)|$)""",
    re.VERBOSE,
)
_RECITAL = re.compile(r"(?<=[，决项定（])即(?:(?![，”、](?:撤销|变更|改判|维持|发回))[^。；])*")
_WITHDRAWN = re.compile(r"(?:准[许予]|按照?)[^。；]{0,80}?撤[回诉]")
_REFUSED = re.compile(r"驳回[^。；]{0,200}?(?:再审申请|申请再审|申诉)")
_RETRIAL = re.compile(r"提审|指令[^。；]{0,40}再审|由本院[^。；]{0,12}再审|再审期间")
_REMANDED = re.compile(
    r"发回[^。；]{0,40}(?:重审|重新|法院)|指[令定][^。；]{0,40}(?:审理|受理)|本案由[^。；]{0,30}审理"
)
_SET_ASIDE = re.compile(
    r"""撤[销消](?!缓刑|假释)[^。；]{0,200}?(?:判决|裁定|原判|[一二]审|第[^。；]{1,40}项|量刑|定罪)
    | 不予?核准""",
    re.VERBOSE,
)
_VARIED = re.compile(r"变更[^。；，]{0,80}?(?:判决|裁定|原判|项)|变更为|改判|加判|增判")
_AFFIRMED = re.compile(r"维持|驳回[^。；]{0,40}?[上抗]诉|^核准|[、\n]核准")
_CLAIM_REJECTED = re.compile(
    r"""驳回(?![^。；]{0,8}反诉)[^。；]{0,200}?(?:诉讼请求|诉请|诉求|请求|起诉|申请)
    | 不予(?:受理|立案) | 不准予?(?:强制)?执行 | 不准[^。；]{0,30}离婚""",
    re.VERBOSE,
)
_OTHERS = re.compile(
    "其[他它余]的?(?:部分的?|各项)?(?:诉讼|[本反]诉|赔偿)?(?:请求|诉请|诉求)|超出|多余"
)
_ORDER = re.compile(
    r"""[支给偿赔]付 | [退返偿归]还 | 退[回货款] | 赔[偿礼] | 清偿 | 解除 | 确认 | 无效 | 撤销
    | 责令 | 承担 | 停止 | 履行 | 交付 | 协助 | 搬[离出] | 腾[退空] | 拆除 | 恢复原状 | 排除妨
    | 准予?[^。；]{0,30}(?:离婚|执行) | 归[^。；]{1,12}所有""",
    re.VERBOSE,
)


def outcome(verdict: str, kind: str | None, procedure: str | None) -> str | None:
    verdict = _ASIDES.sub("", _AFTERWORD.split(verdict)[0])
    is_review = procedure in REVIEWING or re.match("(?:一、)?(?:不予?)?核准", verdict)
    # A criminal retrial at first instance may simply give a new verdict.
    if is_review and ((result := _of_review(_RECITAL.sub("", verdict))) or kind != "criminal"):
        return result
    if kind == "criminal" and has_penalty(verdict):
        return "convicted"
    if _WITHDRAWN.search(verdict) and not _ORDER.search(verdict):
        return "withdrawn"
    if kind == "criminal":
        return "acquitted" if re.search("无罪|不负刑事责任", verdict) else None
    return _of_claim(verdict)


def _of_claim(verdict: str) -> str | None:
    clauses = CLAUSE.findall(verdict.replace("，驳回", "；驳回"))
    rejections = [found[0] for clause in clauses if (found := _CLAIM_REJECTED.search(clause))]
    is_ordered = any(_ORDER.search(c) and not re.search("驳回|不准|不予", c) for c in clauses)
    if not rejections:
        return "upheld" if is_ordered else None
    # All that is claimed against one defendant may fail, and the claim against another succeed.
    if len(rejections) == 1 and "全部" in rejections[0] and not re.search("对|要求", rejections[0]):
        return "dismissed"
    return "partly upheld" if is_ordered or _OTHERS.search(verdict) else "dismissed"


def _of_review(verdict: str) -> str | None:
    # An approval describes the judgment below, which may itself have set something aside.
    set_aside = [c for c in CLAUSE.findall(verdict) if _SET_ASIDE.search(c) and c[:2] != "核准"]
    if set_aside or _VARIED.search(verdict):
        if _REMANDED.search(verdict):
            return "remanded"
        return "reversed" if set_aside and not any(map(IN_PART.search, set_aside)) else "changed"
    cues = (
        (_REFUSED, "retrial refused"),
        (_RETRIAL, "retrial ordered"),
        (_WITHDRAWN, "withdrawn"),
        (_AFFIRMED, "affirmed"),
    )
    return next((name for cue, name in cues if cue.search(verdict)), None)
