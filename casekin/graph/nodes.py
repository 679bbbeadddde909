"""The graph's nodes are strings, `kind/name`, so that any backend can index them like words."""

from collections.abc import Iterable

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Case, Entity, Precedent, Provision, Span
from casekin.law import LegalSystem
from casekin.law.dated import DatedLaw

CASE = "case"
PRECEDENT = "precedent"  # a judgment that is cited, and is not in the library
PROVISION, CHARGE, CAUSE = "provision", "charge", "cause"
ACT = "act"
DIVISIONS = ("part", "chapter", "topic")
BEHAVIOUR = "behaviour"
ELEMENTS = ("role", BEHAVIOUR, "object", "result", "circumstance")


def node(kind: str, name: object) -> str:
    return f"{kind}/{name}"


def kind_of(node: str) -> str:
    return node.partition("/")[0]


def name_of(node: str) -> str:
    return node.partition("/")[2]


def shown(node: str, law: DatedLaw) -> str:
    """Its name, and its status unless it is in force."""
    kind, name = kind_of(node), name_of(node)
    if kind == PROVISION:
        return law.marked(provision_of(node))
    return law.marked_act(name) if kind == ACT else name


def of_kind(nodes: Iterable[str], kind: str) -> list[str]:
    prefix = f"{kind}/"
    return [node for node in nodes if node.startswith(prefix)]


def provision_of(node: str) -> Provision:
    return Provision.parse(name_of(node))


def subjects_of(case: Case, law: LegalSystem) -> list[str]:
    """What a case is about: its charges, or its cause of action, under today's names."""
    causes = [node(CAUSE, law.current_name(case.cause))] if case.cause else []
    charges = dict.fromkeys(map(law.current_name, case.charges))
    return [node(CHARGE, charge) for charge in charges] + causes


def provisions_of(case: Case, law: LegalSystem) -> list[str]:
    return [node(PROVISION, provision) for provision in law.deciding_provisions(case)]


def precedents_of(case: Case) -> dict[str, list[Precedent]]:
    """The judgments that a case cites, each with the places where it does."""
    cited: dict[str, list[Precedent]] = {}
    for precedent in case.precedents:
        cited.setdefault(node(PRECEDENT, precedent.keys[0]), []).append(precedent)
    return cited


def element_of(entity: Entity, law: LegalSystem) -> str:
    named = node(entity.kind, entity.name)
    return standard(named, law) if entity.origin == "llm" else named


def standard(element: str, law: LegalSystem) -> str:
    """An LLM gives the text's own words. Where the rules know half of them, their name holds."""
    kind, name = kind_of(element), name_of(element)
    if kind not in ELEMENTS or law.hypernym(kind, name):
        return element
    for known in law.find_entities(name, Span(0, len(name))):
        if 2 * len(known.span.of(name)) >= len(name) and not law.is_denied(name, known.span):
            return node(known.kind, known.name)
    return node(kind, " ".join(name.casefold().split()))


def definition_of(subject: str, law: LegalSystem) -> str | None:
    provision = law.defining_provision(name_of(subject)) if kind_of(subject) == CHARGE else None
    return node(PROVISION, provision) if provision else None


def law_of(case: Case, law: LegalSystem) -> dict[str, float]:
    """A case's own edges. An appeal that cites no offence gets those of its charges."""
    subjects = subjects_of(case, law)
    defined = dict.fromkeys(filter(None, (definition_of(subject, law) for subject in subjects)))
    provisions = provisions_of(case, law) or list(defined)
    return {node: len(group) ** -0.5 for group in (provisions, subjects) for node in group}


def find_node(name: str, law: LegalSystem) -> str:
    """The node of a provision, charge or cause as a user names it."""
    name = name.strip()
    finders = {PROVISION: law.find_provision, CHARGE: law.find_charge, CAUSE: law.find_cause}
    for kind, find in finders.items():
        if found := find(name):
            return node(kind, found)
    raise InputError(Message("unknown_law", name=name, examples=law.LAW_EXAMPLES))
