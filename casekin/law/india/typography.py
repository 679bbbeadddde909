"""Undo the accidents of how an English text was saved, and tell where its sentences end."""

import html
import re
from collections import defaultdict
from itertools import pairwise

from casekin.law.india import cover
from casekin.law.unicode import unicode_form

ABBREVIATIONS = frozenset(
    "ss sec secs art arts cl cls rr vs viz no nos rs mr mrs ms dr smt sri shri sh st km kum m/s "
    "co ltd pvt corpn assn bros ors anr govt dept commr addl asst supdt secy dy mohd md ch cr crl "
    "pc pw pws dw ex exh ext exs pp para paras vol supp suppl jj cj hon prof col lt capt maj "
    "mst mt mfg inc misc sch".split()
)


def _not_after_abbreviations() -> str:
    by_length = defaultdict(list)  # a look-behind has one width
    for word in sorted(ABBREVIATIONS):
        by_length[len(word)].append(word)
    return "".join(rf"(?<!\b(?i:{'|'.join(words)})\.)" for words in by_length.values())


SENTENCE_END = re.compile(
    rf"""[.?!\n] (?:
        (?<=\n)
        | (?<!\b[A-Za-z]\.) (?<!\n\d\.) (?<!\n\d\d\.) {_not_after_abbreviations()}
          ["')\]]{{0,2}} (?=\s[^a-z]|$)
    )""",
    re.VERBOSE,
)

_PLAIN = {
    **dict.fromkeys("‘’‚‛′`\x91\x92", "'"),
    **dict.fromkeys("“”„‟\x93\x94", '"'),
    **dict.fromkeys("‐‑‒–−\x96", "-"),
    **dict.fromkeys("―\x97", "—"),
    **dict.fromkeys("\ufeff\u200b\u2060\xad\x00\ufffe\x02", ""),
}
# JSON can spell half of a surrogate pair, which no store can encode.
_ODD_CHARACTER = re.compile(f"[{''.join(_PLAIN)}\ud800-\udfff]")
# UTF-8 that was read as Windows-1252 or Latin-1, perhaps with a byte lost or a line broken in it.
_MISREAD = re.compile("(?:â\n?[€\x80]|\x80)\n?.|[\x98\x99\x9c\x9d]")
_MEANT = {
    mark.encode()[-1:].decode(encoding, "ignore"): mark
    for mark in "—–‘’“”"
    for encoding in ("cp1252", "latin_1")
}
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,6}|#x[0-9a-fA-F]{1,5}|[a-zA-Z]{2,8});")
_PAGE_FURNITURE = re.compile(
    r"""-?\ ?\d{1,3}\ ?-? | (?i:page)\ \d{1,4}(?:\ of\ \d{1,4})?
    | Indian\ Kanoon\ -\ http.{0,80} | http://JUDIS\.NIC\.IN.{0,60}""",
    re.VERBOSE,
)
# A digital signature, which a PDF's text has wherever the page showed it.
_STAMP = re.compile(
    r"""Signature[ ]Not[ ]Verified\s{0,9}
    (?:(?i:digitally[ ]signed|signed[ ]by)[\s\S]{0,90}?Date:[ ]?[\d.]{10}\s{1,9}[\d:]{8}
       (?:[ ]IST)?(?:\s{1,9}Reason:)?)?""",
    re.VERBOSE,
)
_DATED_TITLE = re.compile(r"(?=.{9,300}$).+? vs .+ on \d\d? [A-Z][a-z]+, \d{4}")
FOOTNOTE = re.compile(r"\[\d{1,3}\] ")
_ITEM = re.compile(r"\d{1,3}\. ?[A-Z\"']|\((?:\d{1,2}|[a-z]|[ivx]{1,4})\) ")
_HEADING_LINE = re.compile(
    r"Supreme Court of India$|The (?:Judgment|Order)\b.{0,20} was\b|(?:Bench|Author): "
    r"|Equivalent citations|(?:IN THE|VERSUS|JUDGMENT|ORDER)\b|[._]{5}|ITEM NO"
)
# No page holds a longer line, and no wrapped text a narrower column.
_COLUMN_WIDTHS = range(35, 140)
# In proportional type, a full line may have this share of the longest lines' characters.
_FULL = 0.75
# On a court's own page, quotations are indented and footnotes' citations lengthen some lines.
_FULL_ON_PAGE = 0.55


def plain_lines(text: str) -> list[str]:
    """The lines that hold text, in plain characters, without page numbers."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if not text.isascii():
        text = _MISREAD.sub(lambda marks: _MEANT.get(marks[0][-1], marks[0]), text)
    text = _ODD_CHARACTER.sub(lambda odd: _PLAIN.get(odd[0], ""), text)
    if not text.isascii():
        text = unicode_form("NFKC", text)
    lines = (" ".join(line.split()) for line in _STAMP.sub("", text).splitlines())
    return [line for line in lines if line and not _PAGE_FURNITURE.fullmatch(line)]


def normalise(text: str) -> str:
    """A paragraph a line."""
    lines = plain_lines(text)
    lines = _titled(lines)
    end = cover.length(lines)
    return "\n".join(
        filter(None, [*lines[:end], _unwrapped(lines[end:], _FULL_ON_PAGE if end else _FULL)])
    )


def _titled(lines: list[str]) -> list[str]:
    """Indian Kanoon's PDFs wrap their title, which ends with the date."""
    for count in (1, 2, 3):
        title = " ".join(lines[:count])
        if _DATED_TITLE.fullmatch(title) and title.count(" vs ") == 1:
            return [title, *lines[count:]]
    return lines


def _unwrapped(lines: list[str], full: float) -> str:
    width = _column_width([line for line in lines if not FOOTNOTE.match(line)])
    if width is None:
        return "\n".join(lines)
    pieces = lines[:1]
    for above, line in pairwise(lines):
        pieces += (_joint(above, line, width, full), line)
    return "".join(pieces)


def _column_width(lines: list[str]) -> int | None:
    """The width at which the text is wrapped, if it is."""
    lengths = sorted(map(len, lines))
    width = lengths[len(lengths) * 97 // 100] if lengths else 0
    run_on = sum(line[0].islower() for line in lines)
    return width if width in _COLUMN_WIDTHS and run_on >= max(2, len(lines) / 5) else None


def _joint(above: str, line: str, width: int, full: float) -> str:
    if above[-1] == "-" and above[-2:-1].isalnum():
        return ""
    closed = above[-1] in ":;-—" or SENTENCE_END.search(above, max(len(above) - 3, 0))
    if _HEADING_LINE.match(line) or FOOTNOTE.match(line):
        return "\n"
    if _ITEM.match(line) and (closed or above.endswith("J.")):
        return "\n"
    if line[0].islower():
        return " "
    needed = len(above) + 1 + len(line.partition(" ")[0])
    return " " if needed > width * (0.95 if closed else full) else "\n"
