"""Read what an appeal did."""

import re

from casekin.law.india.typography import SENTENCE_END

_APPEAL = re.compile(
    r"""\b(?P<verb>allow|dismiss)[ ](?:\w+[ ]){0,4}?appeals?\b
    | (?<!under[ ])\bappeals?\b""",
    re.VERBOSE,
)
_TERM = r"(?:\S+[ ]){1,3}(?:day|week|month|year)"
# What a party is allowed is time, costs or to do something.
_VERB = re.compile(
    rf"""\b(?:allow|dismiss)(?:ed | (?=[ ](?:it|them|the[ ]same)\b|[,.]|$))\b
    (?:(?<!allowed)|(?![ ](?:to[ ](?!th|some|a\b)|time|costs|{_TERM})))""",
    re.VERBOSE,
)
_IN_PART = re.compile(
    r"""\b(?:part(?:ial)?ly[ ]allow | allow(?:ed|[ ](?:\w+[ ]){1,4}?appeals?),?[ ](?:only[ ])?
    (?:in[ ]part|part(?:ial)?ly|to[ ](?:\w+[ ]){1,2}extent) | modified\b)""",
    re.VERBOSE,
)
# A fine or a sentence is remitted too, and a prisoner remanded.
_CASE = r"(?:(?:matter|case|appeal|suit|petition|proceeding|application|issue|question)s?|it)"
_LINK = r"(?:is|are|be|shall|will|must|should|has|have|to|stands?|now|hereby|therefore|\w+ly)"
_REMAND = re.compile(
    rf"""\b(?:{_CASE}(?:,?[ ]{_LINK}){{0,5}},?[ ](?:remanded|remitted)
    | (?:remand|remit)[ ](?:\w+[ ]){{0,3}}{_CASE}
    | (?:remand(?:ed)?|remit(?:ted)?)\b(?![^,;]*(?:custody|jail))
      (?=[ ]back | .*\b(?:a?fresh|de[ ]novo|disposal|decision|(?:re-?)?(?:consideration|hearing))))
    \b""",
    re.VERBOSE,
)
_NEGATION = re.compile(
    r"""(?:not|n't|\bno[ ](?:reason|ground|need)s?|\b(?:declin|refus)e|unable|unnecessary)[ ]
    (?:(?:be|been|to|fit|liable|deserves?|inclined|necessary|propose|therefore),?[ ]){0,4}$""",
    re.VERBOSE,
)
_LAST_WORDS = 300


def outcome(verdict: str) -> str | None:
    """By the last sentence that disposes of an appeal."""
    sentences = reversed(SENTENCE_END.split(verdict[-_LAST_WORDS:]))
    return next(filter(None, (_of_sentence(sentence.lower()) for sentence in sentences)), None)


def _of_sentence(sentence: str) -> str | None:
    if _affirmed(_REMAND, sentence):
        return "remanded"
    if "appeal" in sentence and _affirmed(_IN_PART, sentence):
        return "changed"
    verbs = {_verb(sentence, appeal) for appeal in _APPEAL.finditer(sentence)}
    return "reversed" if "allow" in verbs else "affirmed" if "dismiss" in verbs else None


def _verb(sentence: str, appeal: re.Match[str]) -> str | None:
    """The verb that has the appeal as its object, or else the first after it."""
    if appeal["verb"] and not _NEGATION.search(sentence, 0, appeal.start()):
        return appeal["verb"]
    after = _affirmed(_VERB, sentence, appeal.end())
    return after[0].removesuffix("ed") if after else None


def _affirmed(cue: re.Pattern[str], sentence: str, start: int = 0) -> re.Match[str] | None:
    uses = cue.finditer(sentence, start)
    return next((use for use in uses if not _NEGATION.search(sentence, 0, use.start())), None)
