"""Set a matter beside a case: the amounts, circumstances and sentence of each, and what differs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casekin.core.records import Case, Defendant
from casekin.law import LegalSystem
from casekin.output.wording import Wording

_MOST_DEFENDANTS = 6


class Stated(NamedTuple):
    """What a matter's facts say."""

    amounts: Mapping[str, float]
    circumstances: Sequence[str]
    particulars: Sequence[str]

    @classmethod
    def of(cls, facts: str, law: LegalSystem) -> "Stated":
        text = law.normalise(facts)
        circumstances = [*dict.fromkeys(law.stated_circumstances(text))]
        return cls(law.stated_amounts(text), circumstances, law.particulars(text))

    def cells(self, say: Wording) -> list[str]:
        amounts = say.joined(say.amount(*own) for own in self.amounts.items())
        return [amounts or say("not_stated"), _names(self.circumstances, say) or say("not_stated")]


def rows(case: Case, say: Wording) -> Iterator[tuple[str, str, str]]:
    """The amounts, circumstances and result of each defendant."""
    people = _decided(case)
    for one in people[:_MOST_DEFENDANTS]:
        amounts = say.joined(say.amount(kind, value) for kind, value, _ in one.amounts)
        yield (
            amounts or say("not_read"),
            _names(one.findings, say) or say("not_read"),
            say.defendant(one),
        )
    if len(people) > _MOST_DEFENDANTS:
        yield "", "", say("other_defendants", len(people) - _MOST_DEFENDANTS)
    if not people:
        yield say("not_read"), say("not_read"), say.outcome(case) or say("not_read")


def suit(stated: Stated, case: Case, say: Wording) -> list[str]:
    """For a case with no defendants: its cause, the matter's facts that it shares, its result."""
    subject = say.joined([*case.charges, *filter(None, [case.cause])])
    shared = say.joined(_shared_particulars(stated, case, say.law.system))
    return [subject or "—", shared or "—", say.outcome(case) or say("not_read")]


def likenesses(stated: Stated, case: Case, say: Wording) -> Iterator[str]:
    for one in _decided(case)[:_MOST_DEFENDANTS]:
        if shared := [name for name in stated.circumstances if name in one.findings]:
            yield _of(one, case, say("both_have", _names(shared, say)), say)


def differences(stated: Stated, case: Case, say: Wording) -> Iterator[str]:
    law = say.law.system
    for one in _decided(case)[:_MOST_DEFENDANTS]:
        parts = [
            say("amount_differs", say.amount(kind, value), say.amount(kind, stated.amounts[kind]))
            + say("other_band") * _is_across_a_floor(one, kind, (value, stated.amounts[kind]), law)
            for kind, value, _ in one.amounts
            if stated.amounts.get(kind, value) != value
        ]
        parts += _one_sided(one.findings, stated.circumstances, say)
        if parts:
            yield _of(one, case, say("semicolon").join(parts), say)
    if case.kind != "criminal":
        yield from _one_sided(_shared_particulars(stated, case, law), stated.particulars, say)


def _shared_particulars(stated: Stated, case: Case, law: LegalSystem) -> list[str]:
    """A long judgment mentions nearly all of them, so those that only it has say nothing."""
    found = law.particulars(case.section("facts") + case.section("reasoning"))
    return [name for name in stated.particulars if name in found]


def _one_sided(in_case: Sequence[str], in_matter: Sequence[str], say: Wording) -> Iterator[str]:
    for key, ours, theirs in (
        ("case_only", in_case, in_matter),
        ("matter_only", in_matter, in_case),
    ):
        if only := [name for name in dict.fromkeys(ours) if name not in theirs]:
            yield say(key, _names(only, say))


def _is_across_a_floor(one: Defendant, kind: str, two: Sequence[float], law: LegalSystem) -> bool:
    floors = law.band_floors(one.charges[0], kind) if len(one.charges) == 1 else ()
    return any(min(two) < floor <= max(two) for floor in floors)


def _decided(case: Case) -> list[Defendant]:
    return [one for one in case.defendants if one.result]


def _names(names: Sequence[str], say: Wording) -> str:
    return say.joined(map(say.value, names))


def _of(one: Defendant, case: Case, words: str, say: Wording) -> str:
    return say("pair", one.name or say("unnamed"), words) if len(case.defendants) > 1 else words
