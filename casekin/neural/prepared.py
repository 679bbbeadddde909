"""Let a model read many queries at once, although each is then searched alone."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Prepared(Generic[Result]):
    """Holds the results of the last batch, in memory alone."""

    def __init__(self, compute: Callable[[Sequence[str]], Iterable[Result]]) -> None:
        self._compute = compute
        self._known: dict[str, Result] = {}

    def prepare(self, texts: Sequence[str]) -> None:
        self._known = dict(zip(texts, self._compute(texts), strict=True)) if texts else {}

    def get(self, text: str) -> Result:
        known = self._known
        return known[text] if text in known else next(iter(self._compute([text])))
