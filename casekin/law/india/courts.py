"""What a court's name and a case number tell: the court's level and the kind of case."""

import re

# Appeals from a magistrate or a civil judge go to the district and sessions courts.
_LEVELS = {
    "supreme": "supreme|federal court|privy council",
    "high": "high",
    "intermediate": "intermediate|district|sessions|appellate|national",
    "basic": "basic|magistrate|civil judge|munsif|small cause|tribunal|family|labour",
}
_CRIMINAL_NUMBER = re.compile(r"criminal|\bcrl|\bcr\b|\bcri\b|bail|sessions", re.IGNORECASE)
_CIVIL_NUMBER = re.compile(r"civil|\(c\)|\bc\.? ?a\b|suit|arbitration", re.IGNORECASE)
_CRIMINAL_WORDS = re.compile(r"accused|convict|acquitt|prosecution|deten[ut]")
_FEWEST_CRIMINAL_WORDS = 3
_CODES = {
    "INSC": "Supreme Court of India",
    "AHC": "High Court of Judicature at Allahabad",
    "BHC": "High Court of Judicature at Bombay",
    "DHC": "High Court of Delhi at New Delhi",
    "MHC": "High Court of Judicature at Madras",
    "PHHC": "High Court of Punjab and Haryana at Chandigarh",
}
# These match a number's letters, without its full stops.
_APPEAL = (
    r"(?<!leave to )appeal|^(?:c|cr|crl|cri|w) ?as?(?:nos?)?\b|^(?:[rs]?[fs]a|lpa|fao|ita|mac ?app)"
)
_SUIT = r"suit|^[co] ?s\b"
_MATTERS = {
    "leave": "special leave|^s ?l ?p",
    "revision": "revision|^crl? ?r|^crp",
    "appeal": rf"{_APPEAL}|death",
    "suit": _SUIT,
    "application": "appl|bail|contempt|^cont |transfer petition|^t ?p\\b",
    "petition": ".",
}
_PROCEDURES = {
    "death-penalty review": "death",
    "enforcement": r"execution|^ex ?p\b|\benf\b",
    "second instance": _APPEAL,
    "first instance": rf"{_SUIT}|writ|^c?w ?ps?(?:nos?)?\b",
}


def find_court_level(name: str) -> str | None:
    found = (level for level, cue in _LEVELS.items() if re.search(rf"\b(?:{cue})", name.lower()))
    return next(found, None)


def kind(case_number: str, opening: str) -> str | None:
    """Criminal or civil: by the case number, or else by the words of the judgment's opening."""
    if _CRIMINAL_NUMBER.search(case_number):
        return "criminal"
    if _CIVIL_NUMBER.search(case_number):
        return "civil"
    if len(_CRIMINAL_WORDS.findall(opening)) >= _FEWEST_CRIMINAL_WORDS:
        return "criminal"
    return "civil" if case_number else None


def find_value(field: str, name: str) -> None:
    """The English names are the only ones, and a case has no region."""


def of_citation(neutral_citation: str) -> str:
    """Some covers name their court in no other way."""
    code = re.search("[A-Z]+", neutral_citation)
    return _CODES.get(code[0], "") if code else ""


def matter(case_number: str) -> str | None:
    """`appeal`, `revision`, `leave` to appeal, `petition`, `application` or `suit`."""
    return _first(_MATTERS, case_number)


def procedure(case_number: str) -> str | None:
    """`second instance` is any appeal, though the Supreme Court is often the third court."""
    return _first(_PROCEDURES, case_number)


def _first(cues: dict[str, str], case_number: str) -> str | None:
    letters = " ".join(re.findall("[a-z]+", case_number.lower().replace(".", "")))
    return next((name for name, cue in cues.items() if re.search(cue, letters)), None)
