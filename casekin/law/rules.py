"""Extract entities and relations by rule (G-DPR, algorithm 1, step 1, without its LLM)."""

from collections.abc import Iterator, Sequence

from casekin.core.records import Entity, Extraction, Relation, RelationKind, Span
from casekin.law import LegalSystem

# How a behaviour relates to what follows it in its sentence.
_AFTER_BEHAVIOUR: dict[str, RelationKind] = {"object": "acts on", "result": "causes"}


def extract(text: str, passages: Sequence[Span], law: LegalSystem) -> Extraction:
    """Each entity that the passages affirm, at its first place, and each relation once."""
    affirmed, rejected = [], set()
    for passage in passages:
        for entity in law.find_entities(text, passage):
            if not law.is_denied(text, entity.span):
                affirmed.append(entity)
                rejected.discard(entity.name)
            elif entity.kind == "circumstance":
                rejected.add(entity.name)  # it is pleaded first and ruled on last
    kept = [entity for entity in affirmed if entity.name not in rejected]
    first = {entity.name: entity for entity in reversed(kept)}
    relations = (
        Relation(first[head.name], kind, first[tail.name])
        for head, kind, tail in _relations(text, kept, law)
    )
    entities = sorted(first.values(), key=lambda entity: entity.span)
    return Extraction(tuple(entities), tuple(dict.fromkeys(relations)))


def _relations(text: str, entities: Sequence[Entity], law: LegalSystem) -> Iterator[Relation]:
    """A sentence's first role performs its behaviours; the rest belongs to the latest of those."""
    actor = behaviour = None
    read_to = 0
    for entity in entities:
        if law.SENTENCE_END.search(text, read_to, entity.span.start):
            actor = behaviour = None
        read_to = entity.span.end
        if entity.kind == "role":
            actor = actor or entity
        elif entity.kind == "behaviour":
            behaviour = entity
            if actor:
                yield Relation(actor, "performs", entity)
        elif behaviour and entity.kind in _AFTER_BEHAVIOUR:
            yield Relation(behaviour, _AFTER_BEHAVIOUR[entity.kind], entity)
        elif behaviour:
            yield Relation(entity, "accompanies", behaviour)
