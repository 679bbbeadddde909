"""Read an expression of exact terms, such as `(自首 OR 立功) NOT 累犯 AND reasoning:未遂`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from casekin.backend.interfaces import TEXT, Condition, all_of, any_of
from casekin.backend.tokens import PARTS, SECTIONS, tokens
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.law import LegalSystem

if TYPE_CHECKING:
    from lark import Lark

MOST_CHARACTERS, MOST_TERMS, LARGEST_GAP, DEEPEST = 2000, 50, 1000, 8

# NOT binds tightest, then NEAR and SAME, then AND, which may be left out, and then OR.
_GRAMMAR = r"""
    ?any: all (_OR all)*
    ?all: one (_AND? one)*
    ?one: _NOT one -> without
        | FIELD one -> within
        | _OPEN any _CLOSE
        | term
        | term NEAR term -> near
        | term SAME term -> near
    term: WORD | PHRASE

    _OR.2: /OR(?![A-Za-z])/
    _AND.2: /AND(?![A-Za-z])/
    _NOT.2: /NOT(?![A-Za-z])|(?<![^\s(（])[-－](?=\S)/
    NEAR.2: /NEAR\/[0-9]+/
    SAME.2: /SAME(?![A-Za-z])/
    FIELD.2: /([a-z]+|当事人|事实|案情|理由|本院认为|主文|裁判结果|要旨)[:：]/
    _OPEN: /[(（]/
    _CLOSE: /[)）]/
    PHRASE: /["“][^"“”]*["”]/
    WORD: /((?!(?<![A-Za-z])(AND|OR|NOT|NEAR|SAME)(?![A-Za-z]))[^\s()（）"“”])+/
    %ignore /\s+/
"""
_IN_CHINESE = {
    "当事人": "parties",
    **dict.fromkeys(("事实", "案情"), "facts"),
    **dict.fromkeys(("理由", "本院认为"), "reasoning"),
    **dict.fromkeys(("主文", "裁判结果"), "verdict"),
    "要旨": "holding",
}
_OPERATOR = re.compile(r"(?<![A-Za-z])(?:AND|OR|NOT|SAME|NEAR/[0-9]+)(?![A-Za-z])")
_MARKED = re.compile(
    r'(?<!\S)(?:[-－](?![0-9\s-]))(?:["“][^"“”]+["”]|[^\s"“”]+)(?!\S)|(?<!\S)["“][^"“”]+["”](?!\S)'
)
_OF_PROSE = re.compile(r"[，。；？！\n]|[,.;?](?:\s|$)")
_LONGEST_TYPED = 120
_MAY_CROSS_PARTS = re.compile(r"[。；：，）\n].", re.DOTALL)


class Expression(NamedTuple):
    condition: Condition
    reading: str  # with every operator and bracket written out
    wanted: list[str]  # the terms that are not excluded


def typed_expression(query: str) -> tuple[str, str] | None:
    """Of a short query with operators: the expression, and the words that only rank.

    Beside `-累犯` or a phrase in quotes, other words need not be there. Prose is never syntax.
    """
    bare = re.sub('["“][^"“”]*["”]', "", query.strip())
    if len(query) > _LONGEST_TYPED or _OF_PROSE.search(bare):
        return None
    is_shouted = bare.isupper() and re.search("[A-Z]{2}", _OPERATOR.sub("", bare))
    if _OPERATOR.search(bare) and not is_shouted:
        return query, ""
    marked = _MARKED.findall(query)
    return (" ".join(marked), _MARKED.sub("", query)) if marked else None


def parse(expression: str, law: LegalSystem) -> Expression:
    from lark import UnexpectedInput  # slow to import, and most searches have no expression

    if len(expression) > MOST_CHARACTERS:
        raise InputError(Message("where_too_large", terms=MOST_TERMS, depth=DEEPEST))
    try:
        tree = _parser().parse(expression)
    except UnexpectedInput as error:
        is_at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(expression.rstrip()) if is_at_end else error.pos_in_stream or 0
        raise _error(expression, place, "where_ends" if is_at_end else "where_unexpected") from None
    if sum(1 for _ in tree.find_data("term")) > MOST_TERMS:
        raise InputError(Message("where_too_large", terms=MOST_TERMS, depth=DEEPEST))
    found = _Reader(expression, law).read(tree, PARTS, 0)
    return found._replace(
        reading=found.reading[1:-1] if tree.data in ("any", "all") else found.reading
    )


def phrase_condition(given: str, law: LegalSystem) -> Condition:
    """A substring of the whole text, even of part of an English word or of two sections."""
    return any_of([_substring(form) for form in _spellings(given, law)])


def _substring(words: str) -> Condition:
    scan = Condition(TEXT, "contains", [words])
    if re.search(r"[A-Za-z\s]", words):
        return scan
    if not _MAY_CROSS_PARTS.search(words):
        return Condition(TEXT, "has", [tokens(words)], parts=PARTS)
    longest = max(re.split("[。；：，）]", words), key=len)
    return all_of([_substring(longest), scan]) if longest else scan


def _spellings(given: str, law: LegalSystem) -> list[str]:
    """A traditional text is stored folded, and a traditional name in a simplified one is not."""
    # In a text of one line, normalising takes some spaces for the ends of paragraphs.
    lines = (law.normalise(line).replace("\n", "") for line in given.splitlines())
    normalised = "\n".join(filter(None, lines)) or given
    is_folded = len(normalised) == len(given) and given.isalpha()
    return [*dict.fromkeys([normalised, given] if is_folded else [normalised])]


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic")


def _error(expression: str, place: int, key: str, **values: object) -> InputError:
    marked = f"{expression[max(place - 20, 0) : place]}▶{expression[place : place + 20]}"
    return InputError(
        Message("where_error", place=place + 1, marked=marked, cause=Message(key, **values))
    )


class _Reader:
    def __init__(self, source: str, law: LegalSystem) -> None:
        self._source, self._law = source, law

    def read(self, tree: Any, parts: Sequence[str], depth: int) -> Expression:
        if depth > DEEPEST:
            raise InputError(Message("where_too_large", terms=MOST_TERMS, depth=DEEPEST))
        match tree.data, tree.children:
            case "term", [word]:
                forms = self._forms(word)
                if parts == PARTS and _MAY_CROSS_PARTS.search(forms[0]):
                    return Expression(any_of([*map(_substring, forms)]), f'"{forms[0]}"', forms[:1])
                found = [Condition(TEXT, "has", [tokens(form)], parts=parts) for form in forms]
                return Expression(any_of(found), f'"{forms[0]}"', forms[:1])
            case "near", [first, operator, second]:
                terms = [self._forms(term.children[0])[0] for term in (first, second)]
                gap = int(operator.partition("/")[2][:9]) if operator.type == "NEAR" else None
                if (gap or 0) > LARGEST_GAP:
                    raise _error(
                        self._source, operator.start_pos, "where_too_far", most=LARGEST_GAP
                    )
                near = Condition(TEXT, "near", [*map(tokens, terms)], parts=parts, gap=gap)
                return Expression(near, f'"{terms[0]}" {operator} "{terms[1]}"', terms)
            case "without", [inner]:
                own = self.read(inner, parts, depth + 1)
                flipped = own.condition._replace(negated=not own.condition.negated)
                return Expression(flipped, f"NOT {own.reading}", [])
            case "within", [field, inner]:
                if (section := _IN_CHINESE.get(field[:-1], field[:-1])) not in SECTIONS:
                    raise _error(self._source, field.start_pos, "one_of", values=SECTIONS)
                own = self.read(inner, (section,), depth + 1)
                return own._replace(reading=f"{section}:{own.reading}")
        each = [self.read(child, parts, depth + 1) for child in tree.children]
        join, word = (any_of, " OR ") if tree.data == "any" else (all_of, " AND ")
        reading = f"({word.join(own.reading for own in each)})"
        return Expression(join([own.condition for own in each]), reading, [*_wanted(each)])

    def _forms(self, word: Any) -> list[str]:
        given = word[1:-1].strip() if word.type == "PHRASE" else str(word)
        if not given or not tokens((forms := _spellings(given, self._law))[0]):
            raise _error(self._source, word.start_pos, "empty_phrase")
        return forms


def _wanted(each: Sequence[Expression]) -> Iterator[str]:
    return (term for own in each for term in own.wanted)
