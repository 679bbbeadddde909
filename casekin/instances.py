"""Find the other instances of a dispute in the library, and what became of each."""

from collections.abc import Mapping, Sequence

from casekin.backend.store import CITED_AS, REVIEWS, Store
from casekin.law import LegalSystem
from casekin.records import REVIEWED, UNVERIFIED, UPSETTING, Case, History, Instance

_STEPS = 3  # from a first instance to a second retrial
_COURT_TAIL = 7  # characters: a later court often leaves out the province and the city


def histories(cases: Sequence[Case], store: Store, law: LegalSystem) -> dict[str, History]:
    """By id. A cluster is asked once for all the cases, and again only if that finds another."""
    known = {case.id: case for case in cases}
    asked: set[str] = set()
    for _ in range(_STEPS):
        keys = {key for case in known.values() for key in _keys(case, law)} - asked
        found = store.ids_with([prefix + key for key in keys for prefix in (REVIEWS, CITED_AS)])
        asked |= keys
        if not (new := [case_id for case_id in found if case_id not in known]):
            break
        known |= {case.id: case for case in store.cases(new)}
    disputes, effects = _link(known, law)

    def finality(case: Case) -> str:
        return next(
            (effect for effect in UPSETTING if effect in effects.get(case.id, ())), UNVERIFIED
        )

    def history(case: Case) -> History:
        others = [known[i] for i in disputes[case.id] if known[i].text != case.text]
        others.sort(key=lambda other: (str(other.date), other.id))
        instances = tuple(Instance(other, finality(other)) for other in others)
        return History(min(disputes[case.id]), finality(case), instances)

    return {case.id: history(case) for case in cases}


def _link(
    cases: Mapping[str, Case], law: LegalSystem
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """For each case, the ids of its dispute, and what later instances did to it."""
    numbered: dict[str, list[Case]] = {}
    for case in cases.values():
        for key in law.precedent_keys(case):
            numbered.setdefault(key, []).append(case)
    disputes = {case_id: {case_id} for case_id in cases}
    effects: dict[str, set[str]] = {}
    reviewers: dict[str, list[Case]] = {}
    for later in cases.values():
        for review in later.reviews:
            earlier = [case for case in numbered.get(review.key, ()) if _may_review(later, case)]
            for case in earlier:
                effects.setdefault(case.id, set()).add(review.effect)
            # Two that rule on the same judgment are one dispute, even if the library lacks it. One
            # that is merely named may be a single ruling for twenty suits.
            others = reviewers.setdefault(review.key, []) if review.effect != REVIEWED else []
            peers = [case for case in others if set(case.parties) & set(later.parties)]
            others.append(later)
            joined = disputes[later.id].union(*(disputes[case.id] for case in earlier + peers))
            disputes |= dict.fromkeys(joined, joined)
    return disputes, effects


def _may_review(later: Case, earlier: Case) -> bool:
    """Before 2016 each court made up its own numbers, so two may have the same."""
    if later.id == earlier.id or (later.date and earlier.date and later.date < earlier.date):
        return False
    names = [*filter(None, [(earlier.court or "")[-_COURT_TAIL:]]), *earlier.parties]
    return not names or any(name in later.text for name in names)


def _keys(case: Case, law: LegalSystem) -> list[str]:
    return [*law.precedent_keys(case), *(review.key for review in case.reviews)]
