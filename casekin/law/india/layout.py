"""Find a judgment's heading, the fields in it, and where its facts, reasons and order lie."""

import re
from collections.abc import Iterator

from casekin.core.records import Mention, Span
from casekin.law.india import cover, names
from casekin.law.india.dates import DATE
from casekin.law.india.typography import FOOTNOTE, SENTENCE_END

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
    rf"""^{cover.MARKS}(?:(?:in[ ]|before[ ])?the[ ])?(?:hon'?ble[ ])?(?P<court>
        supreme[ ]court[ ]of[ ]india | federal[ ]court(?:[ ]of[ ]india)? | privy[ ]council
        | (?:high[ ]court[ ](?:of|at|for)|court[ ]of[ ]the)[ ]
          (?!.{{0,80}}[ ]vs?\.?[ ])[a-z &,:.-]{{3,80}}(?:\n(?:bench[ ])?at[ ][a-z]{{3,20}})?$
        | (?!.{{0,80}}[ ]vs?\.?[ ])[a-z &-]{{3,50}}[ ](?:high[ ]court|district[ ]court|tribunal)
          (?:[ ]?[-,(].{{0,40}}|[ ]at[ ][a-z]{{3,20}})?$
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_DATE_LABEL = re.compile(
    rf"""{cover.MARKS}(?:
      (?:(?:date[ ]of[ ])?(?:(?:the[ ])?(?:judge?ment|decision|order|pronounce(?:ment|d)
        |pronouncing|decided
         |delivered|delivery|passed|dated?|is|of|on|this|the)\b[ :,;.-]{{0,5}}){{1,6}})
      | [a-z]{{3,6}}day,?[ ](?:the[ ]|this[ ]the[ ])? | new[ ]delhi[ :,;.-]{{0,4}}
    )?""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGNIFIES_DECISION = re.compile("pronounc|deliver|deci|judg", re.IGNORECASE)
_OTHER_DAY = re.compile(r"(?:reserv|hear|upload|argu)[^\d]*$", re.IGNORECASE)
# A typist's initials or the place may follow, or the date in the Saka calendar.
_AFTER_DATE = re.compile(r"[ .,;)]{0,3}(?:/.{0,40}|(?i:new delhi)\.?|[a-z/]{1,9})?$", re.MULTILINE)
_APPENDED = re.compile(
    r"^(?:ITEM NO\b.{0,120}\s(?:.{0,60}\s)?RECORD OF PROCEEDINGS|RECORD OF PROCEEDINGS$"
    r"|APPENDIX(?: OF .{0,60})?$)",
    re.MULTILINE,
)
_SIGNATURES = 400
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
    lines = cover.lines_of(text, cover.LONGEST)
    covered = cover.length([line.of(text) for line in lines])
    floor = lines[covered - 1].end if covered else 0
    first = _FIRST_PARAGRAPH.search(text, floor, floor + _LONGEST_HEADING)
    limit = first.start() if first else floor + _LONGEST_HEADING
    if cues := list(_DELIVERED.finditer(text, floor, limit)):
        end = cues[-1].end()
    elif covered:
        end = floor
    else:
        prose = _PROSE.search(text, 0, limit)
        end = prose.start() if prose else first.start() if first else 0
    return end if text[end:].strip() else 0


def sections(text: str, body: int, end: int) -> dict[str, Span]:
    start = body + (text[body : body + 1] in ("\n", " "))
    floor = max(end - _LONGEST_VERDICT, (start + end) // 2)
    order = _VERDICT.search(text, floor, end)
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


def order_end(text: str, body: int) -> int:
    """Before the footnotes, and what the registry appends to the signed judgment."""
    if appended := _APPENDED.search(text, body + 1):
        return appended.start() - 1
    end = len(text)
    while (line := text.rfind("\n", body, end)) > 0 and FOOTNOTE.match(text, line + 1):
        end = line
    return end


def parties(text: str, end: int) -> tuple[Mention, Mention] | None:
    """The two sides: from a title line, or from a cover."""
    covered = cover.parties(text, end)
    for line in [line for line in cover.lines_of(text, end) if line.end - line.start < 400][:3]:
        title = re.sub(r" on \d\d? \w+,? \d{4}$", "", line.of(text))
        if (sides := names.sides(title)) and (not covered or title != line.of(text)):
            first, second = line.start + title.index(sides[0]), line.start + title.rindex(sides[1])
            return (
                Mention("party", sides[0], Span(first, first + len(sides[0]))),
                Mention("party", sides[1], Span(second, second + len(sides[1]))),
            )
    return covered


def date(text: str, body: int, end: int) -> Span | None:
    """The day of the decision: in the heading, or below the signatures, which stop at `end`."""
    heading = [*_dates(text, 0, body)]
    named = [(label, span) for label, span in heading if _SIGNIFIES_DECISION.search(label)]
    closing = [*_dates(text, max(body, end - _SIGNATURES), end)]
    return next((span for _, span in (*named, *heading, *reversed(closing))), None)


def _dates(text: str, start: int, end: int) -> Iterator[tuple[str, Span]]:
    """Those that stand alone or after a label, each with that label."""
    for found in DATE.finditer(text, start, end):
        line = text.rfind("\n", 0, found.start()) + 1
        before = text[max(line, found.start() - 400) : found.start()]
        label = re.split(r"; |(?<=\d{4})[ ,]+|\) |, ?J\. ", before)[-1]
        above = text[max(0, line - 40) : max(0, line - 1)].rpartition("\n")[2]
        if not _AFTER_DATE.match(text, found.end()) or (not before and _OTHER_DAY.search(above)):
            continue
        if line == 0 and before.endswith(" on ") and names.sides(before):
            yield "decided", Span(*found.span())
        elif _DATE_LABEL.fullmatch(label):
            yield label, Span(*found.span())


def _sentence_start(text: str, floor: int, at: int) -> int:
    floor = max(floor, at - 600)
    ends = [end.end() for end in SENTENCE_END.finditer(text, floor, at + 2) if end.end() <= at]
    return ends[-1] + (text[ends[-1]] in " \n") if ends else floor
