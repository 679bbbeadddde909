"""Count what courts did in a set of cases. The figures describe a library, and forecast nothing."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from casekin.backend.store import Store
from casekin.core.query import Filters, Grouping
from casekin.core.records import Case, Defendant, Sentence, custody
from casekin.core.statistics import (
    FEW,
    ClaimFigures,
    DefendantFigures,
    Group,
    Point,
    Quartiles,
    Rate,
    Statistics,
)
from casekin.index.fields import Reader
from casekin.index.ranges import amount_range, sentence_range
from casekin.law import LegalSystem
from casekin.search.history import histories

_BATCH = 500
_RULES_ON_AN_APPEAL = ("affirmed", "changed", "reversed", "remanded")
_OF_A_CLAIM, _OF_A_CHARGE = ("upheld", "partly upheld", "dismissed"), ("convicted", "acquitted")
_HARMS = ("deaths", "serious injuries", "minor injuries")  # the gravest first
_VOID = ("reversed", "remanded", "retrial ordered")
_USUAL_FLOORS = {"money": (1e4, 1e5, 1e6), "drugs": (10, 50), "alcohol": (150, 200)}


class _Person(NamedTuple):
    case: Case
    defendant: Defendant
    charge: str | None  # the one that is counted
    sentence: Sentence | None
    fine: float | None
    is_acquitted: bool


def standing(cases: Sequence[Case], store: Store, law: LegalSystem) -> list[Case]:
    """Of each dispute, the last instance that decides it and has not been set aside.

    A dispute is left out if that instance is not among these cases.
    """
    among, found = {case.id for case in cases}, {}
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        for case, history in zip(batch, histories(batch, store, law).values(), strict=True):
            instances = [
                (case, history.finality),
                *((i.case, i.finality) for i in history.instances),
            ]
            left = [own for own, finality in instances if finality not in _VOID]
            last = max(
                left, key=lambda c: (bool(c.result), str(c.date or ""), c.id in among), default=None
            )
            if last and last.id in among:
                found[history.dispute] = last
    # Copies of one text may have several ids.
    return [
        *{
            case.text: case for case in sorted(found.values(), key=lambda c: c.id, reverse=True)
        }.values()
    ][::-1]


def is_in_band(case: Case, stated: Mapping[str, float], charge: str, law: LegalSystem) -> bool:
    """Unless the amounts of all who were tried for the charge lie in other bands than `stated`."""

    def differs(one: Defendant) -> bool:
        own = {kind: value for kind, value, _ in one.amounts if len(one.charges) == 1}
        floors = {kind: law.band_floors(charge, kind) for kind in own.keys() & stated.keys()}
        harms = {next(filter(side.get, _HARMS), None) for side in (own, stated)} - {None}
        return len(harms) > 1 or any(
            bisect_right(steps, own[kind]) != bisect_right(steps, stated[kind])
            for kind, steps in floors.items()
        )

    tried = [one for one in case.defendants if charge in map(law.current_name, one.charges)]
    return not (tried and all(map(differs, tried)))


def count(
    cases: Sequence[Case], found: int, filters: Filters, by: Grouping | None, reader: Reader
) -> Statistics:
    people = [*_people(cases, filters, reader)]
    claims = [c for c in cases if c.kind != "criminal" or not reader.law.READS_DEFENDANTS]
    kind = _main_amount(people, filters)
    points = (
        Point(
            p.case.id,
            p.defendant.name,
            amount,
            months,
            bool(p.sentence and p.sentence.is_suspended),
        )
        for p in people
        if (amount := _amount(p, kind)) and (months := custody(p.sentence))
    )
    return Statistics(
        cases=found,
        disputes=len(cases),
        total=Group(name=None, defendants=_of_people(people), claims=_of_claims(claims)),
        by=by,
        groups=tuple(_groups(people, claims, by, kind, reader.law)) if by else (),
        amount=kind,
        points=tuple(points),
    )


def _people(cases: Iterable[Case], filters: Filters, reader: Reader) -> Iterator[_Person]:
    """A case passes a filter if any defendant does, and only that one is counted."""
    name = reader.law.current_name
    charge = next((reader.charge(given) for given in filters.charges), None)
    wanted = {*map(reader.circumstance, filters.circumstances)}
    failed = {*map(reader.charge, filters.not_convicted_of)}
    amounts = [*map(amount_range, filters.amounts)]
    term = sentence_range(filters.sentence) if filters.sentence else None
    for case in cases:
        for one in filter(lambda one: one.result, case.defendants):
            sentence, fine, is_acquitted = one.sentence, one.fine, one.result == "acquitted"
            if charge:
                own = [c for c in one.convictions if name(c.charge) == charge]
                if not own and charge not in map(name, one.acquitted_of):
                    continue
                is_acquitted = not own
                if (
                    not own
                    or len(one.convictions) > 1
                    or not _is_its_own(own[0].sentence, sentence)
                ):
                    sentence, fine = (own[0].sentence, own[0].fine) if own else (None, None)
                    if sentence and one.sentence:
                        sentence = sentence._replace(
                            is_suspended=one.sentence.is_suspended
                            and sentence.kind == one.sentence.kind
                        )
            values = {kind: value for kind, value, _ in one.amounts}
            if (
                wanted.issubset(one.findings)
                and failed.issubset(map(name, one.not_convicted_of))
                and all(own.holds(values.get(own.kind)) for own in amounts)
                and (not term or term.holds(custody(one.sentence)))
                and filters.result in (None, one.result)
            ):
                counted = charge or (one.charges[0] if len(one.charges) == 1 else None)
                yield _Person(case, one, counted, sentence, fine, is_acquitted)


def _is_its_own(of_charge: Sentence | None, combined: Sentence | None) -> bool:
    """A combined sentence may take in an earlier conviction."""
    return of_charge is None or combined is None or of_charge[:2] == combined[:2]


def _main_amount(people: Sequence[_Person], filters: Filters) -> str | None:
    kinds = Counter(kind for person in people for kind, _, _ in person.defendant.amounts)
    asked = [amount_range(given).kind for given in filters.amounts]
    return next(iter(asked), None) or max(sorted(kinds), key=kinds.__getitem__, default=None)


def _amount(person: _Person, kind: str | None) -> float | None:
    """Of one who has several charges, it is not known which the amount is for."""
    amounts = person.defendant.amounts if len(person.defendant.charges) == 1 else ()
    return next((value for own, value, _ in amounts if own == kind), None)


def _groups(
    people: Sequence[_Person],
    claims: Sequence[Case],
    by: Grouping,
    kind: str | None,
    law: LegalSystem,
) -> Iterator[Group]:
    charges = {person.charge for person in people}
    floors = law.band_floors(charges.pop() or "", kind or "") if len(charges) == 1 else ()
    floors = floors or _USUAL_FLOORS.get(kind or "", (2, 3))

    def of_case(case: Case) -> list[str | None]:
        return [{"region": case.region, "year": case.date and str(case.date.year)}.get(by) or None]

    def of_person(person: _Person) -> Sequence[str | int | None]:
        if by == "amount":
            return [
                None if (value := _amount(person, kind)) is None else bisect_right(floors, value)
            ]
        return (
            (person.defendant.findings or [None]) if by == "circumstance" else of_case(person.case)
        )

    grouped: defaultdict[str | int | None, tuple[list[_Person], list[Case]]] = defaultdict(
        lambda: ([], [])
    )
    for person in people:
        for key in of_person(person):
            grouped[key][0].append(person)
    for case in claims if by in ("region", "year") else ():
        grouped[of_case(case)[0]][1].append(case)
    sizes = {key: len(own) + len(suits) for key, (own, suits) in grouped.items()}
    is_ordered = by in ("amount", "year")
    for key in sorted(grouped, key=lambda k: (k is None, 0 if is_ordered else -sizes[k], str(k))):
        band = ((0, *floors)[key], (*floors, None)[key]) if isinstance(key, int) else None
        yield Group(
            name=key if isinstance(key, str) else None,
            band=band,
            defendants=_of_people(grouped[key][0]),
            claims=_of_claims(grouped[key][1]),
        )


def _of_people(people: Sequence[_Person]) -> DefendantFigures | None:
    if not people:
        return None
    sentenced = [(p.case, p.sentence) for p in people if p.sentence]
    # Only these can be suspended (缓刑). A death sentence with a reprieve (死缓) is not.
    terms = [(case, s) for case, s in sentenced if s.kind in ("imprisonment", "detention")]
    return DefendantFigures(
        count=len(people),
        ids=_ids(person.case for person in people),
        is_few=len(people) < FEW,
        months=_quartiles((case, custody(sentence)) for case, sentence in sentenced),
        fine=_quartiles((person.case, person.fine) for person in people),
        suspended=_rate((case, sentence.is_suspended) for case, sentence in terms),
        acquitted=_rate((person.case, person.is_acquitted) for person in people),
        penalties={
            kind: _rate((case, _penalty(own) == kind) for case, own in sentenced)
            for kind, _ in Counter(_penalty(own) for _, own in sentenced).most_common()
        },
    )


def _penalty(sentence: Sentence) -> str:
    return (
        "death with reprieve"
        if sentence.kind == "death" and sentence.is_suspended
        else sentence.kind
    )


def _of_claims(cases: Sequence[Case]) -> ClaimFigures | None:
    if not cases:
        return None
    fates = [_OF_A_CLAIM, _OF_A_CHARGE][: 1 + any(case.kind == "criminal" for case in cases)]
    appeals = [case for case in cases if case.outcome in _RULES_ON_AN_APPEAL]
    return ClaimFigures(
        count=len(cases),
        ids=_ids(cases),
        is_few=len(cases) < FEW,
        results={
            name: _rate((case, case.result == name) for case in cases if case.result in names)
            for names in fates
            for name in names
        },
        changed=_rate((case, case.outcome != "affirmed") for case in appeals),
        outcomes={
            name or "unknown": _rate((case, case.outcome == name) for case in cases)
            for name, _ in Counter(case.outcome for case in cases).most_common()
        },
    )


def _ids(cases: Iterable[Case]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(case.id for case in cases))


def _rate(each: Iterable[tuple[Case, bool]]) -> Rate:
    marked = [*each]
    counted = [case for case, is_counted in marked if is_counted]
    return Rate(count=len(counted), of=len(marked), ids=_ids(counted))


def _quartiles(each: Iterable[tuple[Case, float | None]]) -> Quartiles | None:
    """By nearest rank, so that each is a value that some court gave."""
    known = sorted(((value, case) for case, value in each if value), key=lambda pair: pair[0])
    if not known:
        return None
    lower, median, upper = (
        known[math.ceil(share * len(known)) - 1][0] for share in (0.25, 0.5, 0.75)
    )
    return Quartiles(
        count=len(known), lower=lower, median=median, upper=upper, ids=_ids(c for _, c in known)
    )
