"""Read acts, and the Parts of the Constitution, into sections under their headings."""

import datetime
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from casekin.core.records import Article
from casekin.law.india import acts, statute_tables
from casekin.law.india.akoma_ntoso import parse_akoma_ntoso
from casekin.law.india.typography import plain_lines

_SECTION = re.compile(r"(?:\d?\[|\*)?(?:Section )?(\d{1,3})-?([A-Z]{0,3})\. ?(?=[A-Z\[\"])")
# A dash that has lost some of its bytes comes back as a quotation mark or a replacement character.
_DASH = r'(?:\.?\ ?—|\.\]?\ ?--?|\."|\.\ ?\ufffd+|\.â€?"?)'
_HEADED = re.compile(rf"[^—]{{2,300}}?{_DASH}|\[[^\]]{{2,300}}\]\.? ?(?:Rep|Omitted)")
_DIVISION = re.compile(
    r"""(PART|CHAPTER|Part|Chapter)[ ]([IVXL]{1,7}|\d\d?)-?([A-Z]?)
    (?:$|[ .—"\ufffd-]{1,6}(?=[A-Z\[]))""",
    re.VERBOSE,
)
_TOPIC = re.compile(r"[A-Z][A-Za-z ,'-]{3,90}")
_SCHEDULE = re.compile(r"(?:THE )?(?:[A-Z]{3,10} )?SCHEDULE(?: [IVX\d]{1,4})?|APPENDIX\b.{0,10}")
_TITLE = re.compile(
    r"(?i)(?!an act)[a-z][^.]{2,200}\b"
    r"(?:act|code|ordinance|sanhita|adhiniyam|procedure)\b(?:,? \d{4})?\.?"
)
_RUNNING_HEAD = re.compile(r"THE CONSTITUTION OF INDIA|\(Part [IVX]+[AB]?\.?—.*|[* ]+")
# An article replaces any with its number and edition. Akoma Ntoso is dated by the commencement, so
# this date lets a library hold both copies, and `article_in_force` choose the one better divided.
_ADOPTION_OF_THE_CONSTITUTION = datetime.date(1949, 11, 26)
# Text copied from a terminal is cut at its last column, even inside a word.
_CUT_AT = 80
_TAIL = re.compile(r"[a-z]{1,10}\W?")
_SHORT_TITLE = re.compile(r"\b(?:may|shall) be called the ([^.,]{5,150}(?:, ?\d{4})?)")
_DEPTHS = {"part": 0, "chapter": 1, "topic": 2}


def parse_statute(text: str, name: str) -> list[Article]:
    text = text.lstrip("\ufeff \t\r\n")
    if text.startswith("<"):
        return parse_akoma_ntoso(text, name)
    if statute_tables.is_table(text):
        return _parse_table(statute_tables.read_rows(text), name)
    lines = plain_lines(text)
    title = next((line for line in lines[:6] if _TITLE.fullmatch(line)), None)
    act = acts.read_act(title or name.replace("_", " "))
    edition = datetime.date(int(act.year), 1, 1) if act.year else None
    is_part = re.fullmatch(r"(?i)part[ _-]?\d\d?[ab]?", name)
    if not title and (
        is_part or act.name == acts.CONSTITUTION or "THE CONSTITUTION OF INDIA" in lines
    ):
        act, edition = acts.Act(acts.CONSTITUTION), _ADOPTION_OF_THE_CONSTITUTION
    if not act.name or (lines and _SCHEDULE.fullmatch(lines[0])):
        return []
    lines = [line for line in lines if not _RUNNING_HEAD.fullmatch(line)]
    return [
        Article(act.name, number, _unwrap(body), headings, edition)
        for number, headings, body in _sections(lines)
    ]


def division_kind(heading: str) -> Literal["part", "chapter", "topic"]:
    label = re.match(r"(?i)(part|chapter|order) (?:[IVXL]+|\d+)", heading)
    return "topic" if not label else "part" if label[1].lower() == "part" else "chapter"


def _parse_table(rows: Sequence[statute_tables.Row], name: str) -> list[Article]:
    """A table has no title, so the act is the one that its first section names, or its file."""
    if printed := statute_tables.printed_text(rows):
        sections = [(n, above, _unwrap(body)) for n, above, body in _sections(plain_lines(printed))]
    else:
        sections = [
            (number, _chapter(row), "\n".join(plain_lines(f"{_stopped(row.heading)}\n{row.text}")))
            for row in rows
            if re.fullmatch(r"\d{1,3}[A-Z]{0,3}", number := row.number.replace("-", "").upper())
            and row.text
        ]
    titled = _SHORT_TITLE.search(sections[0][2]) if sections else None
    act = acts.read_act(titled[1] if titled else name.replace("_", " "))
    if not (titled or acts.is_known(act.name) or _TITLE.fullmatch(act.name)):
        return []
    edition = datetime.date(int(act.year), 1, 1) if act.year else None
    return [Article(act.name, number, text, above, edition) for number, above, text in sections]


def _chapter(row: statute_tables.Row) -> tuple[str, ...]:
    title = _title_case(row.chapter_title.upper())
    return (f"Chapter {row.chapter} {title}".strip(),) if row.chapter else ()


def _stopped(heading: str) -> str:
    return heading and f"{heading.rstrip('.')}."


def _sections(lines: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...], list[str]]]:
    """Each section's number, headings and lines."""
    headings: list[str] = []
    current: tuple[str, tuple[str, ...], list[str]] | None = None
    last = (0, "")
    in_heading = False
    for place, line in enumerate(lines):
        closed = in_heading or not place or lines[place - 1].endswith((".", "]", '."', ":"))
        if (section := _opening(lines, place)) and (number := (int(section[1]), section[2])) > last:
            if current:
                yield current
            last, in_heading = number, False
            current = (section[1] + section[2], tuple(headings), [line[section.end() :]])
        elif current and _SCHEDULE.fullmatch(line):
            break
        elif (division := _DIVISION.match(line)) and (closed or division[1].isupper()):
            label = f"{division[1].title()} {division[2]}{division[3]}"
            headings = _under(headings, f"{label} {_title_case(line[division.end() :])}".strip())
            in_heading = True
        elif in_heading and (
            line.isupper()
            or (len(headings[-1].split()) == 2 and division_kind(headings[-1]) != "topic")
        ):
            headings[-1] += f" {_title_case(line)}"
        elif closed and headings and _TOPIC.fullmatch(line) and _opening(lines, place + 1):
            headings = _under(headings, _title_case(line))
        elif current and not in_heading:
            current[2].append(line)
    if current:
        yield current


def _opening(lines: Sequence[str], place: int) -> re.Match[str] | None:
    """A section opens with its number and a heading that ends in a dash. Contents have no dash."""
    section = _SECTION.match(lines[place]) if place < len(lines) else None
    if not section:
        return None
    following = [lines[place][section.end() :]]
    for line in lines[place + 1 : place + 5]:
        if _SECTION.match(line) or _DIVISION.match(line):
            break
        following.append(line)
    return section if _HEADED.match(" ".join(following)) else None


def _under(headings: list[str], heading: str) -> list[str]:
    depth = _DEPTHS[division_kind(heading)]
    return [*(above for above in headings if _DEPTHS[division_kind(above)] < depth), heading]


def _title_case(title: str) -> str:
    if not title.isupper():
        return title.strip(" .")
    words = title.strip(" .").lower().split()
    return " ".join(w if i and w in acts.SMALL_WORDS else w.title() for i, w in enumerate(words))


def _unwrap(lines: Sequence[str]) -> str:
    """A line for the heading and for each clause."""
    pieces = [lines[0]]
    for above, line in pairwise(lines):
        if re.match(r"\(\w{1,4}\) |Provided|Explanation", line) and above[-1:] in ".;:—-dr":
            pieces.append("\n")
        elif not (len(above) == _CUT_AT and above[-1].isalpha() and _TAIL.fullmatch(line)):
            pieces.append(" ")
        pieces.append(line)
    return re.sub(rf"{_DASH}\s?", ".\n", "".join(pieces), count=1).strip()
