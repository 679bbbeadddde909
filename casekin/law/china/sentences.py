"""Read a criminal verdict for its sentence."""

import re

from casekin.core.records import PENALTIES, Sentence
from casekin.law.china.numerals import NUMBER, read_number

ITEM = "[一二三四五六七八九十]{1,3}、"

_PENALTY = re.compile(
    rf"""(?:判处|改判|单处|(?P<total>(?:决定|合并|并罚，?)执行))[^，。；]{{0,20}}?
    (?P<kind>死刑|无期徒刑|有期徒刑|拘役|管制|罚金)
    (?:(?P<years>{NUMBER})年)?[零又]?(?:(?P<months>{NUMBER})个?月)?(?=(?P<rest>[^。；]{{0,60}}))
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
# Revoking a probation takes a clause. What else is set aside may be recited to the end of the item.
_QUASHED = re.compile(
    rf"""(?<![^。；\n])(?:{ITEM})?(?:撤[销消](?![^。；，]{{0,200}}?(?:缓刑|假释))|不予?核准)
    [^。；]{{0,60}}?(?:号|原判|[一二原]审)
    (?: [^即。；]{{0,200}}?缓刑 | (?:：\n|.)*?(?=改判|[。；]{ITEM}|$) )""",
    re.VERBOSE | re.MULTILINE,
)
_DEFENDANT = re.compile("被告人|上诉人|被告单位")


def has_penalty(verdict: str) -> bool:
    return bool(_PENALTY.search(verdict))


def sentence(verdict: str) -> Sentence | None:
    """The heaviest that any defendant is to serve. One that is set aside does not count."""
    found: list[Sentence] = []
    verdict = _QUASHED.sub("", verdict)
    first_of_defendant = position = 0
    for penalty in _PENALTY.finditer(verdict):
        given = _read(penalty)
        lead = verdict[position : penalty.end()]
        if _DEFENDANT.search(lead) and (not penalty["total"] or re.search(f"\n|{ITEM}", lead)):
            first_of_defendant = len(found)
        if penalty["total"] and (given.months or given.kind == "death"):
            # It replaces the terms for the defendant's several offences.
            parts = found[first_of_defendant:]
            found[first_of_defendant:] = [part for part in parts if part.kind != given.kind]
            first_of_defendant = len(found)
        found.append(given)
        position = penalty.end()
    return max(found, key=_weight, default=None)


def _read(penalty: re.Match[str]) -> Sentence:
    if penalty["exempt"]:
        return Sentence("exempted")
    years, months = (read_number(penalty[unit] or "0") or 0 for unit in ("years", "months"))
    own = re.split("犯|判处|决定|撤销", penalty["rest"])[0]
    return Sentence(
        _KINDS[penalty["kind"]], 12 * years + months or None, bool(re.search("缓[刑期]", own))
    )


def _weight(sentence: Sentence) -> tuple[int, int, bool]:
    return -PENALTIES.index(sentence.kind), sentence.months or 0, not sentence.is_suspended
