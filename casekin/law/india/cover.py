"""Read the cover of a court's own copy of a judgment, which sets its fields out line by line."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from casekin.core.records import Mention, Span
from casekin.law.india.dates import DATE

LONGEST = 30_000  # characters; a batch of cases repeats the parties and counsel of each
_LINES_BEFORE_VERSUS = 150
_LONGEST_LINE = 400
_LINES_OF_A_NAME = 4
# The Delhi High Court's registry flags the lines of the court, the date and the number.
MARKS = r"[$~*%+#@^! ]{0,8}"
_FIRST = "appellant|petitioner|applicant|plaintiff|complainant|revisionist|claimant|decree.holder"
_SECOND = "respondent|defendant|opposite part(?:y|ie)|opp\\. party|opponent"
_SECOND += "|non-applicant|judge?ment.debtor"
_ROLE = rf"(?:{_SECOND}|{_FIRST}|accused|contemnor)(?:s|/s| ?\(s\))?"
_STANDING = re.compile(
    rf"""(?:(?:^|(?<![ .…_-])[ .…_-]{{1,80}}+)\(?{_ROLE.replace(" ", "[ ]")}
    (?:[ ]?[/-][ ]?[\w ./()-]{{0,50}}|[ ]nos?\b[\d .,&-]{{0,20}})?\)?[.:/]{{0,20}}
    |(?<![ .])[ .]{{0,2}}\.{{4,80}}+[ ]?[a-z ()]{{5,20}}
    |^[ .…_-]{{1,80}}+\(?{_ROLE.replace(" ", "[ ]")}.{{0,50}})$""",
    re.VERBOSE | re.IGNORECASE,
)
_LABELS = [
    re.compile(rf"(?:{side})(?:s|/s| ?\(s\))?(?:/[\w ./()&-]{{0,50}})? ?:-? ?", re.IGNORECASE)
    for side in (_FIRST, _SECOND)
]
_VERSUS = re.compile(r"[ -]{0,4}(?:v ?e ?r ?s ?u ?s|vs?\.?|v/s\.?|vrs\.?)[ :-]{0,4}", re.IGNORECASE)
_BETWEEN = re.compile(r"between ?:?-?", re.IGNORECASE)
_AND = re.compile(r"a ?n ?d ?:?-?", re.IGNORECASE)
_OPENS = re.compile(
    rf"""{MARKS}(?:
      (?i:(?:(?:oral|common|cav|c\.a\.v\.|final)[ ])?(?:j[ ]?u[ ]?d[ ]?g[ ]?e?[ ]?m[ ]?e[ ]?n[ ]?t
        |o[ ]?r[ ]?d[ ]?e[ ]?r)
         [ :-]{{0,4}}(?:[(\[].{{0,80}}|[\d.]{{8,10}})? | p\.[ ]?c\.[ :-]{{0,4}})
      | (?!Hon|HON|CORAM|Coram|Bench
        |BEFORE)[\w .']{{3,50}},[ ]?(?:A?C\.?)?J\.?I?[ .:-]{{0,4}}(?i:\(oral\)[ .:]{{0,3}})?
    )""",
    re.VERBOSE,
)
_FIRST_WORDS = re.compile(
    r"(?:1\. ?)?(?:Leave granted|Heard\b(?! on\b)|Delay condoned|Rule\.|Admit\b)"
)
_COUNSEL = re.compile(
    r"""^[(^!\ ]{0,3}(?:through[ ]?(?::|$|-|(?=m[rs]s?\b|dr\b|sh\b|none|nemo|in[ ]person))
    |represented[ ]by[ ]?(?::|adv)
        |for[ ](?:the[ ])?(?:appell|petition|respond|applic|plaint|defend|state\b)|by[ ](?:advs?
          |sri|smt|shri)\b
        |present\b|appearances?\b|counsel\b)
    | \b(?:advocates?|advs?)\b(?![ ]general)(?![' ]{1,2}(?:assoc|welfare|on.record[ ]assoc))
    | \bfor[ ]the[ ](?:appellant|petitioner|respondent|applicant)""",
    re.VERBOSE | re.IGNORECASE,
)
_NOTATION = re.compile(
    r"""^(?:[*%+] | \$~ | [^a-z]*$ | [(\[]?[ ]?(?:@|arising) | \((?![^()]*\b(?:dead|deceased|delhi
    |india)\b)[^()]*\)$ | (?:non.?)?reportable | coram | before\b
        | (?:the[ ])?hon(?:'|ou?ra)?ble | in[ ](?:the[ ]matter[ ]of|re)\b[ :-]*$ | between\b
          | (?:along[ ]?)?with$
        | in$ | c/w | (?:\#[ ])?cnr | bench\b | (?:date|reserved|pronounced)\b | (?:item|court
          |serial|sl)\.?[ ]no
        | prayer | (?:at|bench[ ]at)[ ]\w+$ | (?:appellate|original)[ ]side
        | (?:in[ ]the[ ]|the[ ])?(?:high|supreme)[ ]court[ ](?!.*(?:through|registrar|bar\b
          |&[ ](?:ors|anr))))
    | jurisdiction\)?$ | [ ]bench$ | \b(?:of|/)[ ]?(?:19|20)\d\d\b | \d/(?:19|20)\d\d\b
      | \d{4}[ :](?:insc|[a-z-]+:)""",
    re.VERBOSE | re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"""(?:^|,?[ ])\(?(?:[sdwr]/o\b|(?:son|daughter|wife)[ ]of\b|aged?\b[ :.-]{1,3}(?:about|\d)
    |resid(?:ent|ing)\b[ ](?:of|at)
    |occ(?:upation)?[.:]|having[ ](?:its|his|their)|rep(?:resented|td)?\.?[ ]by|a[ ]company\b
      |thr(?:ough|u?\.)[ ](?!l\.?rs?\b))""",
    re.VERBOSE | re.IGNORECASE,
)
_LEAD = re.compile(r"[(\[].{0,200}(?:19|20)\d\d[)\]] |[$#] ")  # the end of a number, or a mark
_LISTED = re.compile(r"\(?\d{1,2}[ ]?[.)][ ]?|\d{1,2}[ ](?=[A-Z])")
_RUNS_ON = re.compile(
    r"(?:\b(?:of|and|the|for)|&)\n|\n(?:&|\(|(?:of|and|pvt|private|ltd|limited|co|company)\b)", re.I
)
_NUMBER = re.compile(
    rf"""^{MARKS}(?:case[ ]?(?:no\.?[ ]?)?:-?[ ]?)?
    (?P<number>(?!(?:and|to|nos?|fir|crime|dated?|item|court|page|diary|reserved|act|order
      |judge?ment|arising|from)\b)
      [a-z](?:[a-z .()/&-]|(?<=u/s[ ])\d{{3}}){{1,70}}?(?:nos?\b[ .:-]{{0,4}}|(?<=[ .)/-]))
      \d{{1,6}}(?:[ ]?(?:-|,|&|and|to)[ ]?\d{{1,6}}){{0,20}}?[ ]?(?:of|/|(?<=\d)-)[ ]?(?:19
        |20)\d\d)\b""",
    re.VERBOSE | re.IGNORECASE,
)


def length(lines: Sequence[str]) -> int:
    """How many of a text's first lines are its cover; 0 if it has none."""
    pivot = _pivot(lines)
    if pivot is None:
        return 0
    for place in range(pivot + 1, len(lines)):
        if _OPENS.fullmatch(lines[place]):
            more = takewhile(_is_of_opening, islice(lines, place, place + 5))
            return place + len(list(more))
        if _is_prose(lines[place]):
            return place
    return 0


def lines_of(text: str, end: int) -> list[Span]:
    return [Span(*line.span()) for line in re.finditer(".+", text[:end])]


def parties(text: str, end: int) -> tuple[Mention, Mention] | None:
    """The first party of each side, in the first case of a batch."""
    spans = [line for line in lines_of(text, end) if line.end - line.start < _LONGEST_LINE]
    lines = [line.of(text) for line in spans]
    pivot = _pivot(lines)
    if pivot is None:
        return None
    labelled = [place for place in range(pivot) if _LABELS[0].match(lines[place])]
    anchor = next((place for place in range(pivot) if _STANDING.search(lines[place])), pivot - 1)
    above = (place + 1 for place in range(anchor, -1, -1) if _is_notation(lines[place]))
    start = labelled[0] if labelled else next(above, 0)
    below = pivot if _LABELS[1].match(lines[pivot]) else pivot + 1
    first, second = _party(text, spans[start:pivot]), _party(text, spans[below:])
    return (first, second) if first and second else None


def numbers(text: str, end: int) -> Iterator[Span]:
    """Every court has its own types of case, so a cover's are known by their place in the line."""
    for line in lines_of(text, end):
        found = _NUMBER.match(line.of(text))
        if found and not DATE.search(found[0]) and not _COUNSEL.search(found[0]):
            yield Span(line.start + found.start("number"), line.start + found.end("number"))


def _pivot(lines: Sequence[str]) -> int | None:
    """The line that parts the sides."""
    has_between = has_label = False
    for place, line in enumerate(lines[:_LINES_BEFORE_VERSUS]):
        if _VERSUS.fullmatch(line) or (has_between and _AND.fullmatch(line)):
            return place
        if has_label and _LABELS[1].match(line):
            return place
        if len(line) > _LONGEST_LINE or _FIRST_WORDS.match(line) or "was delivered by" in line:
            break
        has_between |= bool(_BETWEEN.fullmatch(line))
        has_label |= bool(_LABELS[0].match(line))
    return None


def _is_of_opening(line: str) -> bool:
    return bool(_OPENS.fullmatch(line) or DATE.fullmatch(line.lstrip("% ")) or line == "%")


def _is_prose(line: str) -> bool:
    if len(line) > _LONGEST_LINE:
        return True
    small = sum(word[0].islower() for word in line.split())
    is_sentence = small >= 6 and not _COUNSEL.search(line) and not _DESCRIPTION.search(line)
    return is_sentence or bool(_FIRST_WORDS.match(line))


def _is_notation(line: str) -> bool:
    if _STANDING.search(line):
        return False
    return bool(_NOTATION.search(line) or _NUMBER.match(line) or DATE.search(line))


def _party(text: str, block: Sequence[Span]) -> Mention | None:
    pieces: list[Span] = []
    is_whole = True
    for line in block:
        words = line.of(text)
        label = _LABELS[0].match(words) or _LABELS[1].match(words)
        listed = _LISTED.match(words, label.end() if label else 0)
        if pieces and (label or listed or _ends_block(words)):
            break
        start = max((lead.end() for lead in (label, listed, _LEAD.match(words)) if lead), default=0)
        standing, described = _STANDING.search(words), _DESCRIPTION.search(words, start)
        stop = min((cut.start() for cut in (standing, described) if cut), default=len(words))
        if any(map(str.isalpha, words[start:stop])):
            if not pieces and _OPENS.fullmatch(words):
                break
            pieces.append(Span(line.start + start, line.start + stop))
        is_whole = len(pieces) <= _LINES_OF_A_NAME
        if not is_whole or (pieces and described):
            break
    if not pieces:
        return None
    kept = pieces[:1]
    for piece in pieces[1:]:
        # Below a name in small letters, or in a long block, an address may follow with no cue.
        is_of_name = is_whole and (piece.of(text).isupper() or len(pieces) == 2)
        if not is_of_name and not _RUNS_ON.search(f"{kept[-1].of(text)}\n{piece.of(text)}"):
            break
        kept.append(piece)
    name = " ".join(piece.of(text).strip() for piece in kept).rstrip(" .,")
    return Mention("party", name, Span(kept[0].start, kept[-1].end))


def _ends_block(line: str) -> bool:
    is_of_name = re.fullmatch(r"\([A-Z .]+\)", line)  # such as (NCT OF DELHI)
    return bool(
        _COUNSEL.search(line) or _OPENS.fullmatch(line) or (_is_notation(line) and not is_of_name)
    )
