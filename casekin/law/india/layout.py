"""Find a judgment's heading, the fields in it, and where its facts, reasons and order lie."""

import re
from collections.abc import Iterator

from casekin.core.records import Span
from casekin.law.india import names
from casekin.law.india.dates import DATE
from casekin.law.india.typography import SENTENCE_END

_LONGEST_HEADING = 8000
_DELIVERED = re.compile(
    r"""^(?:(?:The[ ])?(?:Judge?ments?|Order)\b.{0,30}[ ](?:was|were)[ ](?:delivered|as[ ]follows)
            (?:.{0,70}$|[ ]by[ ]?:?)
        | (?:J[ ]?U[ ]?D[ ]?G[ ]?E?[ ]?M[ ]?E[ ]?N[ ]?T|O[ ]?R[ ]?D[ ]?E[ ]?R|Judgment):?$
            (?:\n.{3,50},[ ]?C?\.?J\.?:?$)?)""",
    re.VERBOSE | re.MULTILINE,
)
_FIRST_PARAGRAPH = re.compile(r"^(?:1\.[ ]?[A-Z]|Leave granted)", re.MULTILINE)
_PROSE = re.compile(r"^(?!Equivalent|Bench)(?=.{200}|.{40,199}[a-z]{3}\.$)", re.MULTILINE)
COURT = re.compile(
    r"""^(?:(?:in|before)[ ]the[ ])?(?:hon'?ble[ ])?(?P<court>
        supreme[ ]court[ ]of[ ]india | federal[ ]court(?:[ ]of[ ]india)? | privy[ ]council
        | (?:high[ ]court[ ](?:of|at|for)|court[ ]of[ ]the)[ ]
          (?!.{0,80}[ ]vs?\.?[ ])[a-z &,:.-]{3,80}$
        | (?!.{0,80}[ ]vs?\.?[ ])[a-z &-]{3,50}[ ](?:high[ ]court|district[ ]court|tribunal)
          (?:[ ]?[-,(].{0,40})?$
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_LONE_VERSUS = re.compile(r"^-? ?(?:versus|vs?\.?|v/s\.?) ?-?:?$", re.IGNORECASE | re.MULTILINE)
_STANDING = re.compile(
    r"[ .…-]{0,30}\b(?:appellant|petitioner|respondent|applicant|plaintiff|defendant)"
    r"(?:s| ?\(s\))?[.:]?$",
    re.IGNORECASE,
)
_DATE_LABEL = re.compile(
    r"""(?:(?:date[ ]of[ ](?:judge?ment|decision|order)|(?:judge?ment[ ])?(?:decided|pronounced
    |delivered)[ ]on|dated?(?:[ ]this)?(?:[ ]the)?|new[ ]delhi)[ :,;.-]{0,4})?""",
    re.VERBOSE | re.IGNORECASE,
)
_REASONING = re.compile(
    r"""\b(?:[Cc]ounsel\b[^\n]{0,120}?[ ](?:submit|contend|argue|urge)
    | We[ ]have[ ](?:heard|considered|carefully|given|perused|gone) | Having[ ]heard
    | In[ ]our[ ](?:considered[ ])?(?:opinion|view) | We[ ](?:are[ ]of|find|do[ ]not|think)
    | It[ ](?:is|was|has[ ]been)[ ](?:contended|urged|argued|submitted)[ ]
      (?:before[ ]us|on[ ]behalf)
    | It[ ]is[ ](?:well[ -])?settled)""",
    re.VERBOSE,
)
_VERDICT = re.compile(
    r"""\b(?:In[ ]the[ ]result | For[ ]the[ ](?:foregoing|above|aforesaid)[ ]reasons
    | (?i:appeals?|petitions?|applications?|suit)\b(?:[^\n.]|(?<=No)\.|(?<=Nos)\.){0,50}?[ ]
      (?:allowed|dismissed|disposed|fails?)
    | [Ww]e\b[^\n.]{0,40}?[ ](?:allow|dismiss|set[ ]aside))\b""",
    re.VERBOSE,
)
# A judgment's opening often sums up the argument before it tells the facts.
_SHORTEST_FACTS = 1200
# Where no cue ends the facts, they are taken to run for about a thousand words.
_LONGEST_FACTS = 6000
_LONGEST_VERDICT = 1200


def heading_end(text: str) -> int:
    """Where the judge starts to speak; 0 if the text has no heading."""
    first = _FIRST_PARAGRAPH.search(text, 0, _LONGEST_HEADING)
    limit = first.start() if first else _LONGEST_HEADING
    if cues := list(_DELIVERED.finditer(text, 0, limit)):
        end = cues[-1].end()
    else:
        prose = _PROSE.search(text, 0, limit)
        end = prose.start() if prose else first.start() if first else 0
    return end if text[end:].strip() else 0


def sections(text: str, body: int) -> dict[str, Span]:
    start = body + (text[body : body + 1] in ("\n", " "))
    floor = max(len(text) - _LONGEST_VERDICT, (start + len(text)) // 2)
    order = _VERDICT.search(text, floor)
    verdict = _sentence_start(text, start, order.start()) if order else len(text)
    verdict = verdict if verdict > start else len(text)
    shortest = min(_SHORTEST_FACTS, (verdict - start) // 3)
    cue = _REASONING.search(text, start + shortest, min(verdict, start + 3 * _LONGEST_FACTS))
    at = cue.start() if cue else start + _LONGEST_FACTS
    reasoning = _sentence_start(text, start, at) if at < verdict else verdict
    reasoning = reasoning if reasoning > start else verdict
    spans = {
        "heading": Span(0, body),
        "facts": Span(start, reasoning),
        "reasoning": Span(reasoning, verdict),
        "verdict": Span(verdict, len(text)),
    }
    return {name: span for name, span in spans.items() if span.start < span.end}


def parties(text: str, end: int) -> tuple[Span, Span] | None:
    """The two sides: from a title line, or from a cover that sets them around VERSUS."""
    lines = list(_lines(text, end))
    for line in lines[:3]:
        title = re.sub(r" on \d\d? \w+,? \d{4}$", "", line.of(text))
        if sides := names.sides(title):
            second = line.start + title.rindex(sides[1])
            first = line.start + title.index(sides[0])
            return Span(first, first + len(sides[0])), Span(second, second + len(sides[1]))
    for place, line in enumerate(lines):
        if _LONE_VERSUS.fullmatch(line.of(text)):
            above = next(filter(None, (_party(text, s) for s in reversed(lines[:place]))), None)
            below = next(filter(None, (_party(text, s) for s in lines[place + 1 :])), None)
            return (above, below) if above and below else None
    return None


def date(text: str, end: int) -> Span | None:
    """A date that stands alone or under a label, in the heading or below the signatures."""
    closing = max(end, len(text) - 200)
    for found in (*DATE.finditer(text, 0, end), *DATE.finditer(text, closing)):
        line = text.rfind("\n", 0, found.start()) + 1
        before = text[line : found.start()]
        ends_line = text[found.end() : found.end() + 2].strip(".")[:1] in ("", "\n")
        in_title = line == 0 and before.endswith(" on ") and found.end() <= end
        if ends_line and (in_title or _DATE_LABEL.fullmatch(before.rpartition(" ; ")[2])):
            return Span(*found.span())
    return None


def _lines(text: str, end: int) -> Iterator[Span]:
    return (Span(*line.span()) for line in re.finditer(".+", text[:end]) if len(line[0]) < 400)


def _party(text: str, line: Span) -> Span | None:
    name = _STANDING.sub("", line.of(text)).rstrip(" .")
    return Span(line.start, line.start + len(name)) if re.search("[A-Za-z]", name) else None


def _sentence_start(text: str, floor: int, at: int) -> int:
    floor = max(floor, at - 600)
    ends = [end.end() for end in SENTENCE_END.finditer(text, floor, at + 2) if end.end() <= at]
    return ends[-1] + (text[ends[-1]] in " \n") if ends else floor
