"""Conditions as SQL. Users' text is only ever a parameter."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from casekin.backend.embedded.terms import IN_LIST, as_list
from casekin.backend.interfaces import FINGERPRINT, TEXT, Condition
from casekin.backend.packing import unpack
from casekin.backend.tokens import are_near, parts_of, tokens

_TESTS = {
    "is": f"value {IN_LIST}",
    "contains": "instr(value, ?)",
    "from": "value >= ?",
    "to": "value <= ?",
    "between": "value BETWEEN ? AND ?",
}
_IN_TEXT = "(SELECT is_in(text, ?) FROM texts WHERE texts.key = cases.key)"
_MATCHES = "key IN (SELECT rowid FROM tokens WHERE tokens MATCH ?)"
_IS_NEAR = "(SELECT is_near(text, record, ?) FROM texts WHERE texts.key = cases.key)"


def add_functions(connection: sqlite3.Connection) -> None:
    connection.create_function("is_in", 2, lambda text, words: words in unpack(text))
    connection.create_function("is_near", 3, _is_near)


def select(
    connection: sqlite3.Connection, columns: str, conditions: Sequence[Condition], ending: str
) -> list[Any]:
    parameters: list[object] = []
    test = _joined(conditions, "AND", parameters) or "1"
    try:
        rows = connection.execute(f"SELECT {columns} WHERE {test} {ending}", parameters)
        return [found for (found,) in rows]
    except sqlite3.OperationalError as error:
        if "user-defined function" in str(error):
            raise sqlite3.DatabaseError("a text is unreadable") from error
        raise


def _joined(conditions: Sequence[Condition], word: str, parameters: list[object]) -> str:
    """A text is read only if its case has passed the other tests."""
    ordered = sorted(conditions, key=lambda own: own.field == TEXT and own.test != "has")
    return f" {word} ".join(f"{'NOT ' * own.negated}({_test(own, parameters)})" for own in ordered)


def _test(condition: Condition, parameters: list[object]) -> str:
    field, test, values = condition[:3]
    if test in ("any", "all"):
        return _joined(condition.joined, "OR" if test == "any" else "AND", parameters)
    if test in ("has", "near"):
        parameters.append(_match(condition))
        if test == "has":
            return _MATCHES
        # The index knows no paragraphs, and lets two near terms overlap.
        parameters.append(json.dumps([condition.parts, *values, condition.gap]))
        return f"{_MATCHES} AND {_IS_NEAR}"
    if field == TEXT:
        parameters.append(values[0])
        return _IN_TEXT
    if field == FINGERPRINT:
        parameters.append(as_list(values))
        return f"fingerprint {IN_LIST}"
    parameters += [field, as_list(values)] if test == "is" else [field, *values]
    return f"key IN (SELECT key FROM fields WHERE field = ? AND {_TESTS[test]})"


def _match(condition: Condition) -> str:
    """Tokens hold no quotation mark, so none is read as FTS5's syntax."""
    phrases = " ".join(f'"{term}"' for term in condition.values)
    if condition.gap is not None:
        phrases = f"NEAR({phrases}, {condition.gap})"
    return f"{{{' '.join(condition.parts)}}} : ({phrases})"


def _is_near(text: bytes, record: bytes, asked: str) -> bool:
    parts, first, second, gap = json.loads(asked)
    texts = parts_of(unpack(text), json.loads(unpack(record))["sections"])
    return any(are_near(tokens(texts[part]), first, second, gap) for part in parts)
