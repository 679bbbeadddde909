"""What a Chinese judgment is, where one ends, and what two copies of it have in common."""

import re
from itertools import pairwise

from casekin.law.china import layout
from casekin.law.china.digest import digest_parts, digest_starts

_PUNCTUATION = "\n ，。、；：,:（）“”‘’\"'《》〈〉<>﹤﹥＜＞〔〕[]［］【】"
_ZERO_OF_A_YEAR = re.compile("二[○◯零0OoΟО]")


def recognises(text: str) -> bool:
    opening = "".join(text[:5000].split())
    chinese = sum(map(len, re.findall("[一-鿿]+", opening)))
    return chinese > len(opening) / 4 and bool(
        re.search("法院|[原被]告|本院|裁判|第.{1,5}条", opening)
    )


def split_judgments(text: str) -> list[str]:
    """A new judgment starts at a heading below the signatures of the one before."""
    starts = digest_starts(text)
    while (signature := layout.find_signature(text, starts[-1])) and (
        heading := layout.HEADING.search(text, signature.end())
    ):
        if not layout.find_signature(text, heading.end()):
            break  # a page's list of related cases
        line = text.rfind("\n", 0, heading.start()) + 1
        above = text.rfind("\n", 0, max(line - 1, 0)) + 1
        start = above if layout.TITLE_LINE.match(text, above, line) else line
        starts.append(start if start > signature.end() else heading.start())
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def essence(text: str) -> str:
    """The words from the court's name to the date under the last signatures."""
    if (digest := digest_parts(text)) and "closing" not in digest.sections:
        body = text[digest.sections["heading"].end :]
    else:
        heading = layout.find_heading(text)
        start = end = heading.start("court") if heading else 0
        while signature := layout.find_signature(text, end):
            end = signature.end()
        body = text[start : end if end > start else len(text)]
    for mark in _PUNCTUATION:  # several times faster than one regex or `translate`
        body = body.replace(mark, "")
    return _ZERO_OF_A_YEAR.sub("二〇", body)
