"""Tell each word's part in its clause, from its ending and its place. Nothing is parsed."""

import re

from casekin.core.records import Component
from casekin.law.india.words import split_words

_CLAUSE_END = re.compile(r"[.;:!?]")
_VERB = re.compile(r".{2,}(?:ed|ing)")  # not red, nor king
_AUXILIARIES = frozenset(
    "am is are was were be been has have had do does did will would shall should can could may "
    "might must".split()
)
_MODIFIER_ENDINGS = ("ous", "ful", "ive", "able", "ible", "less", "ical")


def components(text: str) -> dict[str, Component]:
    found: dict[str, Component] = {}
    for clause in _CLAUSE_END.split(text):
        after_verb = False
        for word in split_words(clause):
            written = word.span.of(clause).lower()
            if written in _AUXILIARIES or _VERB.fullmatch(written):
                found.setdefault(word.term, "predicate")
                after_verb = True
            elif written.endswith("ly"):
                found.setdefault(word.term, "adverbial")
            elif written.endswith(_MODIFIER_ENDINGS):
                found.setdefault(word.term, "attribute")
            elif not word.is_stop:
                found.setdefault(word.term, "object" if after_verb else "subject")
    return found
