"""Read what became of an appeal, a petition or a suit, and of the accused."""

import re
from typing import NamedTuple

from casekin.law.india.orders import FILLER, IS, Disposal, disposals, ordered, sentences

# An order may be followed by pages of directions. Beyond this, a disposal is of something else.
_LAST_WORDS = 8000
# The sentences before the last disposal that are part of the same order.
_ORDER_SENTENCES = 8
_OF_APPEAL = {"allowed": "reversed", "partly allowed": "changed", "dismissed": "affirmed"}
_OF_CLAIM = {"allowed": "upheld", "partly allowed": "partly upheld", "dismissed": "dismissed"}
_REPORTER = re.compile(
    r"""(?:^|(?<=\.[ ]))(?:
        (?P<matter>a?app|pet|rev|suit)\w*(?:[ ]and[ ]\w+)?[ ]
        (?P<fate>(?:part\w+[ ])?allowed(?:[ ]in[ ]part)? | di[sm]{2}i\w+ | dispose\w*(?:[ ]of)?)
        | order(?:ed)?[ ]ac\w+
    )\.?\Z""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ONE_JUDGE = re.compile(r"\b(?:i|my)\b(?![.)])")
_MAJORITY = re.compile(r"\bmajority\b")
_HEADED = re.compile(r"(?:\d+\. )?(?:order(?: of the court)?(?::|$)|by (?:the )?court)")
_GAP = r"[^;]{0,220}?"
# `and set aside` may also be what another court did.
_TOLD = (
    r"(?:court|judge|tribunal|bench)[ ](?:ha[sd][ ])?(?:\w+ly[ ])?(?!dated)\w+ed[ ](?:the|it|him)"
)
_WE = rf"""\b(?:we|i)\b(?![.)])(?:(?:(?!\bwe\b|{_TOLD})[^;]){{0,300}}?(?:,|\band|\bbut|\binstead))?
    (?:{FILLER}[ ]would)?{FILLER}"""
_DONE = rf"(?:{IS}(?:[ ][^;]{{0,200}}?\band{FILLER})?|\bdirect[ ]that{_GAP}[ ]be)"
_DISSENT = re.compile(
    r"\(dissenting\)|\bI (?:regret|respectfully di[sf]|dissent)|\bmy inability to agree"
    r"|\b(?:I am|myself) unable to (?:agree|concur) with (?:my|the (?:view|conclusion|judgment))"
)


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


# A fine or a sentence is remitted too, and a prisoner remanded.
_CASE = (
    r"(?:(?:matter|case|appeal|suit|petition|proceeding|application|issue|question)s?|it|them|same)"
)
_REMAND = _cue(
    rf"""{IS}[ ](?:remanded|remitted(?=[ ](?:back|to|for)\b|$|\.)|sent[ ]back|go[ ]back)
      (?![^,;]{{0,40}}(?:custody|jail|prison|complainant))
    | \b(?:and|matter|case)[ ](?:remanded
      |remitted)[ ](?:back[ ])?to[ ]the[ ](?:\w+[ ]){{0,3}}(?:court|tribunal|judge)
    | \b(?:remand|remit)[ ](?:back[ ])?(?:(?:the|this|these|all|both)[ ](?:\w+[ ]){{0,2}})?{_CASE}\b
    | \bsend[ ](?:\w+[ ]){{0,2}}{_CASE}[ ]back | \bsend[ ]back[ ]the[ ]{_CASE}
    | \b{_CASE}[ ](?:will|shall|must|should){FILLER}[ ]go[ ]back
    | {IS}[ ]restored[ ]to[ ](?:the|its)[ ](?:original[ ])?file"""
)
_MONEY = _cue(r"\b(?:fine|sentence|amount|sum|imprisonment)\b(?:[ ]\S+){0,3}[ ]$")
_DECISION = r"\b(?:judge?ments?|orders?|decrees?|decisions?|awards?|convictions?|acquittal)\b"
_SET_ASIDE = _cue(
    rf"""{_DONE}[ ](?:set[ -]aside|quashed|reversed|struck[ ]down)
    | {_WE}[ ](?:set(?:[ ]it|[ ]them)?[ -]aside|quash|reverse|strike[ ]down)\b
    | \b(?:inclined|constrained|but|proper|choose)[ ]to[ ](?:set[ ]aside|quash)
    | (?:^|\.[ ]|,[ ]|accordingly[ ]|of[ ])(?:by|while)[ ]setting[ ]aside(?=.*\bwe\b)
    | \bdisposed[ ]of{FILLER}[ ]by[ ]setting[ ]aside"""
)
_MODIFIED = _cue(
    rf"""{_DONE}[ ](?:modified|altered|converted|reduced|enhanced|commuted|varied|substituted)\b
    | {_WE}[ ](?:modify|alter|convert|reduce|enhance|commute|substitute)\b
    | \b(?:with|subject[ ]to|except(?:[ ]for)?|but[ ]for|save)[ ](?:\w+[ ]){{0,3}}
      (?:modifications?|alterations?|reduction|variation)\b | \bin[ ]modification[ ]of
    | \bdisposed[ ]of{_GAP}modifying"""
)
_KEPT = r"(?:upheld|affirmed|confirmed|maintained|sustained)"
_UPHELD = _cue(
    rf"""{_DECISION}{_GAP}{IS}[ ]{_KEPT}
    | {_WE}[ ](?:uphold|affirm|confirm|maintain)[ ](?:\w+[ ]){{0,3}}{_DECISION}
    | \b(?:no[ ](?:\w+[ ]){{1,2}}|not[ ](?:inclined|propose|intend)[ ]|decline[ ])to[ ]interfere
    | \bno[ ](?:merits?|substance|force)[ ]in[ ](?:this|the|these)[ ](?:\w+[ ])?(?:appeal
      |petition)"""
)
_CONVICTS = _cue(
    rf"""{_WE}[ ]convict\b | \b(?:instead|but){_GAP}{IS}[ ]convicted
    | {_DONE}[ ]convicted{_GAP}instead
    | \bappropriate[ ]conviction{_GAP}would[ ]be"""
)
_RELEASED = _cue(
    rf"""(?:{IS}|\b(?:we|i){FILLER}[ ](?:direct|order){_GAP}[ ]be)[ ](?:released|enlarged|admitted
    |set)[ ](?:on[ ](?:\w+[ ]){{0,2}}(?:bail|bond)|to[ ]bail|at[ ]liberty|forthwith)
    | \brule[ ](?:nisi[ ])?(?:is[ ])?(?:\w+[ ])?made[ ]absolute | \bmake[ ]the[ ]rule[ ]absolute"""
)
_ANSWERED = _cue(
    r"\banswer\w*\b[^;]{0,120}?(?P<way>in[ ]favou?r[ ]of|against)[ ]the[ ]"
    r"(?:(?P<revenue>revenue|department)|assessee)"
)
_REVENUE = re.compile(r"(?i)commissioner|\bp?c\.?i\.?t\b|income.tax|union of india|\bstate\b")
_ACQUITTED = _cue(
    rf"""{_DONE}[ ](?:acquitted|entitled[ ]to[ ](?:an[ ])?acquittal)
    | {_WE}[ ]acquit\b
    | \bacquittal\b(?:(?!set[ ]aside|convict)[^;]){{0,160}}?{IS}[ ](?:restored|{_KEPT})
    | {_WE}[ ](?:restore|uphold|affirm|confirm)[ ](?:\w+[ ]){{0,5}}acquittal"""
)
_CONVICTED = _cue(
    rf"""{_DONE}[ ](?:convicted|sentenced|(?:held|found)[ ]guilty)(?![ ]by[ ]the)
    | \b(?:appropriate|proper)[ ]conviction | \bcustodial[ ]sentence[ ]of{_GAP}ends[ ]of[ ]justice
    | {_WE}[ ](?:convict\b|sentence[ ](?:him|her|them|each|the[ ]a))
    | (?<!aside[ ]of[ ])(?<!aside[ ]the[ ])\b(?:conviction|sentence)s?\b(?:(?!set[ ]aside|acquit
      |quash)[^;]){{0,200}}?
      {IS}[ ](?:restored|altered|converted|reduced|enhanced|commuted|modified
        |{_KEPT})(?![ ]by[ ]the)
    | (?:{_WE}[ ](?:restore|uphold|affirm|confirm|maintain|alter|convert|reduce|commute|enhance)
       | \bwhile[ ](?:upholding|confirming|maintaining)(?=.*\bwe\b))
      [ ](?:\w+[ ]){{0,4}}(?:conviction|sentence)
    | \b(?:surrender|custody|jail){_GAP}[ ]to[ ](?:serve|undergo|suffer)[ ]
    | \bsentences?[ ](?:shall|will|are|to)[ ](?:\w+[ ]){{0,2}}run[ ]concurrently"""
)
_CONVICTION_RESTORED = _cue(rf"\bconviction{_GAP}{IS}[ ]restored")
_CONVICTION = re.compile(r"\bconvict(?:ion|ing)")


class Ending(NamedTuple):
    """`by_order` is from the court's own words, and `by_reporter` from a report's last line."""

    outcome: str | None
    result: str | None
    by_order: str | None
    by_reporter: str | None


def read_ending(body: str, numbered: str | None, is_supreme: bool, first_party: str) -> Ending:
    """`numbered` is the matter that the case's number names."""
    words, reported = _without_reporter(body[-_LAST_WORDS:])
    said = sentences(words)
    matter, own = _own_disposals(said, numbered, is_supreme, reported)
    if {one.fate for one in own} == {"infructuous"}:
        own = [one._replace(fate="dismissed") for one in own]
    decided = [one for one in own if one.fate not in ("disposed", "infructuous")]
    last = (decided or own)[-1].place if own else max(0, len(said) - 1)
    first = _order_start(said, last)
    fate = _of_batch([one for one in decided if one.place >= first])
    if not decided:
        reviews = matter == "appeal" or numbered == "leave"
        fate = _by_effect(said[first:], reviews, first_party)
        if not fate and not reported:
            first = max(0, last - 2 * _ORDER_SENTENCES)
            fate = _by_effect(said[first:], reviews, first_party)
    if numbered == "leave" and fate in ("allowed", "partly allowed"):
        matter = "appeal"
    order = said[first:]
    by_order = _named(_qualified(fate, order, said[max(first, last - 4) :], matter), matter)
    by_reporter = _named(reported.fate, reported.matter) if reported else None
    # An effect may be a step on the way, and an early disposal that of a connected case.
    is_partial = reported is not None and reported.fate == "partly allowed"
    is_weak = not decided and (fate == "dismissed" or is_partial)
    is_early = len(said) - last > 3 * _ORDER_SENTENCES
    if said and _speaks_alone(said[last]) and _DISSENT.search(body):
        outcome = by_reporter
    elif (is_weak or is_early) and by_order != "remanded":
        outcome = by_reporter or by_order
    else:
        outcome = by_order or by_reporter
    return Ending(outcome, _result(order, outcome), by_order, by_reporter)


def _own_disposals(
    said: list[str], numbered: str | None, is_supreme: bool, reported: Disposal | None
) -> tuple[str, list[Disposal]]:
    """The kind of matter that is before the court, and what the court says of such matters."""
    found = [*disposals(said, is_supreme)]
    if numbered == "revision":  # it is called a petition, and works as an appeal
        found = [d._replace(matter="appeal") if d.matter == "petition" else d for d in found]
        numbered = "appeal"
    petitioners = sum(one.count("petitioner") - one.count("appellant") for one in said)
    likely = "petition" if numbered or petitioners > 0 else "appeal"
    matter = _matter(numbered, found, reported) or likely
    own = [one for one in found if one.matter == matter]
    return matter, [one for one in own if _MAJORITY.search(said[one.place])][-1:] or own


def _without_reporter(words: str) -> tuple[str, Disposal | None]:
    reported = None
    for _ in range(2):  # the report's own line, and a database's below it
        if line := _REPORTER.search(words, max(0, len(words) - 60)):
            words = words[: line.start()].rstrip()
            fate = (line["fate"] or "disposed").lower()
            fate = "dismissed" if re.match("di[sm]{2}i", fate) else fate
            if not fate.startswith("dispose"):
                is_appeal = line[0].lower().startswith(("appe", "aappe"))
                fate = "partly allowed" if "part" in fate else fate
                reported = Disposal("appeal" if is_appeal else "petition", fate, 0)
    return words, reported


def _matter(numbered: str | None, found: list[Disposal], reported: Disposal | None) -> str | None:
    """A petition for special leave becomes an appeal, and one judgment may decide both kinds."""
    named = [one.matter for one in found]
    if numbered == "appeal" or (numbered and numbered in named):
        return numbered
    if "appeal" in named or (not named and reported and reported.matter == "appeal"):
        return "appeal"
    others = (matter for matter in ("petition", "application", "suit") if matter in named)
    return next(others, reported.matter if reported else None)


def _speaks_alone(sentence: str) -> bool:
    return bool(_ONE_JUDGE.search(sentence)) and not _MAJORITY.search(sentence)


def _order_start(said: list[str], last: int) -> int:
    """After separate opinions, the court's order has a heading."""
    first = max(0, last - _ORDER_SENTENCES)
    return max(
        (at for at in range(first, last + 1) if said[at:] and _HEADED.match(said[at])),
        default=first,
    )


def _of_batch(decided: list[Disposal]) -> str | None:
    """The failure of the State's own appeal takes nothing from the success of the accused."""
    others = [one for one in decided if not (one.is_of_state and one.fate == "dismissed")]
    return _combined({one.fate for one in others or decided})


def _combined(fates: set[str]) -> str | None:
    """Where some appeals of a batch succeed and others fail, the batch succeeds in part."""
    fates = fates - {"withdrawn"} or fates
    return "partly allowed" if len(fates) > 1 else next(iter(fates), None)


def _by_effect(order: list[str], reviews: bool, first_party: str) -> str | None:
    """Of a matter that is `disposed of` or answered, and that `reviews` a judgment or does not."""
    upheld = _says(_UPHELD, order) or _says(_CONVICTED, order)
    if reviews and _says(_MODIFIED, order):
        return "partly allowed"
    if _says(_SET_ASIDE, order) or (upheld and _says(_ACQUITTED, order)):
        return "partly allowed" if upheld and not _restores(order) else "allowed"
    if reviews and _says(_CONVICTS, order):
        return "allowed" if "state" in first_party.lower() else "partly allowed"
    if answers := [use for sentence in order for use in ordered(_ANSWERED, sentence)]:
        is_revenue = bool(_REVENUE.search(first_party))
        wins = {
            (bool(use["revenue"]) == is_revenue) != (use["way"] == "against") for use in answers
        }
        return _combined({"allowed" if win else "dismissed" for win in wins})
    if _says(_UPHELD, order):
        return "dismissed"
    return "allowed" if _says(_RELEASED, order) or _says(_ACQUITTED, order) else None


def _qualified(fate: str | None, order: list[str], close: list[str], matter: str) -> str | None:
    if fate in ("dismissed", "withdrawn"):
        is_changed = _says(_MODIFIED, close) or _quashes_conviction(close)
        is_changed |= _says(_CONVICTION_RESTORED, order)
        return "partly allowed" if is_changed and matter == "appeal" else fate
    remands = (use for sentence in order for use in ordered(_REMAND, sentence))
    if any(not _MONEY.search(use.string[: use.start()][-80:]) for use in remands):
        return "remanded"
    is_mixed = fate == "allowed" and _says(_ACQUITTED, order) and _says(_CONVICTED, order)
    return "partly allowed" if is_mixed else fate


def _named(fate: str | None, matter: str) -> str | None:
    return fate and (_OF_APPEAL if matter == "appeal" else _OF_CLAIM).get(fate, fate)


def _result(order: list[str], outcome: str | None) -> str | None:
    """`acquitted` only where the order leaves nobody convicted."""
    if outcome in ("remanded", "withdrawn", None):
        return None
    if _says(_CONVICTED, order):
        return "convicted"
    if outcome == "reversed" and _quashes_conviction(order) and not _restores(order):
        return "acquitted"
    return "acquitted" if outcome != "changed" and _says(_ACQUITTED, order) else None


def _quashes_conviction(order: list[str]) -> bool:
    return _says(_SET_ASIDE, [sentence for sentence in order if _CONVICTION.search(sentence)])


def _restores(order: list[str]) -> bool:
    return any(re.search(r"\brestored?\b", sentence) for sentence in order)


def _says(cue: re.Pattern[str], order: list[str]) -> bool:
    return any(any(ordered(cue, sentence)) for sentence in order)
