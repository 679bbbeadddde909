"""The fields of a case. Filters, facets, flags and both backends' mappings derive from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from casekin.backend.interfaces import CITED, TAGS, TEXT, WORDS, Condition, FieldType, Schema
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Filters
from casekin.core.records import (
    CIRCUMSTANCES,
    FORMS,
    KINDS,
    OUTCOMES,
    PENALTIES,
    PROCEDURES,
    RESULTS,
    ROLES,
    Case,
    Provision,
    custody,
)
from casekin.graph import nodes
from casekin.index import expressions
from casekin.index.ranges import amount_range, key_of, sentence_range
from casekin.law import LegalSystem

CITES, CITED_AS, REVIEWS = "cites/", "cited as/", "reviews/"  # these tags end in a case's key
OVERRULES = "overrules/"  # and so does this
POINTS, NODES, VECTOR, SENTENCING = "points", "nodes", "vector", "sentencing"
STAGE, PROCEDURAL = "stage", "procedural"
ORDERS = {"date": "date", "level": "level_order", "sentence": "sentence_order"}  # their fields
_AMOUNTS, _TERMS = "amounts", "terms"
# The field that each signal scores. `Models.features` and `Searcher.analyse` fill them.
SIGNAL_FIELDS: dict[str, tuple[str, FieldType]] = {
    "bm25": (WORDS, "bm25"),
    "dense": (VECTOR, "dense"),
    "graph": (NODES, "sparse"),
    "issue": (POINTS, "bm25"),
    "amounts": (SENTENCING, "sparse"),
    "name": (TAGS, "keyword"),
}

_LONGEST_NAME = 200
_APPEALS = {
    "appeal allowed": "reversed",
    "set aside": "reversed",
    "appeal partly allowed": "changed",
    "appeal dismissed": "affirmed",
}
_AUTHORITIES = ("guiding", "reference")
_COURT_LEVELS = ("basic", "intermediate", "high", "supreme")

Value = str | list[str] | None


@dataclass(frozen=True)
class Reader:
    """Turns what a user gives a filter into the value that is stored."""

    law: LegalSystem
    has_tag: Callable[[str], bool]

    def verbatim(self, given: str) -> str:
        return given

    def name(self, given: str) -> str:
        return self.law.normalise(given)

    def node(self, given: str) -> str:
        return nodes.find_node(given, self.law)

    def cause(self, given: str) -> str:
        """A case keeps the cause that its table gives, even one that the courts' tree lacks."""
        try:
            return self.node(given)
        except InputError:
            if self.has_tag(tag := nodes.node(nodes.CAUSE, self.name(given).replace("\n", ""))):
                return tag
            raise

    def phrase(self, given: str) -> Condition:
        if not given.strip():
            raise InputError(Message("empty_phrase"))
        return expressions.phrase_condition(given, self.law)

    def where(self, given: str) -> Condition:
        return expressions.parse(given, self.law).condition

    def amount(self, given: str) -> Condition:
        return Condition(_AMOUNTS, "between", amount_range(given).keys)

    def sentence(self, given: str) -> Condition:
        return Condition(_TERMS, "between", sentence_range(given).keys)

    def charge_tags(self, given: str) -> Condition:
        """A charge that was renamed is found under each of its names."""
        node = self.node(given)
        today = nodes.node(nodes.kind_of(node), self.law.current_name(nodes.name_of(node)))
        return Condition(TAGS, "is", [*dict.fromkeys([node, today])])

    def court_level(self, given: str) -> str:
        if level := self.law.find_court_level(given):
            return level
        advice = Message("one_of", values=_COURT_LEVELS)
        raise InputError(Message("unknown_value", given=given, field="court level", advice=advice))

    def outcome(self, given: str) -> str:
        given = _APPEALS.get(" ".join(given.lower().split()), given)
        return "outcome/" + self.choice("outcome", given, (*OUTCOMES, *PENALTIES, "suspended"))

    def charge(self, given: str) -> str:
        if charge := self.law.find_charge(self.name(given)):
            return self.law.current_name(charge)
        advice = Message("for_example", examples=self.law.LAW_EXAMPLES)
        raise InputError(Message("unknown_value", given=given, field="charge", advice=advice))

    def circumstance(self, given: str) -> str:
        return self.choice("circumstance", given, (*CIRCUMSTANCES, *ROLES))

    def choice(self, field: str, given: str, values: Sequence[str] = ()) -> str:
        spelt = " ".join(given.lower().replace("_", " ").split())
        same = (value for value in values if value.replace("-", " ") == spelt.replace("-", " "))
        if value := next(same, None) or self.law.find_value(field, spelt):
            return value
        advice = (
            Message("one_of", values=values)
            if values
            else Message(f"{self.law.JURISDICTION}_regions")
        )
        raise InputError(Message("unknown_value", given=given, field=field, advice=advice))


class Filter(NamedTuple):
    """An attribute of `Filters`. One that takes several values has a singular `flag`."""

    name: str
    help: str
    read: Callable[[Reader, str], str | Condition]
    test: Literal["is", "contains", "from", "to"] = "is"
    flag: str | None = None
    negated: bool = False


class Field(NamedTuple):
    name: str
    filters: Sequence[Filter] = ()
    type: FieldType = "keyword"
    value: Callable[[Case, LegalSystem], Value] | None = None  # by default, the case's attribute


def name_tag(name: str, law: LegalSystem) -> str | None:
    key = law.name_key(name) if len(name) <= _LONGEST_NAME else ""
    return f"name/{key}" if key else None


def _tags(case: Case, law: LegalSystem) -> list[str]:
    """All that a case is looked up by, and what a filter finds beyond a field's plain value."""
    numbers = [mention.value for mention in case.mentions if mention.field == "connected_number"]
    numbers += filter(None, [case.case_number, case.guiding_number, case.database_number])
    names = filter(None, [case.title, *numbers, *case.parties])
    causes = law.cause_ancestors(case.cause) if case.cause else []
    unversioned = [Provision(provision.act, provision.article) for provision in case.provisions]
    outcomes = [*filter(None, [case.outcome]), *case.results]
    for sentence in filter(None, (one.sentence for one in case.defendants)):
        # `suspended` is probation (缓刑), which a death sentence with a reprieve (死缓) is not.
        is_probation = sentence.is_suspended and sentence.kind != "death"
        outcomes += [sentence.kind, "suspended"] if is_probation else [sentence.kind]
    tags = {
        *filter(None, (name_tag(name, law) for name in names)),
        *nodes.subjects_of(case, law),
        *(nodes.node(nodes.CAUSE, law.current_name(cause)) for cause in causes),
        *(nodes.node(nodes.PROVISION, provision) for provision in [*case.provisions, *unversioned]),
        *(CITES + key for precedent in case.precedents for key in precedent.keys),
        *(OVERRULES + key for p in case.precedents if p.is_overruled for key in p.keys),
        *(REVIEWS + review.key for review in case.reviews),
        *(f"outcome/{outcome}" for outcome in outcomes),
        *(CITED_AS + key for key in law.precedent_keys(case)),
    }
    return sorted(tags)


def _heaviest(case: Case, law: LegalSystem) -> str | None:
    return key_of("months", custody(case.sentence) or 0) if case.sentence else None


def _level(case: Case, law: LegalSystem) -> str | None:
    """And within a level, the date."""
    return (
        f"{_COURT_LEVELS.index(case.court_level)}/{case.date or ''}" if case.court_level else None
    )


def _choice(name: str, help: str, values: Sequence[str] = ()) -> Field:
    only = Filter(name, help, lambda reader, given: reader.choice(name, given, values))
    return Field(name, [only], type="facet")


FIELDS = (
    _choice("kind", "criminal, civil or administrative.", KINDS),
    _choice("form", "judgment (判决) or ruling (裁定).", FORMS),
    Field("outcome", type="facet"),
    _choice(
        "result", "What became of a defendant or the claim, at any instance.", RESULTS
    )._replace(value=lambda case, _: [*case.results]),
    _choice("authority", "guiding (指导性案例) or reference (入库案例).", _AUTHORITIES),
    Field(
        "court", [Filter("court", "Any part of the court's name.", Reader.name, "contains")], "name"
    ),
    Field(
        "court_level",
        [Filter("court_level", "basic, intermediate, high or supreme.", Reader.court_level)],
        type="facet",
    ),
    _choice("region", "A province."),
    Field(
        "date",
        [
            Filter("since", "Decided on or after.", Reader.verbatim, "from"),
            Filter("until", "Decided on or before.", Reader.verbatim, "to"),
        ],
        "date",
        value=lambda case, _: case.date.isoformat() if case.date else None,
    ),
    Field(
        "year", type="facet", value=lambda case, _: f"{case.date.year:04}" if case.date else None
    ),
    _choice("procedure", "first-instance, second-instance or retrial.", PROCEDURES),
    Field("cause", type="facet"),
    Field("charges", type="facet", value=lambda case, _: [*case.charges]),
    Field(
        "indicted",
        [Filter("indicted", "Was brought for this charge.", Reader.charge, flag="indicted")],
        value=lambda case, law: [*map(law.current_name, case.indicted)],
    ),
    Field(
        "not_convicted_of",
        [
            Filter(
                "not_convicted_of",
                "Someone was charged with this, and not convicted of it.",
                Reader.charge,
                flag="not_convicted_of",
            )
        ],
        value=lambda case, law: [
            law.current_name(charge) for one in case.defendants for charge in one.not_convicted_of
        ],
    ),
    Field(
        "circumstances",
        [
            Filter(
                "circumstances",
                "Found of a defendant, such as 自首, 累犯 or accessory.",
                Reader.circumstance,
                flag="circumstance",
            )
        ],
        type="facet",
        value=lambda case, _: sorted({name for one in case.defendants for name in one.findings}),
    ),
    Field(
        _AMOUNTS,
        [
            Filter(
                "amounts",
                "A range: 3万-30万元, 10-20克, 200mg- or deaths:2-.",
                Reader.amount,
                flag="amount",
            )
        ],
        value=lambda case, _: [key_of(k, v) for one in case.defendants for k, v, _ in one.amounts],
    ),
    Field(
        _TERMS,
        [Filter("sentence", "A range of custody: 6-12m, 1y-3y or 10y-.", Reader.sentence)],
        value=lambda case, _: [
            key_of("months", m) for one in case.defendants if (m := custody(one.sentence))
        ],
    ),
    Field(ORDERS["sentence"], value=_heaviest),
    Field(ORDERS["level"], value=_level),
    Field(STAGE, value=lambda case, law: PROCEDURAL if law.is_procedural(case) else None),
    Field(
        TAGS,
        [
            Filter(
                "outcome",
                "Such as upheld, dismissed, reversed, acquitted or suspended.",
                Reader.outcome,
            ),
            Filter("charges", "Has this charge.", Reader.charge_tags, flag="charge"),
            Filter("cause", "Has this cause of action, or one under it.", Reader.cause),
            Filter("provisions", "Applies this provision.", Reader.node, flag="provision"),
        ],
        value=_tags,
    ),
    Field(
        TEXT,
        [
            Filter(
                "where", "Exact terms: (自首 OR 立功) NOT 累犯 AND reasoning:未遂", Reader.where
            ),
            Filter("phrases", "Contains this phrase.", Reader.phrase, "contains", "phrase"),
            Filter(
                "without_phrases",
                "Does not contain this phrase.",
                Reader.phrase,
                "contains",
                "without_phrase",
                negated=True,
            ),
        ],
        "text",
    ),
    Field(
        CITED, value=lambda case, _: sorted({CITED_AS + k for p in case.precedents for k in p.keys})
    ),
    Field("title", type="shown"),
    Field("case_number", type="shown"),
    Field("provisions", type="shown", value=lambda case, _: [*map(str, case.provisions)]),
)
SCHEMA: Schema = {field.name: field.type for field in FIELDS} | dict(SIGNAL_FIELDS.values())
FACETS = tuple(field.name for field in FIELDS if field.type == "facet")
FILTERS = tuple((field, own) for field in FIELDS for own in field.filters)


def values_of(case: Case, law: LegalSystem) -> dict[str, Value]:
    return {f.name: f.value(case, law) if f.value else getattr(case, f.name) for f in FIELDS}


def conditions_of(filters: Filters, reader: Reader) -> Iterator[Condition]:
    if filters.since and filters.until and filters.since > filters.until:
        raise InputError(Message("dates_swapped", since=filters.since, until=filters.until))
    for field, own in FILTERS:
        if given := getattr(filters, own.name):
            for each in given if own.flag else [str(given)]:
                value = own.read(reader, each)
                if isinstance(value, Condition):
                    yield value._replace(negated=value.negated != own.negated)
                elif value:
                    yield Condition(field.name, own.test, [value], own.negated)
