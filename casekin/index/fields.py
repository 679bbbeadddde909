"""The tags under which a case is stored, and the filters that ask for them."""

from collections.abc import Callable, Iterator, Sequence

from casekin.backend.store import CITED_AS, CITES, REVIEWS, Conditions
from casekin.core.errors import InputError
from casekin.core.records import (
    FORMS,
    KINDS,
    OUTCOMES,
    PENALTIES,
    PROCEDURES,
    Case,
    Filters,
    Provision,
    listed,
)
from casekin.graph import nodes
from casekin.law import LegalSystem

_LONGEST_NAME = 200
_FIELDS = ("kind", "form", "procedure", "region", "outcome")
_VALUES = {
    "kind": KINDS,
    "form": FORMS,
    "procedure": PROCEDURES,
    "outcome": (*OUTCOMES, *PENALTIES, "suspended"),
}


def name_tag(name: str, law: LegalSystem) -> str | None:
    key = law.name_key(name) if len(name) <= _LONGEST_NAME else ""
    return f"name/{key}" if key else None


def tags_of(case: Case, law: LegalSystem) -> set[str]:
    names = filter(None, [case.title, case.case_number, case.database_number, *case.parties])
    causes = law.cause_ancestors(case.cause) if case.cause else []
    unversioned = [Provision(provision.act, provision.article) for provision in case.provisions]
    return {
        *filter(None, (name_tag(name, law) for name in names)),
        *nodes.subjects_of(case, law),
        *(nodes.node(nodes.CAUSE, law.current_name(cause)) for cause in causes),
        *(nodes.node(nodes.PROVISION, provision) for provision in [*case.provisions, *unversioned]),
        *(CITES + key for precedent in case.precedents for key in precedent.keys),
        *(REVIEWS + review.key for review in case.reviews),
        *(f"{name}/{value}" for name in _FIELDS if (value := getattr(case, name))),
        *(f"outcome/{penalty}" for penalty in _penalties(case)),
        *(CITED_AS + key for key in law.precedent_keys(case)),
    }


def conditions_of(filters: Filters, law: LegalSystem, is_used: Callable[[str], bool]) -> Conditions:
    if filters.since and filters.until and filters.since > filters.until:
        raise InputError(f"since ({filters.since}) is after until ({filters.until}); swap them")
    level = filters.court_level and law.find_court_level(filters.court_level)
    if filters.court_level and not level:
        raise InputError(
            f"{filters.court_level!r} is no court level; give basic, intermediate, high or supreme"
        )
    laws = [*listed(filters.charges), *listed(filters.provisions)]
    return Conditions(
        tags=[
            *(nodes.find_node(name, law) for name in laws),
            *(_cause_tag(name, law, is_used) for name in listed(filters.cause or ())),
            *_field_tags(filters, law),
        ],
        court=filters.court and law.normalise(filters.court),
        court_level=level,
        since=filters.since,
        until=filters.until,
        phrases=_phrases(filters.phrases, law),
        without_phrases=_phrases(filters.without_phrases, law),
    )


def _cause_tag(name: str, law: LegalSystem, is_used: Callable[[str], bool]) -> str:
    """A case keeps the cause that its table gives, even one that the courts' tree lacks."""
    try:
        return nodes.find_node(name, law)
    except InputError:
        if is_used(tag := nodes.node(nodes.CAUSE, law.normalise(name).replace("\n", ""))):
            return tag
        raise


def _penalties(case: Case) -> list[str]:
    """`suspended` is probation (缓刑). A death sentence with a reprieve (死缓) is none."""
    if not (sentence := case.sentence):
        return []
    return [sentence.kind, *["suspended"] * (sentence.is_suspended and sentence.kind != "death")]


def _field_tags(filters: Filters, law: LegalSystem) -> Iterator[str]:
    for name in _FIELDS:
        if given := getattr(filters, name):
            spelt = " ".join(given.lower().replace("_", " ").split())
            values = _VALUES.get(name, ())
            same = (value for value in values if value.replace("-", " ") == spelt.replace("-", " "))
            if not (value := next(same, None) or law.find_value(name, spelt)):
                known = f"give one of {', '.join(values)}" if values else law.REGION_ADVICE
                raise InputError(f"{given!r} is no {name} that casekin knows; {known}")
            yield f"{name}/{value}"


def _phrases(phrases: Sequence[str], law: LegalSystem) -> list[str]:
    if not all(map(str.strip, listed(phrases))):
        raise InputError("a phrase is empty; give its words, or leave the filter out")
    # In a text of one line, normalising takes some spaces for the ends of paragraphs.
    lines = (map(law.normalise, phrase.splitlines()) for phrase in listed(phrases))
    joined = ("\n".join(line.replace("\n", "") for line in own if line) for own in lines)
    return [own or phrase for own, phrase in zip(joined, listed(phrases), strict=True)]
