"""Work out what stands against each defendant after a criminal judgment, at any instance."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from casekin.core.records import Conviction, Defendant, Span
from casekin.law.china import accused
from casekin.law.china.outcomes import LEAVING, RESTORES
from casekin.law.china.rulings import Effect, operative, rulings
from casekin.law.china.sentences import Disposition, dispositions

_SENTENCE = re.compile(r"[^。\n]+[。\n]*")
_PASSES_SENTENCE = re.compile("判处|免[予于除]刑事处|无罪|[决并][定罚]，?执行|单处")
_NO_RECITAL = re.compile(
    r"""[曾原]?因[^，。；]{0,40}被|被[^，。；告害]{0,40}判处|曾因|前科|另案|[已均]判|证[实明]|刑满
    | 辩[称护解]|上诉(?!人|单位)|抗诉|申诉(?!人)|[恳请]求|恳请|不宜|建议|提出|要求
      |应当?[判以对宣改]|可以?[判对免]|鉴于|规定：""",
    re.VERBOSE,
)
_GIVES_JUDGMENT = re.compile(
    "判决如下|如下判决|判决[：，]|裁定[：，]|之?规定，|作出[^。]{0,40}[判裁][决定]"
)
_DECLARES = re.compile("宣告|判决")
_OBJECTS = re.compile("[过偏畸][重轻]|不当|错误|以[上下]|的(?:意见|理由)")


def read_defendants(
    text: str, sections: Mapping[str, Span], outcome: str | None
) -> tuple[list[Defendant], list[str]]:
    """The defendants, and all the charges of the indictment."""
    verdict = sections.get("verdict", Span(0, 0))
    listed = accused.defendants_listed(text, sections)
    names = {*listed, *accused.defendants_named(text, verdict, listed)}
    if outcome not in (None, "convicted", "acquitted"):
        found = [*_after_review(text, sections, names, listed, outcome)]
    else:
        spans = [operative(text, verdict)]
        if "撤销" in verdict.of(text)[:4]:  # an earlier judgment's probation, which it may quote
            spans = [span for effect, span in rulings(text, verdict) if effect == "new"]
        given = _named([one for span in spans for one in dispositions(text, span, names)], listed)
        found = [_defendant(one) for one in _by_person(given, listed)]
    brought = accused.indictment(text, sections, names | {one.name for one in found})
    if not found and listed:
        found = [Defendant(name=name) for name in listed]
    indicted = [*dict.fromkeys(charge for charges in brought.values() for charge in charges)]
    return [_with_indictment(one, brought, indicted, len(found)) for one in found], indicted


def _with_indictment(
    one: Defendant, brought: Mapping[str, list[str]], everyone: Sequence[str], count: int
) -> Defendant:
    is_shared = count == 1 or len(everyone) == 1
    indicted = tuple(dict.fromkeys(brought.get(one.name) or (everyone if is_shared else ())))
    cleared = one.acquitted_of or (indicted if one.result == "acquitted" else ())
    return replace(one, indicted=indicted, acquitted_of=cleared)


def _named(given: list[Disposition], listed: Sequence[str]) -> list[Disposition]:
    """A verdict on one defendant may not name him. A penalty of nobody, for nothing, is none."""
    for one in given:
        one.name = one.name or (listed[0] if len(listed) == 1 else "")
    return given


def _by_person(given: list[Disposition], listed: Sequence[str]) -> list[Disposition]:
    """Join what is said of one person in several places, but keep namesakes apart."""
    people: list[Disposition] = []
    for one in given:
        same = [other for other in people if other.name == one.name]
        if not same or _is_namesake(one, same, listed):
            people.append(one)
            continue
        earlier = same[-1]
        earlier.convictions += one.convictions
        earlier.joined += one.joined
        earlier.acquitted_of += one.acquitted_of
        earlier.is_acquitted |= one.is_acquitted
        earlier.total = one.total or earlier.total
        earlier.probation_months = one.probation_months or earlier.probation_months
    return people


def _is_namesake(one: Disposition, same: Sequence[Disposition], listed: Sequence[str]) -> bool:
    """Nobody is convicted of one charge twice in one verdict."""
    if not (one.convictions and same[-1].convictions):
        return False
    return len(same) < listed.count(one.name) or bool(_charges(one) & _charges(same[-1]))


def _charges(one: Disposition) -> set[str]:
    return {conviction.charge for conviction in one.convictions}


def _defendant(one: Disposition, *, is_recited: bool = False) -> Defendant:
    is_convicted = bool(one.convictions or one.sentence)
    is_acquitted = one.is_acquitted or bool(one.acquitted_of)
    sentence = one.sentence
    return Defendant(
        name=one.name,
        result="convicted" if is_convicted else "acquitted" if is_acquitted else None,
        convictions=tuple(one.convictions),
        acquitted_of=tuple(dict.fromkeys(one.acquitted_of)),
        sentence=sentence,
        probation_months=one.probation_months if sentence and sentence.is_suspended else None,
        fine=one.fine,
        span=one.span,
        is_recited=is_recited,
    )


def _after_review(
    text: str,
    sections: Mapping[str, Span],
    names: Collection[str],
    listed: Sequence[str],
    outcome: str | None,
) -> Iterator[Defendant]:
    verdict = sections.get("verdict", Span(0, 0))
    said: dict[Effect, list[Disposition]] = {"set aside": [], "upheld": [], "new": []}
    for effect, span in rulings(text, verdict):
        said[effect] += _named(dispositions(text, span, names), listed)
    is_restoring = outcome == "reversed" and bool(RESTORES.search(text, *verdict))
    below = _recited(text, sections, names, listed, is_first_meant=is_restoring)
    new, upheld, quashed = (
        _by_person(said[effect], listed) for effect in ("new", "upheld", "set aside")
    )
    is_left = outcome in (*LEAVING, "changed") or is_restoring
    decided = [one for one in [*new, *upheld] if one.name or one.convictions]
    for name in dict.fromkeys(one.name for one in [*decided, *below.values()]):
        own, kept, lost = ([o for o in those if o.name == name] for those in (new, upheld, quashed))
        earlier = [*kept, *lost, *filter(None, [below.get(name)])]
        own = own[-max(listed.count(name), 1) :]  # any before those were quoted
        if any(one.sentence or one.is_acquitted for one in own):
            yield from (_defendant(_completed(one, kept, earlier)) for one in own)
        elif kept:
            yield from (_defendant(_completed(one, [], earlier[1:])) for one in kept)
        elif is_left and name in below and (is_restoring or not lost):
            yield _defendant(below[name], is_recited=True)
        else:
            yield _defendant(own[0]) if own else Defendant(name=name)


def _completed(
    one: Disposition, kept: Sequence[Disposition], earlier: Sequence[Disposition]
) -> Disposition:
    """A new sentence may leave out its charge, or be combined with a conviction that stands."""
    of_this_case = [conviction.charge for other in earlier for conviction in other.convictions]
    if one.is_acquitted and not one.sentence:
        return one
    standing = [c for other in kept for c in other.convictions]
    standing += [conviction for conviction in one.joined if conviction.charge in of_this_case]
    if not one.convictions and not standing and earlier:
        standing = [Conviction(c.charge) for c in earlier[-1].convictions]
    known = _charges(one) | set(one.acquitted_of)
    added = {c.charge: c for c in standing if c.charge not in known}
    return replace(one, convictions=[*one.convictions, *added.values()])


def _recited(
    text: str,
    sections: Mapping[str, Span],
    names: Collection[str],
    listed: Sequence[str],
    *,
    is_first_meant: bool,
) -> dict[str, Disposition]:
    """By name, what the latest instance below decided, or the first."""
    by_section = []
    for section in ("parties", "history", "facts", "reasoning"):
        found: list[Disposition] = []
        runs = _recitals(text, sections.get(section, Span(0, 0)))
        # The last word on each defendant counts, so one that is announced as a judgment comes last.
        for span, _ in sorted(runs, key=lambda run: run[1] != is_first_meant):
            known = {*names, *accused.defendants_named(text, span, listed)}
            given = _by_person(_named(dispositions(text, span, known), listed), ())
            found += [one for one in given if one.name and (one.convictions or one.is_acquitted)]
        _respell(found, names)
        by_section.append({one.name: one for one in (found[::-1] if is_first_meant else found)})
    proceedings, history, facts, reasoning = by_section
    # The account of the proceedings is in the order of time, and the facts need not be.
    is_told_in_order = is_first_meant or "再审" in sections.get("parties", Span(0, 0)).of(text)
    below = facts | proceedings if is_told_in_order else proceedings | facts
    return (below | history) or reasoning


def _respell(recited: Sequence[Disposition], names: Collection[str]) -> None:
    """A name may be masked in one place and not in another, or be mistyped."""
    missing = set(names) - {one.name for one in recited}
    for one in recited:
        alike = [name for name in missing if name[0] == one.name[0]]
        if one.name not in names and len(alike) == 1:
            one.name = alike[0]


def _recitals(text: str, section: Span) -> Iterator[tuple[Span, bool]]:
    """Runs of sentences in which a court passes sentence: no plea, and no past conviction.

    Each comes with whether it is announced as a judgment.
    """
    run: Span | None = None
    is_announced = False
    for sentence in _SENTENCE.finditer(text, *section):
        passing = _PASSES_SENTENCE.search(text, *sentence.span())
        if not passing:
            continue
        opened = [*_GIVES_JUDGMENT.finditer(text, sentence.start(), passing.start())]
        start = opened[-1].end() if opened else sentence.start()
        if _NO_RECITAL.search(text, start, passing.end()) or _OBJECTS.search(
            text, passing.end(), sentence.end()
        ):
            continue
        goes_on = run and not opened and start - run.end < 200
        if passing[0] == "无罪" and not (
            opened or goes_on or _DECLARES.search(text, start, passing.start())
        ):
            continue
        if run and goes_on:
            run = Span(run.start, sentence.end())
            continue
        if run:
            yield run, is_announced
        run, is_announced = Span(start, sentence.end()), bool(opened)
    if run:
        yield run, is_announced
