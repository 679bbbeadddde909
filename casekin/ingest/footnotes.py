"""Take a PDF's footnotes, and their raised marks, out of the sentences that they interrupt."""

import re
from collections.abc import Sequence

from casekin.ingest.geometry import LOWERED, RAISED_DIGITS, Run, usual_size

_MARK = re.compile(f"[{RAISED_DIGITS}]+")
# A note's number may touch the year with which the note begins.
_NUMBER = re.compile(rf"([{RAISED_DIGITS}]{{1,3}}|[0-9]{{1,3}}(?=(?:19|20)\d\d\b|\D|$))[.)]? ?")
_POWER = re.compile(r"(?:(?<![A-Za-z])[ck]?m|(?<![0-9])10)$")
_PROVISION = re.compile(r"(?i)\b(?:section|article|rule|order|clause|para|ss?|art)\.? ?10$")
# Such a note is what a law report would print in the sentence: a case's report, or a short name.
_REPORT = re.compile(r"(?:AIR |ILR |[(\[]?(?:18|19|20)\d\d\b).{3,100}")
_SHORT_NAME = re.compile(r"(?i)(?:hereinafter|for short|in short|for brevity)\b.{3,80}")
_SMALLER = 0.92
_WIDE_GAP = 3  # times the size of the type


def without_footnotes(pages: Sequence[Sequence[Run]]) -> list[str]:
    """The lines of the text, and then a line for each footnote, such as `[4] See below.`"""
    size = usual_size(line for page in pages for line in page)
    lines, ending = [], []
    for page in pages:
        start = _notes_start(page, size)
        notes = _notes(page[start:], _marks(page[:start]))
        placed: set[str] = set()
        lines += [_unmarked(line.text, notes, placed) for line in page[:start]]
        ending += [f"[{number}] {note}" for number, note in notes.items() if number not in placed]
    return [*lines, *ending]


def _marks(lines: Sequence[Run]) -> set[str]:
    return {mark.translate(LOWERED) for line in lines for mark in _MARK.findall(line.text, 1)}


def _notes_start(page: Sequence[Run], size: float) -> int:
    """A paragraph may bear the number of a mark too, so a note must also be set apart."""
    marks: set[str] = set()
    for at, line in enumerate(page):
        number = _NUMBER.match(line.text)
        if number and number[1].translate(LOWERED) in marks:
            is_small = max(line.size, usual_size(page[at : at + 20])) < _SMALLER * size
            is_far = line.baseline - page[at - 1].baseline > _WIDE_GAP * size
            if is_small or _MARK.match(line.text) or (is_far and "." not in number[0]):
                return at
        marks |= _marks([line])
    return len(page)


def _notes(lines: Sequence[Run], marks: set[str]) -> dict[str, str]:
    notes: dict[str, list[str]] = {}
    for line in lines:
        lead = _NUMBER.match(line.text)
        if lead and (number := lead[1].translate(LOWERED)) in marks and number not in notes:
            notes[number] = [line.text[lead.end() :]]
        else:
            notes[next(reversed(notes))].append(line.text)
    return {number: _MARK.sub("", " ".join(note)).strip() for number, note in notes.items()}


def _unmarked(line: str, notes: dict[str, str], placed: set[str]) -> str:
    def replacement(mark: re.Match[str]) -> str:
        number = mark[0].translate(LOWERED)
        note = notes.get(number, "").rstrip(".")
        before = line[max(0, mark.start() - 12) : mark.start()]
        if not note and _POWER.search(before) and not _PROVISION.search(before):
            return f"^{number}" if before.endswith("0") else number
        if _REPORT.fullmatch(note) or _SHORT_NAME.fullmatch(note):
            placed.add(number)
            return f" {note}" if _REPORT.fullmatch(note) else f" ({note})"
        return ""

    return _MARK.sub(replacement, line)
