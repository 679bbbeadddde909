"""Find the judgments that a judgment cites, and the keys by which they are told apart."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casekin.core.records import Case, Precedent, Span
from casekin.law.india import names
from casekin.law.india.reporters import Report, find_reports
from casekin.law.india.typography import ABBREVIATIONS

_VERSUS = re.compile(
    r"[vV](?<=[ .,)].)(?:[sS](?: ?\.)?|/[sS]\.?|ersus|ERSUS|\.|(?<=v))(?:[ ]|(?<=\.)(?=[A-Z]))"
)
_TOKEN = re.compile(r"\([A-Za-z .&]{1,40}\)|[^\s()\[\];:\"'][^\s()\[\];:\"]*|\S|\n")
_NAME_WORD = re.compile(
    r"[A-Z][A-Za-z.'&/-]*,?|(?:ors|anr|others|another|etc)\.?,?|,|\((?:[A-Z]|dead|now ).*\)"
)
_JOINING = frozenset("of and & the for @ alias by through de in".split())
_NO_PARTY = re.compile(
    r"""(?:In|See|Vide|Also|And|But|Thus|Again|Similarly|Further|However|Recently|Following|Relying
    |Reliance|Cf|Per|As|This|That|It|We|JJ?|C\.?J|Lordships?|Bench|Judges?|AIR|A\.I\.R|ILR
    |I\.L\.R|JT|SCC|SCR|Indlaw|SLP|Supra|Likewise|Thereafter|Later
    |While|Though|If|From|On|Since|Moreover),?\.?,?""",
    re.VERBOSE,
)
_PARALLEL = re.compile(
    r"""[ ,:;=.()\[\]-]{0,5}
    (?:(?:at[ ])?(?:(?:pp?\.|pages?|paras?)[ ]?)?\d{1,4}(?:-\d{1,4})?[ ,:;=.()\[\]]{1,4})?""",
    re.VERBOSE,
)
# What may lie between a name and its report: the rest of the name, or a report of unknown form.
_TO_REPORT = re.compile(
    r"""(?=.{0,70}$)(?:
        [ ,:.=(){\[\]'"&-] | \d | (?!In\b|See\b|The\b|This\b)[A-Z][A-Za-z]*+ | ;(?=\W*$)
        | (?:supra|case|etc|as|reported|in|at|p|and[ ]other\w{0,2}|represented[ ]by|of|to[ ]the)\b
    )*+""",
    re.VERBOSE,
)
_OTHER_REPORT = re.compile(r"[ ,]{0,2}[(\[]{0,2}((?:1[6-9]|20)\d\d)\b")
_SUPRA = re.compile(r"(?:'s)?(?: case)?[ ,]{0,2}\(?(?i:supra)")
_LONGEST_PARTY = 130
_LONGEST_LAG = 3  # years from a judgment to its last report


class _Named(NamedTuple):
    first: str
    second: str
    span: Span


class _Found(NamedTuple):
    named: _Named | None
    reports: Sequence[Report]
    span: Span


def find_precedents(text: str, start: int, title: str, on: datetime.date | None) -> list[Precedent]:
    """The judgments cited from `start` on, where the heading ends."""
    found = sorted(_pair(text, start), key=lambda one: one.span)
    own = _title_key(title)
    keyed = [(one, _keys(text, one)) for one in found]
    # A judgment is often cited in full once, and then by its name or one of its reports.
    fullest: dict[str, tuple[str, ...]] = {}
    for one, keys in sorted(keyed, key=lambda pair: (not _has_indlaw(pair[1]), -len(pair[1]))):
        parties = _parties(one) if keys else None
        for key in filter(None, [*(k for k in keys if " v " not in k), parties]):
            fullest.setdefault(key, keys)
    precedents = []
    for one, keys in keyed:
        parties = _parties(one)
        if one.reports:
            fuller = fullest[keys[0]]
            keys = tuple(dict.fromkeys([*fuller, *keys]))
        elif parties == own or not parties:
            continue
        elif not keys:
            # Many people of one name have faced the State, so such a name joins no two judgments.
            undated = f"{parties} cited {on}" if names.names_the_government(parties) else parties
            keys = fullest.get(parties, (undated,))
        name = f"{one.named.first} v. {one.named.second}" if one.named else one.span.of(text)
        precedents.append(Precedent(name, keys, one.span))
    return precedents


def precedent_keys(case: Case) -> list[str]:
    heading = case.section("heading")
    keys = [report.key for report in _surest_first(list(find_reports(_own_lines(heading))))]
    if case.date and (parties := _title_key(case.title)):
        keys += [f"{parties} {case.date.year + lag}" for lag in (0, 1)]  # reports come out late
    return list(dict.fromkeys(keys))


def _own_lines(heading: str) -> str:
    """A heading may also cite the report of the judgment under appeal."""
    return "\n".join(line for line in heading.splitlines() if not re.search(r"(?i)\bfrom\b", line))


def _title_key(title: str) -> str | None:
    sides = names.sides(title)
    return names.parties_key(*sides) if sides else None


def _parties(one: _Found) -> str | None:
    return names.parties_key(one.named.first, one.named.second) if one.named else None


def _has_indlaw(keys: Sequence[str]) -> bool:
    return bool(keys) and "INDLAW" in keys[0]


def _keys(text: str, one: _Found) -> tuple[str, ...]:
    reports = _surest_first(one.reports)
    reports = [report for report in reports if _agree(report, reports[0])]  # or it is misprinted
    years = [report.year for report in reports if report.year]
    if not years and (other := _OTHER_REPORT.match(text, one.span.end)):
        years = [int(other[1])]
    parties = _parties(one)
    dated = [f"{parties} {min(years)}"] if parties and years else []
    return tuple(dict.fromkeys([*(report.key for report in reports), *dated]))


def _surest_first(reports: Sequence[Report]) -> list[Report]:
    order = ("INDLAW", " SCC ", " AIR ", " SCR ", "")
    return sorted(reports, key=lambda r: next(i for i, name in enumerate(order) if name in r.key))


def _pair(text: str, start: int) -> Iterator[_Found]:
    runs = list(_runs(text, start))
    starts = [run[0].span.start for run in runs]
    unnamed = set(range(len(runs)))
    free = start
    for versus in _VERSUS.finditer(text, start):
        place = bisect_left(starts, versus.end())
        ceiling = starts[place] if place < len(runs) else len(text)
        floor = max(free, runs[place - 1][-1].span.end if place else 0)
        if versus.start() < floor or not (named := _named(text, versus, floor, ceiling)):
            continue
        free = named.span.end
        if place < len(runs) and _TO_REPORT.fullmatch(text, free, ceiling):
            unnamed.discard(place)
            free = runs[place][-1].span.end
            yield _Found(named, runs[place], Span(named.span.start, free))
        elif versus[0].strip(". ") == "V":  # often an initial, of a party that is yet to be read
            free = floor
        elif _SUPRA.match(text, free):
            free = versus.end()
        else:
            yield _Found(named, (), named.span)
    for place in unnamed:
        yield _Found(None, runs[place], Span(starts[place], runs[place][-1].span.end))


def _runs(text: str, start: int) -> Iterator[list[Report]]:
    """Parallel citations. A second one of the same reporter is of another judgment."""
    run: list[Report] = []
    for report in find_reports(text):
        if report.span.start < start:
            continue
        if run and not _is_parallel(text, run, report):
            yield run
            run = []
        run.append(report)
    if run:
        yield run


def _is_parallel(text: str, run: Sequence[Report], report: Report) -> bool:
    follows_at_once = "INDLAW" in report.key and report.span.start <= run[-1].span.end + 1
    series = re.sub(r"\d|SUPP| ", "", report.key)
    return (
        _PARALLEL.fullmatch(text, run[-1].span.end, report.span.start) is not None
        and all(re.sub(r"\d|SUPP| ", "", other.key) != series for other in run)
        and (follows_at_once or all(_agree(other, report) for other in run))
    )


def _agree(one: Report, other: Report) -> bool:
    return not one.year or not other.year or abs(one.year - other.year) <= _LONGEST_LAG


def _named(text: str, versus: re.Match[str], floor: int, ceiling: int) -> _Named | None:
    before = _TOKEN.finditer(text, max(floor, versus.start() - _LONGEST_PARTY), versus.start())
    after = _TOKEN.finditer(text, versus.end(), min(ceiling, versus.end() + _LONGEST_PARTY))
    start, end = _first_party(list(before)), _second_party(list(after))
    if start is None or end is None:
        return None
    first, second = text[start : versus.start()], text[versus.end() : end]
    return _Named(first.strip(" ,"), second.strip(" ,'"), Span(start, end))


def _first_party(tokens: Sequence[re.Match[str]]) -> int | None:
    start = None
    following = ""
    for token in reversed(tokens):
        word = token[0]
        if word == "in" or (following and _ends_sentence(word)):
            break
        if _is_name_word(word) or (word == "J." and start is not None):
            if word == "Court," or (word == "Court" and following in ("the", "of")):
                break
            start = start if word[0] in "(," or word[0].islower() else token.start()
        elif word not in _JOINING:
            break
        following = word
    return start


def _second_party(tokens: Sequence[re.Match[str]]) -> int | None:
    end = None
    for place, token in enumerate(tokens):
        word = token[0]
        if _VERSUS.match(token.string, token.start()) and word != "V.":
            # The next case's first party has been taken in: give it back, from the last joint.
            joints = [t for t in tokens[1:place] if t[0] == "and" or t[0].endswith(",")]
            return joints[-1].end() - len("and") * (joints[-1][0] == "and") if joints else end
        if names.CASE_NUMBER.match(token.string, token.start()):
            break
        if _is_name_word(word) or word in ("J", "J."):
            closed = _ends_sentence(word)
            end = token.end() - (closed or word.endswith(","))
            last = re.match(r"(?i)(?:ors|anr|others|another)\b", word)
            if closed or last:
                break
        elif (
            word not in _JOINING
            or word == "in"
            or (word == "the" and tokens[place - 1][0][-1] == "," and place)
        ):
            break
    return end


def _is_name_word(word: str) -> bool:
    return bool(_NAME_WORD.fullmatch(word)) and not _NO_PARTY.fullmatch(word.strip("()"))


def _ends_sentence(word: str) -> bool:
    stem = word[:-1]
    return (
        word.endswith(".")
        and len(stem) > 4
        and "." not in stem
        and stem.lower() not in ABBREVIATIONS
    )


def has_unique_keys(case: Case) -> bool:
    return True
