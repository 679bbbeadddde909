"""Find the cases tied to one by number: its other instances, and those that it cites."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from casekin.backend.interfaces import TAGS, Condition
from casekin.backend.store import Store
from casekin.core.records import OVERRULING, REVIEWED, UNVERIFIED, UPSETTING, Case
from casekin.core.results import History, Instance, Links, Treated
from casekin.index.fields import CITED_AS, CITES, OVERRULES, REVIEWS
from casekin.law import LegalSystem

_STEPS = 3  # from a first instance to a second retrial
_MOST_LINKS = 200
_COURT_TAIL = 7  # characters: a later court often leaves out the province and the city


class _Ruling(NamedTuple):
    by: Case
    effect: str


def histories(cases: Sequence[Case], store: Store, law: LegalSystem) -> dict[str, History]:
    """By id. A cluster is asked once for all the cases, and again only if that finds another."""
    known = {case.id: case for case in cases}
    asked: set[str] = set()
    related = list(cases)
    overruling = [OVERRULES + key for case in cases for key in law.precedent_keys(case)]
    for _ in range(_STEPS):
        if not (keys := {key for case in related for key in _keys(case, law)} - asked):
            break
        tags = [prefix + key for key in keys for prefix in (REVIEWS, CITED_AS)]
        asked |= keys
        if new := sorted(_ids_with(store, tags + overruling) - known.keys()):
            known |= {case.id: case for case in store.cases.read(new)}
        # One that only overrules is of another dispute, whose instances are not wanted.
        related = [case for case in known.values() if asked.intersection(_keys(case, law))]
    overrulers = [case for case in known.values() if any(p.is_overruled for p in case.precedents)]
    disputes, rulings = _link(known, law)

    def finality(case: Case) -> str:
        standing = {r.effect for r in rulings.get(case.id, ()) if not _is_undone(r, case, rulings)}
        return next((effect for effect in UPSETTING if effect in standing), UNVERIFIED)

    def history(case: Case) -> History:
        others = [known[i] for i in disputes[case.id] if known[i].text != case.text]
        others.sort(key=lambda other: (str(other.date), other.id))
        instances = tuple(Instance(case=other, finality=finality(other)) for other in others)
        said = filter(None, (_treated(case, later, law) for later in overrulers))
        overruled = [treated for treated in said if treated.kind in OVERRULING]
        overruled.sort(key=lambda one: (OVERRULING.index(one.kind), str(one.by.date), one.by.id))
        return History(
            dispute=min(disputes[case.id]),
            finality=finality(case),
            instances=instances,
            overruled=tuple(overruled),
        )

    return {case.id: history(case) for case in cases}


def links(case: Case, store: Store, law: LegalSystem) -> Links:
    def tagged(tags: list[str]) -> list[Case]:
        return list(store.cases.read(sorted(_ids_with(store, tags) - {case.id})[:_MOST_LINKS]))

    def may_cite(later: Case, earlier: Case) -> bool:
        return law.has_unique_keys(earlier) or _may_review(later, earlier)

    cited = tagged([CITED_AS + key for precedent in case.precedents for key in precedent.keys])
    citing = tagged([CITES + key for key in law.precedent_keys(case)])
    cites = tuple(other for other in cited if may_cite(case, other))
    cited_by = tuple(other for other in citing if may_cite(other, case))
    said = [(other.id, _treated(other, case, law)) for other in cites]
    said += [(other.id, _treated(case, other, law)) for other in cited_by]
    treatments = {other: treated for other, treated in said if treated}
    return Links(cites=cites, cited_by=cited_by, treatments=treatments)


def _treated(earlier: Case, later: Case, law: LegalSystem) -> Treated | None:
    """The gravest thing that one judgment says of another, and of those the last."""
    if later.id == earlier.id or _precedes(later, earlier):
        return None
    keys = set(law.precedent_keys(earlier))
    said = [p.treatment for p in later.precedents if p.treatment and keys.intersection(p.keys)]
    if earlier.court_level == "supreme" and later.court_level not in ("supreme", None):
        said = [treatment for treatment in said if treatment.kind != "overruled"]
    if not said:
        return None
    kind, span = max(said, key=lambda t: (t.kind == "overruled", t.kind in OVERRULING, t.span))
    return Treated(by=later, kind=kind, span=span)


def _ids_with(store: Store, tags: Sequence[str]) -> set[str]:
    return set(store.index.match([Condition(TAGS, "is", tags)]) if tags else ())


def _link(
    cases: Mapping[str, Case], law: LegalSystem
) -> tuple[dict[str, set[str]], dict[str, list[_Ruling]]]:
    """For each case, the ids of its dispute, and what later instances did to it."""
    numbered: dict[str, list[Case]] = {}
    for case in cases.values():
        for key in law.precedent_keys(case):
            numbered.setdefault(key, []).append(case)
    disputes = {case_id: {case_id} for case_id in cases}
    rulings: dict[str, list[_Ruling]] = {}
    reviewers: dict[str, list[Case]] = {}
    for later in cases.values():
        for review in later.reviews:
            earlier = [case for case in numbered.get(review.key, ()) if _may_review(later, case)]
            for case in earlier:
                rulings.setdefault(case.id, []).append(_Ruling(later, review.effect))
            # Two that rule on the same judgment are one dispute, even if the library lacks it. One
            # that is merely named may be a single ruling for twenty suits.
            others = reviewers.setdefault(review.key, []) if review.effect != REVIEWED else []
            peers = [case for case in others if set(case.parties) & set(later.parties)]
            others.append(later)
            joined = disputes[later.id].union(*(disputes[case.id] for case in earlier + peers))
            disputes |= dict.fromkeys(joined, joined)
    return disputes, rulings


def _is_undone(ruling: _Ruling, case: Case, rulings: Mapping[str, Sequence[_Ruling]]) -> bool:
    """The ordered retrial has affirmed the judgment, or a higher court has restored it."""
    affirming = [by for by, effect in rulings[case.id] if effect == "affirmed"]
    if ruling.effect == "retrial ordered":
        return any(by.procedure == "retrial" and not _precedes(by, ruling.by) for by in affirming)
    above = rulings.get(ruling.by.id, ())
    return any(effect == "reversed" and by in affirming for by, effect in above)


def _precedes(one: Case, other: Case) -> bool:
    return bool(one.date and other.date and one.date < other.date)


def _may_review(later: Case, earlier: Case) -> bool:
    """Before 2016 each court made up its own numbers, so two may have the same."""
    if later.id == earlier.id or _precedes(later, earlier):
        return False
    names = [*filter(None, [(earlier.court or "")[-_COURT_TAIL:]]), *earlier.parties]
    return not names or any(name in later.text for name in names)


def _keys(case: Case, law: LegalSystem) -> list[str]:
    return [*law.precedent_keys(case), *(review.key for review in case.reviews)]
