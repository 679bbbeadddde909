"""Take the Markdown off an act, as collections of laws write it."""

import re

from casekin.law.china.numerals import NUMBER

_FRONT_MATTER = re.compile(r"\s*---[^\S\n]*\n(.{0,20000}?)\n[^\S\n]*---", re.DOTALL)
_FIELD = re.compile(r"^\s*(title|date|effective_date|status)[^\S\n]*[:：](.*)", re.MULTILINE)
_LINE_MARKS = re.compile(r"^(?:[-*_]{3,}$|(?:[-*+]\s+|>\s*)+)")  # a rule, bullets or a quotation
_INLINE_MARKS = re.compile(r"\*\*|!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|\\(?=[*._])")
# Conversion from Word joins an article to the heading, or to the preamble, above it.
_JOINED = re.compile(rf"^(#+ *第{NUMBER}[章节]\s+\w{{2,30}}?|.*如下：)(?=第{NUMBER}条\s)")


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The title, dates and status that YAML front matter states, and the text below it."""
    text = "\n".join(text.splitlines())
    if not (block := _FRONT_MATTER.match(text)) or not (found := _FIELD.findall(block[1])):
        return {}, text
    fields = {key: value.strip().strip("'\"") for key, value in found}
    return {key: value for key, value in fields.items() if value}, text[block.end() :]


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank. A heading keeps its `#`."""
    lines = []
    for raw in _INLINE_MARKS.sub("", text).splitlines():
        if line := _LINE_MARKS.sub("", raw.strip()):
            joined = _JOINED.match(line) if line[0] == "#" or "如下：第" in line else None
            lines += [joined[0], line[joined.end() :]] if joined else [line]
    return lines
