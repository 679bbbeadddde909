"""Read whether a judgment follows, distinguishes or overrules the judgments that it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from casekin.core.records import OVERRULING, Precedent, Span, Treatment, TreatmentKind
from casekin.law.india.case_names import CASE, CaseNames, Masked
from casekin.law.india.typography import SENTENCE_END

# Only a sentence with one of these is read.
_CUE = re.compile(
    r"""[ ](?:[Oo]ver-?[ ]?rul | (?:good|correct)[ ]law | law[ ]correctly | distinguish
    | (?:wrongly|correctly)[ ]decided | inapplicable | not[ ]?(?:appl|help|assist)
    | no[ ]application | appl(?:y|ies)[ ]to[ ]the[ ](?:facts|present|instant)
    | (?:no|any|much)[ ](?:assistance|help|avail) | follow[ ] | following[ ](?:[A-Z]|the|our)
    | approve[ ] | agree(?:ment)?[ ]with | covered[ ]by | bound[ ]by | binding[ ]on[ ]us
    ) | Following | Over-?rul""",
    re.VERBOSE,
)
_LONGEST_SENTENCE = 1500

_RULING = "(?:decision|judge?ment|ruling|view|law|ratio|principle|dictum|opinion|observation)s?"
_IN = rf"""(?:(?i:the|its|our|an?|another|this[ ]Court's)[ ](?:[\w-]+[ ]){{0,3}}?(?i:{_RULING})
    (?:[ ](?:taken|expressed|laid[ ]down|rendered|declared|enunciated|made|reported))?
    (?:[ ](?:of|by)[ ](?:this|the|a|an)[ ](?:[\w-]+[ ]){{0,6}}?(?i:Court|Bench|Council)){{0,2}}
    [ ](?:(?:reported[ ])?in|of)[ ](?:the[ ])?(?:(?:cases?|matter)[ ]of[ ])?)"""
_CASES = rf"{CASE}(?:(?:[,;]?[ ](?:and|as[ ]well[ ]as|&)|[,;])[ ]{_IN}?(?:in[ ])?{CASE})*"
_OBJECT = rf"{_IN}?(?:the[ ])?(?P<cases>{_CASES})"
_ADVERBS = r"""(?:,?[ ](?:hereby|accordingly|therefore|thus|however|also|now|since|expressly|clearly
    |specifically|respectfully|squarely|fully|entirely|wholly|easily|partly|subsequently|later
    |of[ ]course|with[ ]respect|in[ ]our[ ](?:considered[ ])?(?:opinion|view)
    |we[ ](?:respectfully[ ])?hold|to[ ]that[ ]extent|obviously|plainly|quite|really))*,?"""
# What may lie between a case and its verb.
_ASIDE = rf"""(?:
    ,?[ ](?:which|that)
    | ,?[ ]and[ ](?:the[ ]|all[ ])?other[ ](?:cases|decisions|judgments)[a-z ]{{0,40}}?
    | ,?[ ](?:to[ ]the[ ]extent|in[ ]?so[ ]far[ ]as|(?:on|upon)[ ]which|wherein|holding|taking
        |relied|cited|referred[ ]to)\b[^;{CASE}]{{0,160}}?
)?"""
_SUBJECT = rf"(?P<lead>{_IN}|(?i:the[ ]case[ ]of[ ]))?(?P<cases>{_CASES}){_ASIDE}{_ADVERBS}[ ]"
_WE = rf"\b(?:[Ww]e|I){_ADVERBS}[ ](?:(?:would|must|have[ ]to){_ADVERBS}[ ])?"
_OVERRUL = "over-?[ ]?rul"
_BY_ANOTHER = rf"{_ADVERBS}[ ](?:by|in(?![ ]?so[ ]far|[ ]part))\b"

_PHRASES: dict[TreatmentKind, tuple[str, ...]] = {
    "overruled": (
        rf"{_WE}{_OVERRUL}e[ ]{_OBJECT}",
        rf"{_WE}do[ ]not[ ]approve[ ]{_OBJECT}[ ]and[ ]{_OVERRUL}e[ ](?:it|them|the[ ]same)",
        rf"""{_SUBJECT}(?:must[ ]be[ ](?:held|taken)[ ]to[ ](?:be|have)[ ]not[ ]
            (?:been[ ]correctly[ ]decided|(?:a[ ])?good[ ]law)
            | cannot[ ]be[ ](?:accepted|regarded)[ ]as[ ]laying[ ]down[ ](?:the|a)[ ]correct)""",
        rf"""{_SUBJECT}(?:is|are|(?:shall[ ])?stands?|(?:must|ha(?:s|ve)[ ]to)[ ]be
            (?:[ ]held[ ]to[ ]be)?){_ADVERBS}[ ]{_OVERRUL}ed(?!{_BY_ANOTHER})""",
        rf"""{_SUBJECT}(?:do|does|did|has|have){_ADVERBS}[ ]not[ ](?:lay|laid)[ ]down[ ]
            (?:the[ ]|a[ ])?(?:(?:correct|good)[ ]law|law[ ]correctly)""",
        rf"""{_SUBJECT}(?:is|are|was|were|ha(?:s|ve)[ ]been|ha(?:s|ve)(?=[ ]not)){_ADVERBS}[ ]
            (?:(?:wrongly|not[ ](?:been[ ])?correctly)[ ]decided|not[ ](?:a[ ])?good[ ]law)""",
    ),
    "noted as overruled": (
        rf"""{_SUBJECT}(?:is|are|was|were|stands?|stood|came[ ]to[ ]be|ha[sd]|have){_ADVERBS}
            (?:[ ]been{_ADVERBS})?[ ]{_OVERRUL}ed""",
        rf"{_SUBJECT}(?:is|are){_ADVERBS}[ ]no[ ]longer[ ](?:a[ ])?good[ ]law(?=.*{CASE})",
        # After "overruled the said decision in" comes the case that overruled it.
        rf"\b(?i:{_OVERRUL}(?:ed|ing))[ ](?!the[ ](?:aforesaid|said|same)){_OBJECT}",
    ),
    "distinguished": (
        rf"{_WE}distinguish[ ]{_OBJECT}",
        rf"\b(?:is|are){_ADVERBS}[ ]distinguishable[ ]from[ ]{_OBJECT}",
        rf"""far[ ]as[ ]{_OBJECT}[ ](?:is|are)[ ]concerned,?[ ](?:it|they|the[ ]facts|the[ ]same)
            [ ](?:is|are){_ADVERBS}[ ]distinguishable""",
        rf"""{_SUBJECT}(?:
            (?:is|are|was|were){_ADVERBS}[ ](?:distinguishable|inapplicable|not[ ]applicable
                |of[ ]no[ ](?:assistance|help|avail)|not[ ]of[ ](?:any|much)[ ](?:assistance|help))
            | (?:has|have|can[ ]have){_ADVERBS}[ ]no[ ]application
            | (?:(?:does|do|will|would|can)[ ]?not){_ADVERBS}[ ](?:apply|help|assist)\b)""",
    ),
    "followed": (
        rf"""{_WE}(?:follow|approve(?:[ ]of)?|agree[ ]with|(?:are|am){_ADVERBS}[ ]
            (?:bound[ ]by|in[ ](?:\w+[ ]){{0,2}}agreement[ ]with))[ ]{_OBJECT}""",
        rf"[Ff]ollowing[ ]{_OBJECT}[^{CASE}]{{0,40}}?\b(?:we|I)\b",
        rf"\b(?:is|are|stands?){_ADVERBS}[ ]covered[ ]by[ ]{_OBJECT}",
        rf"""{_SUBJECT}(?:(?:is|are){_ADVERBS}[ ]binding[ ]on[ ]us
            | appl(?:y|ies){_ADVERBS}[ ]to[ ]the[ ](?:facts|present|instant))""",
    ),
}
_PATTERNS = [
    (kind, re.compile(phrase, re.VERBOSE)) for kind, some in _PHRASES.items() for phrase in some
]
# Before the cue, these make it a party's argument, a question, a supposition or a denial.
_NOT_ASSERTED = re.compile(
    r"""(?i)\b(?:(?:conten[dt]|submi[ts]|argu|urg|plea|suggest|criticis|canvass|assum)\w*
        \b[^;]{0,120}?\bthat
    | according\W+to | whether | if | unless | until | even[ ]though | without | invit\w+ | sought
    | (?:not|cannot|never|nothing|unable|difficult|no[ ](?:reason|ground))\b[^;,]{0,60}?\bthat
    )\b""",
    re.VERBOSE,
)
_NEGATED = re.compile(
    r"(?i)\b(?:not|never|nor|neither|for|(?<!part )of|to|prospective)(?: \w+ly)? $"
)
_QUESTION = re.compile(r"\?|\brefer\w*\b.{0,60}\blarger [Bb]ench|\breconsideration")
_TELLS_OF_ANOTHER = re.compile(
    rf"""\b(?<![Ww]e[ ])(?<![Ww]e[ ]have[ ])
    (?:held|felt|observed|opined|said|stated|declared|concluded|ruled|found
    |(?:was|were)[ ]of[ ]the[ ](?:view|opinion)|took[ ]the[ ]view)\b(?<!be[ ]held)
    | (?:Court|Bench|Judge|Tribunal|{CASE}),?[ ]following""",
    re.VERBOSE,
)
_LOWER_COURT = re.compile(r"High Court|Tribunal|(?:Division|Full) Bench|[Ss]ingle Judge|trial")
_GOVERNED = re.compile(r"(?i)\b(?:in|by|of|from|to|on|upon|with|after|under) (?:the )?$")
_DISSENT = re.compile(r"(?i)[(\[]dissent(?:ing)?[)\]]|\bI\b.{0,40}\b(?:unable|inability) to agree")
_NEXT_OPINION = re.compile(r"(?m)^(?:[A-Z][\w. ]{2,40}, (?:C\.?)?J\.?(?!\w)|ORDER\b|BY THE COURT)")
_ONE_JUDGE = re.compile(r"\bI (?:am|would|think|hold|have)\b|\b[Ii]n my\b|\bmy learned\b|\bto me\b")
_PRECEDENCE = list(_PHRASES)


def with_treatments(text: str, precedents: Sequence[Precedent]) -> tuple[Precedent, ...]:
    """A sentence's treatment goes to the citation in it, or else to the case's first citation."""
    treated = list(precedents)
    for place, treatment in _treatments(text, precedents) if precedents else ():
        known = treated[place].treatment
        if not known or _PRECEDENCE.index(treatment.kind) < _PRECEDENCE.index(known.kind):
            treated[place] = replace(treated[place], treatment=treatment)
    return tuple(treated)


def _treatments(text: str, precedents: Sequence[Precedent]) -> Iterator[tuple[int, Treatment]]:
    names, dissents = CaseNames(text, precedents), list(_dissents(text))
    for span in _cued_sentences(text, names):
        if any(dissent.start <= span.start < dissent.end for dissent in dissents):
            continue
        masked = names.masked(span)
        if not masked.is_of_a_precedent or _QUESTION.search(masked.text):
            continue
        for kind, pattern in _PATTERNS:
            for found in pattern.finditer(masked.text):
                if meant := _as_meant(kind, found, _is_quoted(text, span)):
                    for place in _cases(masked, found):
                        yield place, Treatment(meant, span)


def _as_meant(kind: TreatmentKind, found: re.Match[str], is_quoted: bool) -> TreatmentKind | None:
    """What the phrase comes to, once it is known who says it and whether it is asserted."""
    before = found.string[: found.start()]
    if _NOT_ASSERTED.search(before) or _NEGATED.search(before):
        return None
    if "lead" in found.groupdict() and not found["lead"] and _GOVERNED.search(before):
        return None  # the objection in that case was overruled, not the case
    if kind == "overruled" and _ONE_JUDGE.search(found.string):
        return None  # one judge of a bench overrules nothing
    is_reported = _TELLS_OF_ANOTHER.search(found.string[: found.start() + len("following")])
    if kind == "noted as overruled" or not (is_quoted or is_reported):
        return kind
    # A court below may doubt a precedent, but cannot overrule it.
    return "noted as overruled" if kind in OVERRULING and not _LOWER_COURT.search(before) else None


def _cases(masked: Masked, found: re.Match[str]) -> list[int]:
    first, last = (masked.text.count(CASE, 0, at) for at in found.span("cases"))
    return [place for place in masked.places[first:last] if place is not None]


def _cued_sentences(text: str, names: CaseNames) -> Iterator[Span]:
    end = 0
    for cue in _CUE.finditer(text):
        if cue.start() < end:
            continue
        floor = max(text.rfind("\n", end, cue.start()), cue.start() - _LONGEST_SENTENCE, end)
        start, end = floor, min(cue.end() + _LONGEST_SENTENCE, len(text))
        for stop in SENTENCE_END.finditer(text, floor, end):
            if names.covers(stop.start()):
                continue
            if stop.end() > cue.end():
                end = stop.end()
                break
            start = stop.end()
        sentence = text[start:end]
        if len(sentence) < _LONGEST_SENTENCE:
            yield Span(end - len(sentence.lstrip()), start + len(sentence.rstrip()))


def _is_quoted(text: str, sentence: Span) -> bool:
    """A quotation of several paragraphs may show only where it closes."""
    start, end = text.rfind("\n", 0, sentence.start) + 1, text.find("\n", sentence.end)
    paragraph = text[start : end if end >= 0 else len(text)]
    is_open = text.count('"', start, sentence.start + 1) % 2 == 1
    return is_open or (paragraph.rstrip(". ").endswith('"') and paragraph.count('"') == 1)


def _dissents(text: str) -> Iterator[Span]:
    """From where a judge says that he dissents, to the next judge's opinion."""
    for found in _DISSENT.finditer(text):
        opens_a_line = "\n" in text[max(found.start() - 60, 0) : found.start()]
        if found[0][0] not in "([" or opens_a_line:
            following = _NEXT_OPINION.search(text, found.end())
            yield Span(found.start(), following.start() if following else len(text))
