"""Find the sentences in which a court makes its order, and what they allow or dismiss."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casekin.law.india.typography import SENTENCE_END

_LONGEST_SENTENCE = 1200
_QUOTATION = re.compile(r'(?<![^\s(:-])"[^"]{60,3000}"')
FILLER = r"""(?:[,.]?[ ](?:\w+ly|hereby|therefore|thus|also|now|hence|however|all|both|each|then|so
    |be|to|liable|bound|fit|ordered|directed|as[ ]such
    |in[ ]the[ ](?:result|circumstances))){0,6},?"""
# The present and the future. What a judgment tells in the past was done by another court.
IS = rf"""\b(?:is|are|stands?|(?:shall|will|must|should|would|may)(?={FILLER}[ ](?:be|stand|have)\b)
    |(?:has|have|ought|deserves?|needs?|requires?)(?={FILLER}[ ]to[ ]be))
    (?:{FILLER}[ ](?:stand|have))?{FILLER}"""
_NOUN = re.compile(
    r"""\b(?:(?P<appeal>(?<!to[ ])(?<!under[ ])(?:appeals?|c\.[ ]?as?\.|crl?\.[ ]?as?\.|lpa|r[fs]a
    |fao|ita)
        | revisions?(?:[ ](?:petition|application)s?)?)
    | (?P<petition>petitions?|s\.?l\.?ps?|w\.?[ ]?ps?) | (?P<application>applications?)
    | (?P<suit>suits?))(?![a-z])""",
    re.VERBOSE,
)
_VERB = re.compile(
    rf"""{IS}[ ](?:in[ ]part[ ])?(?P<passive>allowed|accepted|dismissed|rejected|decreed|disposed
        |permitted(?=[ ]to[ ]be[ ]withdrawn))\b
    | (?:(?<=appeal[ ])|(?<=appeals[ ])|(?<=petition[ ])|(?<=and[ ])|(?<=ly[ ])|(?<=ly,[ ])|^)
      (?P<bare>allowed|dismissed)(?=[.,]|$|[ ](?:with|in|as|to|and|accordingly|but)\b)
    | \b(?:deserves?|merits?)[ ](?P<deserved>dismissal)
    | \b(?P<own>fails?|succeeds?)\b(?![ ](?:to[ ](?!th)|within|in[ ]\w+ing))
    | \b(?P<active>(?:allow|dismiss|accept|reject)(?:ing|ed)?|decree(?=[ ]the[ ]suit))\b""",
    re.VERBOSE,
)
_FATES = {"allo": "allowed", "acce": "allowed", "succ": "allowed", "decr": "allowed"}
_FATES |= {"dism": "dismissed", "reje": "dismissed", "fail": "dismissed"}
_FATES |= {"perm": "withdrawn", "disp": "disposed"}
_MODIFIERS = r"""(?:(?:the|this|these|that|those|his|her|their|its|all|both|each|of|two|three|four
|\w+'s
    |present|state|instant|above|said|aforesaid|connected|other|remaining|civil|criminal|writ
      |special
    |leave|review|transfer|contempt|bail|second|first|letters|patent|in[ ]part
      |part(?:ial)?ly)[ ]){0,6}"""
_OBJECT = re.compile(rf"{FILLER}[ ](?:(?P<pronoun>it|them|the[ ]same)\b|{_MODIFIERS})", re.VERBOSE)
_GOVERNED = re.compile(
    rf"""\b(?:in|(?<!all[ ])(?<!both[ ])(?<!each[ ])(?<!rest[ ])(?<!batch[ ])of|against|from|on|for
    |(?!remaining)\w{{3,}}ing)[ ]
    {_MODIFIERS}$""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(r"\b(?:is|are|stands?|be|was|were|set aside)\b|;")
_NO_SUBJECT = re.compile(
    rf"(?:^|,|\b(?:and|but|it|they|which|same|these|both|them)){FILLER}[ ]?$", re.VERBOSE
)
_WE = re.compile(r"\b(?:we|i|this court)\b")
_WE_DID = re.compile(rf"\bwe{FILLER}[ ]$", re.VERBOSE)
_WE_ARE = re.compile(r"(?:no hesitation|agree) in(?:(?: \w+){0,12} and)? $")
_TERM = r"(?:\S+[ ]){1,3}(?:day|week|month|year)"
# What a party is allowed is time, costs or to do something.
_LEAVE = re.compile(rf"[ ](?:to[ ](?!th|some|a\b|(?:\w+[ ]){{1,2}}extent)|time|costs|{_TERM})")
_IN_PART = re.compile(
    r"""\bpart(?:ial)?ly\b | \bin[ ]part\b(?![ ][ivx]+\b) | \bto[ ](?:\w+[ ]){1,4}extent
    | \b(?:allowed|succeeds?),?[ ](?:only|(?:in[ ]?)?so[ ]far)""",
    re.VERBOSE,
)
_WITHDRAWN = re.compile(r"\bas (?:having been )?(?:withdrawn|not pressed)")
_BELOW = re.compile(
    r"""[^;]{0,90}?\b(?:before|in|on[ ]the[ ]file[ ]of)[ ]the[ ](?:\w+[ ]){0,2}
    (?:high[ ]court|tribunal|division[ ]bench|judge|court[ ]below)""",
    re.VERBOSE,
)
_OF_A_HIGH_COURT = re.compile(r"\b(?:second|first|writ|patent|special|regular)[ ]$")
_SIDE_MATTER = re.compile(
    r"pending|interlocutory|interim|miscellaneous|impleadm|interven|condon|\bstay\b"
)
_NEGATION = re.compile(
    r"""(?:not|n't|\bnor|\bno[ ](?:\w+[ ])?(?:reason|ground|need|case|justification|occasion)s?
    |\b(?:declin|refus)e|unable|unnecessary|for[ ]which[ ]\w+|\binstead[ ]of|\bwithout)[ ]
    (?:(?:be|been|to|for|fit|liable|deserves?|inclined|necessary|propose|therefore|think|consider
    |it|that|is|proper|a|case),?[ ]){0,7}$""",
    re.VERBOSE,
)
_NOT_ORDERED = re.compile(
    r"""\b(?:(?<!even[ ])(?<!met[ ])(?<!served[ ])if\b(?![ ](?:any|not|paid|already|so)\b)
    | unless | whether | failing[ ]which
    | in[ ](?:case|the[ ]event)\b(?![ ]no) | in[ ]default,?[ ]the | (?:would|could
      |should)[ ]have[ ](?!to)
    | ought[ ]to[ ]have | (?:submit|contend|urge|argue|pray|plead)(?:s|t?e?d)(?:,
      |[ ](?:before[ ]us[ ])?(?:that|for)\b)
    | provides[ ]that | came[ ]to[ ]\w+[ ]conclusion | \Awhen\b | when[ ]an?\b
      | cannot[ ]be[ ]said | able[ ]to[ ]show
    | (?:submission|contention|prayer|plea|argument)[ ](?:\w+[ ]){0,6}that
      | according[ ]to[ ](?:him|them|the[ ]learned)
    | (?:court|judge|bench|tribunal)[ ](?:has[ ]|had[ ])?(?:held|observed|directed
      |ordered)[ ]that)""",
    re.VERBOSE,
)


class Disposal(NamedTuple):
    matter: str  # appeal, petition, application or suit
    fate: str  # allowed, partly allowed, dismissed, infructuous, withdrawn or disposed
    place: int  # of its sentence
    is_of_state: bool = False


def sentences(text: str) -> list[str]:
    """In small letters, and without what the court quotes."""
    found = SENTENCE_END.split(_QUOTATION.sub(".", text))
    return [one.strip().lower()[-_LONGEST_SENTENCE:] for one in found if one.strip()]


def ordered(cue: re.Pattern[str], sentence: str) -> Iterator[re.Match[str]]:
    """The uses of a cue that are not denied, supposed or put in another's mouth."""
    aside = _NOT_ORDERED.search(sentence)
    for use in cue.finditer(sentence):
        if aside and aside.start() < use.start() and not _resumes(sentence, aside, use):
            continue
        if not _NEGATION.search(sentence, max(0, use.start() - 90), use.start()):
            yield use


def disposals(order: list[str], is_supreme: bool) -> Iterator[Disposal]:
    for place, sentence in enumerate(order):
        for verb in ordered(_VERB, sentence):
            before = order[place - 1] if place else ""
            nouns = _object(verb, before) if verb["active"] else _subjects(verb, before)
            for noun in nouns:
                if _is_in_hand(noun, is_supreme):
                    yield Disposal(_matter(noun), _fate(verb), place, _is_of_state(noun))


def _resumes(sentence: str, aside: re.Match[str], use: re.Match[str]) -> bool:
    return bool(re.search(r"\bwe\b", sentence[aside.end() + 4 : use.end()]))


def _object(verb: re.Match[str], before: str) -> list[re.Match[str]]:
    sentence = verb.string
    lead = sentence[: verb.start()]
    following = _OBJECT.match(sentence, verb.end())
    if not following or not _is_ours(verb[0], lead):
        return []
    if following["pronoun"]:
        return _last_noun(lead, before)
    noun = _NOUN.match(sentence, following.end())
    return [noun] if noun else []


def _is_ours(verb: str, lead: str) -> bool:
    """`The order dismissing the appeal` and `the judge dismissed it` tell of another court."""
    if verb.endswith("ing"):
        return bool(_WE_ARE.search(lead[-150:]))
    return bool(_WE_DID.search(lead[-80:]) if verb.endswith("ed") else _WE.search(lead))


def _subjects(verb: re.Match[str], before: str) -> list[re.Match[str]]:
    sentence, end = verb.string, verb.start()
    if verb[0].endswith("allowed") and _LEAVE.match(sentence, verb.end()):
        return []
    if verb["bare"] and re.search(r"\b(?:was|were|had|been)\b", sentence[:end]):
        return []
    start = max((stop.end() for stop in _CLAUSE_END.finditer(sentence, 0, end)), default=0)
    if nouns := [noun for noun in _NOUN.finditer(sentence, start, end) if _is_free(noun)]:
        return nouns
    if _NO_SUBJECT.search(sentence, max(0, end - 80), end):
        return _last_noun(sentence[:end], before)
    return []


def _last_noun(lead: str, before: str) -> list[re.Match[str]]:
    nouns = [*_NOUN.finditer(lead)] or [*_NOUN.finditer(before)]
    return ([noun for noun in nouns if _is_free(noun)] or nouns)[-1:]


def _is_free(noun: re.Match[str]) -> bool:
    """In `the order in the writ petition`, the petition is no subject."""
    return not _GOVERNED.search(noun.string, max(0, noun.start() - 80), noun.start())


def _is_of_state(noun: re.Match[str]) -> bool:
    by_state = re.match(
        r"(?:[^a-z]|nos?|of|and)*+(?:[a-z]+ed )?by the state", noun.string[noun.end() :][:120]
    )
    return bool(by_state) or noun.string.endswith(("state ", "state's "), 0, noun.start())


def _is_in_hand(noun: re.Match[str], is_supreme: bool) -> bool:
    """An order also ends the proceedings below, and the applications made along the way."""
    sentence = noun.string
    lead = sentence[max(0, noun.start() - 20) : noun.start()]
    clause = _CLAUSE_END.split(sentence[noun.end() :], maxsplit=1)[0]
    if noun["appeal"]:
        is_lower = is_supreme and (_OF_A_HIGH_COURT.search(lead) or noun[0][0] in "rlf")
        return not is_lower and not _BELOW.match(clause)
    is_below = is_supreme and _BELOW.match(clause)
    return not is_below and not (noun["application"] and _SIDE_MATTER.search(lead + clause))


def _matter(noun: re.Match[str]) -> str:
    """A petition for contempt or transfer yields to any other that is decided with it."""
    is_minor = noun.string.endswith(("contempt ", "transfer "), 0, noun.start())
    return "application" if is_minor else str(noun.lastgroup)


def _fate(verb: re.Match[str]) -> str:
    word = verb["passive"] or verb["bare"] or verb["deserved"] or verb["own"] or verb["active"]
    fate = _FATES[word[:4]]
    near = verb.string[max(0, verb.start() - 20) : verb.end() + 70]
    if fate == "dismissed" and "infructuous" in near:
        return "infructuous"
    if fate != "allowed":
        return "withdrawn" if _WITHDRAWN.search(near) else fate
    clause = re.split(r"(?<=.{24}) and ", near)[0]
    return "partly allowed" if _IN_PART.search(clause) else fate
