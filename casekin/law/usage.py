"""How people use a legal system's words and articles when they ask about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Usage:
    """A system that ships no such tables has an empty one."""

    # Log-odds that are added for being asked about often: by an act's name, and by a provision's.
    priors: Mapping[str, float] = field(default_factory=dict)
    # The words in which people ask about a provision, with spaces between them.
    asked: Mapping[str, str] = field(default_factory=dict)
    # The terms that statutes have for an everyday word or phrase.
    statutory_words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The provision that states each doctrine of criminal law, such as self-defence.
    doctrines: Mapping[str, str] = field(default_factory=dict)
    # How often a question's word is also its article's, where 1 is usual. Chatter has 0.
    necessity: Mapping[str, float] = field(default_factory=dict)
    # The words of the acts that people ask about most, and of their questions.
    legal_words: Collection[str] = frozenset()
    # Of the commoner words in all national law, so that it does not depend on what is loaded.
    idf: Mapping[str, float] = field(default_factory=dict)
