"""A text as the models that compare two texts see it."""

import math
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from casekin.core.records import Case, Component, Extraction, Provision, Span, Word
from casekin.graph import nodes
from casekin.graph.inference import WHOLE_FACTS_WORDS
from casekin.law import LegalSystem, rules

LONGEST = 8000  # characters: several times what any of the models takes in


@dataclass(frozen=True, eq=False)
class Reading:
    """Each part is worked out when it is first needed."""

    text: str  # normalised
    law: LegalSystem
    provisions: Sequence[str] = ()  # that it cites, or that were inferred; the surest first
    extraction: Extraction | None = None  # where it is known already
    case: Case | None = None  # whose text it is

    @classmethod
    def of_text(cls, text: str, law: LegalSystem, provisions: Sequence[str] = ()) -> "Reading":
        return cls(law.normalise(text)[:LONGEST], law, provisions)

    @classmethod
    def of_case(cls, case: Case, extraction: Extraction, law: LegalSystem) -> "Reading":
        cited = nodes.of_kind(nodes.law_of(case, law), nodes.PROVISION)
        facts = law.narrative(case) or case.text
        return cls(facts[:LONGEST], law, [*map(nodes.name_of, cited)], extraction, case)

    @property
    def is_offence(self) -> bool:
        """Whether these are whole facts, and their surest provision defines a charge."""
        main = map(Provision.parse, self.provisions[:1])
        return len(self.counts) >= WHOLE_FACTS_WORDS and any(map(self.law.charges_under, main))

    def telling_words(self) -> list[Word]:
        """Without stop words, save those inside a legal term: 据为己有 (to appropriate) has two."""
        terms = self.law.find_entities(self.text, Span(0, len(self.text)))
        inside = {place for term in terms for place in range(*term.span)}
        words = self.law.split_words(self.text)
        return [word for word in words if not word.is_stop or word.span.start in inside]

    @cached_property
    def terms(self) -> list[str]:
        """Of all its words, in their order."""
        return [sys.intern(word.term) for word in self.law.split_words(self.text)]

    @cached_property
    def counts(self) -> Mapping[str, int]:
        return Counter(self.terms)

    @cached_property
    def components(self) -> Mapping[str, Component]:
        return self.law.components(self.text)

    @cached_property
    def particulars(self) -> list[str]:
        """The names of its elements, and of its finer facts."""
        found = self.extraction or rules.extract(self.text, [Span(0, len(self.text))], self.law)
        stated = (nodes.element_of(entity, self.law) for entity in found.entities)
        elements = (nodes.name_of(n) for n in stated if nodes.kind_of(n) in nodes.ELEMENTS)
        return list(dict.fromkeys([*elements, *self.law.particulars(self.text)]))


def dot(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    return math.fsum(a[name] * b[name] for name in a.keys() & b.keys())


def set_cosine(a: Collection[str], b: Collection[str]) -> float:
    return float(len(set(a).intersection(b)) / (len(a) * len(b) or 1) ** 0.5)
