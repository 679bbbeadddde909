"""Reasons, notes and errors as data. The tables in `texts/` put each into words in both languages.

What only the terminal can meet, such as a mistake in a training option, is plain English.
"""

import tomllib
from collections.abc import Mapping
from functools import cache, partial
from importlib.resources import files
from typing import Any, Literal, Self

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, ...] = ("zh", "en")


class Message(str):
    """Its English sentence, which also keeps the key and the values that it was made from.

    A value may be a message, an error, a list of names, or a dict of its wording by language.
    """

    key: str
    values: Mapping[str, object]

    def __new__(cls, key: str, /, **values: object) -> Self:
        message = super().__new__(cls, _fill(key, values, "en"))
        message.key, message.values = key, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.key, **self.values), ()


def translate(value: object, language: Language) -> str:
    match value:
        case Message():
            return _fill(value.key, value.values, language)
        case Exception(args=[Message() as message]):
            return translate(message, language)
        case dict():
            return str(value[language])
        case list() | tuple():
            return _fill("comma", {}, language).join(translate(item, language) for item in value)
    return str(value)


@cache
def templates(package: str, language: Language) -> dict[str, str]:
    """From the tables in a package's `texts/`, whose entries are pairs: Chinese, then English."""
    tables = (files(package) / "texts").iterdir()
    pairs = tomllib.loads("\n".join(table.read_text("utf-8") for table in tables))
    return {key: pair[LANGUAGES.index(language)] for key, pair in pairs.items()}


def _fill(key: str, values: Mapping[str, object], language: Language) -> str:
    worded = {
        name: value if isinstance(value, int | float) else translate(value, language)
        for name, value in values.items()
    }
    return templates(__package__, language)[key].format_map(worded)
