"""Tell which legal system a new library's files belong to."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import TypeVar

from casekin.core.records import Document, Outcome
from casekin.law import jurisdiction_of

Incoming = TypeVar("Incoming", bound=tuple[str, Document | Outcome])

_VOTERS = 15  # one stray file must not decide
_MOST_READ = 200
_OPENING = 10_000  # characters, beyond which no system looks


class Poll:
    """The system is that of most of the first texts that plainly belong to one."""

    def __init__(self) -> None:
        self._votes = Counter[str]()

    def sample(self, incoming: Iterator[Incoming]) -> Iterator[Incoming]:
        """Count the first texts now. Returns them all again, so that no file is read twice."""
        read, unread = [], islice(incoming, _MOST_READ)
        while self._votes.total() < _VOTERS and (pair := next(unread, None)):
            read.append(pair)
            if isinstance(pair[1], Document) and (own := jurisdiction_of(pair[1].text[:_OPENING])):
                self._votes[own] += 1
        return chain(read, incoming)

    def winner(self) -> str | None:
        return self._votes.most_common(1)[0][0] if self._votes else None
