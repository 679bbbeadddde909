"""Tell a question of law from facts, and a ruling on procedure from a judgment on the merits."""

import re

from casekin.core.records import Case

_ASKS = re.compile("[？?]|请问|问题：|怎么|如何|吗$|是否|能否|可否|应否|有无|是不是|能不能")
_YES_OR_NO = re.compile("是否|能否|可否|应否|有无|是不是|能不能|算不算|要不要|吗[？?]?$")
_SENTENCE = re.compile("[^。；？?！\n：]+[？?]?")
_LONGEST_QUESTION = 600  # longer facts may quote a question, and are not one
_PROCEDURE = re.compile(
    "管辖|撤[回诉]|不予受理|驳回起诉|主体资格|适格|重复(?:起诉|诉讼)|一事不再理|受案范围|仲裁(?:条款|协议)|保全"
    "|送达|回避|中止|终结|再审|发回|程序|执行|起诉期限|立案|裁定"
)
_UNDECIDED = (None, "withdrawn", "remanded", "retrial ordered")
_ON_PROCEDURE = re.compile("管辖|保全|中止|终结")
_NOT_HEARD = re.compile("不予受理|驳回[^。；]{0,60}起诉")
_REASONED = 400  # characters


def is_question(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and any(map(_ASKS.search, _SENTENCE.findall(text)[-3:]))


def point_asked(text: str) -> str | None:
    asked = [own for own in _SENTENCE.findall(text)[-3:] if _YES_OR_NO.search(own)]
    return asked[0] if asked and is_question(text) else None


def asks_procedure(text: str) -> bool:
    return bool(_PROCEDURE.search(text[-_LONGEST_QUESTION:]))


def is_procedural(case: Case) -> bool:
    """A ruling that refuses a retrial, or dismisses a criminal appeal, weighs the merits."""
    if case.form not in ("ruling", "notice") or case.authority:
        return False
    verdict, reasoning = case.section("verdict")[:200], case.section("reasoning")
    if case.kind != "criminal" and _ON_PROCEDURE.search(verdict + reasoning[:120] + case.title):
        return True
    # One that sends a case back, or will not hear it, may well decide a point of law on the way.
    is_undecided = case.outcome in _UNDECIDED or bool(_NOT_HEARD.search(verdict))
    return is_undecided and len(reasoning) < _REASONED
