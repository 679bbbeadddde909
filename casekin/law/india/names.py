"""The forms in which titles, parties and case numbers are compared."""

import re

from casekin.law.unicode import unicode_form

STATES = {
    "up": "uttar pradesh",
    "mp": "madhya pradesh",
    "ap": "andhra pradesh",
    "hp": "himachal pradesh",
    "tn": "tamil nadu",
    "wb": "west bengal",
    "jk": "jammu and kashmir",
}
_SPELT_OUT = STATES | {
    "uoi": "union india",
    "cit": "commissioner income tax",
    "ito": "income tax officer",
    "cbi": "central bureau investigation",
    "lic": "life insurance corporation",
    "commr": "commissioner",
    "corpn": "corporation",
    "assn": "association",
    "govt": "government",
    "admn": "administration",
    "bros": "brothers",
    "mohd": "mohammad",
    "mohammed": "mohammad",
}
_IDLE_WORDS = frozenset(
    "the of and ors anr others another other etc ms messrs shri sri sh smt mr mrs dr km kumari mst "
    "ltd limited pvt private co company dead deceased lrs by".split()
)
VERSUS = re.compile(r"(?<![^ .,)])(?:v|vs|Vs|VS|v/s|V/[sS]|(?i:versus))\b\.?|(?<= )V\.?(?= )")
_INITIALS = re.compile(r"\b(?:[a-z](?:\. ?|/| ?& ?)){1,5}[a-z]\b")
_DESCRIPTION = re.compile(r"(?i),|@| (?:alias|through|thr|rep|represented|(?:and|&) (?:ors|anr)) ")
_GOVERNMENT = re.compile(r"\b(?:state|union india|commissioner|emperor|king|queen)\b")
# Reports shorten a long name differently, but agree on how it begins.
_WORDS_OF_A_PARTY = 3

_PROCEEDING = r"""
    (?:criminal|civil|crl?|cri|writ|special|leave|transfer(?:red)?|review|contempt|curative|first
      |second|regular|letters|patent|misc(?:ellaneous)?|original|arbitration|election|tax|company
      |bail|appeals?|appeal\(s\)|petitions?|applications?|revision|reference|suit|case|to
      |slp|wp|ca|cra|crla|crlp|rsa|rfa|lpa|fao|cwp|os|oa
      |ita|cs|arb|omp|comm|appln|mac|app|rev|cont|cas|rc|wa|wpa|crp|crm)\b\.?
    | [a-z]\. | [(\[][a-z]{1,8}\.?[)\]] | [acp]\b | (?<=\.)[ap]s\.
"""
CASE_NUMBER = re.compile(
    rf"""\b(?!to\b)(?P<proceeding>(?:(?:{_PROCEEDING})[ ]?){{1,7}}+) :?\s?
    (?:no(?:s|\.?[ ]?\(s\))?[\s.:,]{{0,3}})?
    (?P<number>\d{{1,6}}) (?:\s?(?:-|,(?:[ ]to)?|&|and
      |to)\s?\d{{1,6}}){{0,40}} (?:[ ]?\([a-z]{{1,3}}\))?
    \s?(?:of|/)\s? (?P<year>(?:19|20)\d\d)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_PROCEEDINGS = {
    "slp": "specialleave|^slp",
    "wp": "writpetition|^wp",
    "appeal": "^(?:civil|criminal|crl?|cri)?appeal|^(?:c|cr|crl)as?$",
}


def name_key(name: str) -> str:
    name = " ".join(unicode_form("NFKC", name).split())
    if number := CASE_NUMBER.fullmatch(name.rstrip(".")):
        return f"{_proceeding(number['proceeding'])} {int(number['number'])}/{number['year']}"
    sides = VERSUS.split(name.lower())
    return " v ".join(filter(None, (" ".join(_words(side)) for side in sides)))


def is_case_number(name: str) -> bool:
    return CASE_NUMBER.fullmatch(" ".join(name.split()).rstrip(".")) is not None


def sides(title: str) -> tuple[str, str] | None:
    """The parties on either side of a title's `v`. A capital V may be an initial, so it is last."""
    marks = sorted(VERSUS.finditer(title), key=lambda mark: mark[0].rstrip(".") == "V")
    if not marks:
        return None
    first, second = title[: marks[0].start()].strip(" ,"), title[marks[0].end() :].strip(" ,")
    return (first, second) if first and second else None


def parties_key(first: str, second: str) -> str | None:
    """What the reports of one judgment have in common in its name."""
    keys = [" ".join(_words(_DESCRIPTION.split(p)[0])[:_WORDS_OF_A_PARTY]) for p in (first, second)]
    return " v ".join(keys) if all(keys) else None


def names_the_government(key: str) -> bool:
    return _GOVERNMENT.search(key) is not None


def _words(party: str) -> list[str]:
    closed_up = _INITIALS.sub(_initials, party.lower().replace("'", "").replace("’", ""))
    spelt = " ".join(_SPELT_OUT.get(word, word) for word in re.findall(r"[^\W_]+", closed_up))
    words = [word for word in spelt.split() if word not in _IDLE_WORDS]
    return [word for word in words if len(word) > 1] or words


def _initials(initials: re.Match[str]) -> str:
    """U.P. and C.B.I. are words; a person's initials are not."""
    letters = re.sub(r"\W", "", initials[0])
    after_state = initials.string.endswith(" of ", 0, initials.start())
    known = letters in _SPELT_OUT and (after_state or letters not in STATES)
    return letters if known or letters == "ms" else initials[0]


def _proceeding(words: str) -> str:
    letters = re.sub("[^a-z]", "", words.lower())
    side = "criminal" if re.search("^cr|crl|crim|cri?$", letters) else "civil"
    return next(
        (f"{side} {k}" for k, cue in _PROCEEDINGS.items() if re.search(cue, letters)), letters
    )
