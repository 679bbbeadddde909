"""Find the places where a text names an act, in full or by a short name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casekin.core.records import Span
from casekin.law.india import acts

_PROCEDURE = r"(?i:[ ]of[ ](?:the[ ])?(?:criminal|civil)[ ]procedure)"
_LAST_WORD = re.compile(
    rf"""(?=[A-Zbc])(?:
        (?<![A-Za-z])(?P<whole>
            I\.?[ ]?P\.?[ ]?(?:C|Code) | C[rR][lL]?\.?[ ]?P\.?[ ]?(?:[Cc]|Code) | C\.?[ ]?P\.?[ ]?C
            | [Cc]ode{_PROCEDURE} | CODE{_PROCEDURE} | R\.?P\.?C | IBC
            | B\.?[ ]?N\.?[ ]?S(?:\.?S|\.[ ]S(?=\.))? | B\.?S\.?A | B\.[ ]S\.[ ]A | bnss? | bsa
            | Constitution(?![ ](?:Bench|\(|Amend|of[ ](?!India)))(?:[ ]of[ ]India)?
            | (?:TADA|POTA|MISA|FERA|FEMA|PMLA|UAPA|MCOCA|COFEPOSA|SAFEMA|POCSO|NDPS)(?:[ ]Act)?
        )
        | (?:(?<=[\d)][ ]of[ ])|(?<=[\d)][ ]of[ ]the[ ]))
          (?P<initials>[A-Z]{{4,8}})(?!.{{0,40}}\bAct)
        | Act | ACT | Code | Ordinance | Sa[nm]hita | SANHITA | Adhiniyam | ADHINIYAM
        | (?<=[Pp]enal[ ])code
    )(?![A-Za-z])""",
    re.VERBOSE,
)
_YEAR = r"(?:1[789]|20)\d\d"
_SERIAL = r"(?:No\.?[ ]?)?(?:\d{1,3}|[IVXLC]{1,8})[ ]of[ ]"
_DATED = re.compile(
    rf"""\.?,?[ ]?(?:of[ ]|\(?(?:Act[ ])?{_SERIAL}|\((?={_YEAR}\)))?(?P<year>{_YEAR})\b(?![ ]Indlaw)
    (?:(?<=[ (]{_YEAR})\)(?<!,[ ]{_YEAR}\)))?
    (?:[ ]?\((?:[A-Z][\w.]{{0,12}}[ ]){{0,4}}{_SERIAL}{_YEAR}\))?""",
    re.VERBOSE,
)
_DEFINITION = re.compile(
    r"""[ ,.]{0,3}(?:
        [(\[]?[ ]?(?:which[ ](?:is|will[ ]be)[ ])?
        (?i:here-?[ ]?in[- ]?after|for[ ]short|in[ ]short|for[ ]brevity)
        (?:[ ,]{1,2}(?:to[ ]be|being|referred|refer|to|as|called|described|for[ ]short|only)\b){0,6}
        | [(\[](?=[ ]?(?:the[ ])?["']|the[ ]Act\))
    )[ ,:-]{0,3}["']{0,2}(?:[Tt]he[ ])?["']{0,2}
    (?P<alias>[\w .&/-]{2,50}?)(?=["')\],;]|[ ]for[ ]short|(?<=Act)\b(?![ ](?:of[ ])?\d))
    ["']{0,2}(?:,?[ ]for[ ]short)?[ ]?[)\]]?""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"\([^()\n]{1,110}\)|[^\s()]+|[()\n]")
_NAME_WORD = re.compile(r"[A-Z][A-Za-z'&/-]*,?|(?:[A-Z][a-z]?\.)+[A-Za-z-]*|&|tax|-")
_NOT_IN_A_NAME = re.compile(
    r"""(?:The|THE|This|That|These|An?|Under|In|As|If|By|But|And|Since|When|While|Whether|Both|See|Vide
    |Thus|However|Therefore|Although|Though|Before|After|Any|Every|Such|Said|No|Of|OF|For|On|Then
    |Sections?|Schedule|Chapter|Part|Preamble|Rules?|Reasons|Acts?|Code|IPC|Cr\.?P\.?C\.?|I\.P\.C\.
    |[IVX]+|[A-Z]),?""",
    re.VERBOSE,
)
_POINTER = re.compile(
    rf"\(?\b(?i:(said|aforesaid|that|same|this|old|new|repealed|earlier|present|principal|impugned"
    rf"|amended|parent|former|{_YEAR}))\)? $"
)
_LONGEST_NAME = 170


class ActName(NamedTuple):
    """`name` is as written: perhaps only `Act`, with a `pointer` such as `said` before it."""

    name: str
    year: str | None
    pointer: str | None
    alias: str | None
    span: Span


def find_act_names(text: str) -> Iterator[ActName]:
    free = 0
    for last in _LAST_WORD.finditer(text):
        if last.start() < free:
            continue
        start = last.start()
        if not (last["whole"] or last["initials"]):
            start = _start_of_name(text, max(free, start - _LONGEST_NAME), start, last[0])
        dated = _DATED.match(text, last.end())
        end = dated.end() if dated else last.end()
        year = dated["year"] if dated else None
        pointed = _POINTER.search(text, max(start - 11, 0), start)
        pointer = pointed[1].lower() if pointed else None
        if pointer and pointer.isdigit():  # the 1947 Act
            year, pointer = year or pointer, None
        definition = _DEFINITION.match(text, end)
        free = definition.end() if definition else end
        span = Span(pointed.start() if pointed else start, free)
        alias = definition["alias"] if definition else None
        yield ActName(text[start : last.end()], year, pointer, alias, span)


def _start_of_name(text: str, floor: int, end: int, last_word: str) -> int:
    """Walk back over capitalised words, and the small words and brackets between them."""
    if text[end - 5 : end] in (" the ", "said "):
        return end
    tokens = list(_TOKEN.finditer(text, floor, end))
    start, known, joined = end, None, False
    for token, following in zip(tokens[::-1], [None, *tokens[::-1]], strict=False):
        word = token[0].lstrip("\"'[")
        if word in acts.SMALL_WORDS or word == "&":
            if word == "the" and not (following and following[0].startswith(("People", "Sched"))):
                return start
            if start == end:
                break
            joined = True
        elif word.startswith("(") and len(word) > 5:
            continue
        elif _NAME_WORD.fullmatch(word) and not _NOT_IN_A_NAME.fullmatch(word):
            if word.endswith(",") and (start == end or known == start):
                break
            start = token.end() - len(word)
            if acts.is_known(f"{text[start:end]} {last_word}"):
                known, joined = start, False
            elif not joined:
                known = None  # the Bombay Police Act is not the Police Act
            if word != token[0]:
                break
        else:
            break
    if start == end:  # perhaps a known name in small letters
        starts = (token.start() for token in tokens[-4:] if token[0] not in acts.SMALL_WORDS)
        return next((at for at in starts if acts.is_known(text[at:end] + last_word)), end)
    return start if known is None else known
