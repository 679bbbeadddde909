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
