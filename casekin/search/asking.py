"""What a query's words ask for: exact terms, a point of law, or cases with like facts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from casekin.backend.interfaces import Condition
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Query
from casekin.index import expressions
from casekin.law import LegalSystem
from casekin.retriever.fusion import QueryForm


@dataclass(frozen=True, kw_only=True)
class Asked:
    text: str  # without any operators; empty where a case stands for the query
    issue: str | None  # the one that was given, or the text if that is a question
    is_issue_given: bool
    point: str | None  # on which each hit's holding is sought
    is_of_procedure: bool
    is_exact: bool  # it is an expression and nothing else, so each hit is what was asked for
    conditions: Sequence[Condition] = ()
    notes: Sequence[str] = ()

    def form(self, words: int, has_amounts: bool) -> QueryForm:
        is_question = self.issue is not None and self.issue == self.text
        return QueryForm(words, is_question, self.is_issue_given, has_amounts, bool(self.text))


def read_query(query: Query, law: LegalSystem) -> Asked:
    text, conditions, notes, is_exact = query.text, [], [], False
    if query.filters.where:
        where = expressions.parse(query.filters.where, law)
        notes.append(Message("note_read_as", reading=where.reading))
        if not (text or query.issue or query.like):
            text, is_exact = _words(where.wanted), True
    if query.text and (typed := expressions.typed_expression(query.text)):
        try:
            found = expressions.parse(typed[0], law)
        except InputError as error:
            notes.append(Message("note_not_read_as", cause=error))
        else:
            text, conditions = _words([typed[1], *found.wanted]), [found.condition]
            notes.append(Message("note_read_as", reading=found.reading))
            is_exact = not typed[1].strip()
    if text is None:
        text = "" if query.like else query.issue or ""
    is_question = query.issue is None and law.is_question(text)
    asked = Asked(
        text=text,
        issue=text if is_question else query.issue,
        is_issue_given=query.issue is not None,
        point=query.issue or law.point_asked(text),
        is_of_procedure=law.asks_procedure(f"{text} {query.issue or ''}"),
        is_exact=is_exact,
        conditions=conditions,
        notes=notes,
    )
    # One who asks for rulings, or for cases like one, wants them where they fall.
    return replace(asked, is_of_procedure=True) if query.like or query.filters.form else asked


def _words(terms: Sequence[str]) -> str:
    if not (words := " ".join(terms).strip()):
        raise InputError(Message("only_excluded"))
    return words
