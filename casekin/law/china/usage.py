"""The `Usage` of Chinese law: model-written tables, and weights derived from public data."""

import datetime
import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from casekin.law.china.editions import version_in_force
from casekin.law.tables import table_lines
from casekin.law.usage import Usage

WEIGHTS = "article_weights.json"  # written by scripts/article_weights.py

# The parts of a prior. Tuned by cross-validation on the choosing half of STARD.
_PER_RANK = 0.5  # of an act's rank in article_words.txt
_LISTED = 0.5  # for an article that the table lists
_PER_LOG_ACT_COUNT = 0.1
_PER_LOG_ARTICLE_COUNT = 0.1


@cache
def usage() -> Usage:
    return usage_with(json.loads(files(__package__).joinpath(WEIGHTS).read_bytes()))


def usage_with(weights: Mapping[str, Any]) -> Usage:
    """The tables, joined with what was counted in people's questions."""
    priors: dict[str, float] = {}
    asked: dict[str, str] = {}
    edition = ""
    for line in table_lines(__package__, "article_words.txt"):
        head, _, rest = line.partition(" ")
        if head.startswith("["):
            edition = _latest(head.strip("[]"))
            priors[edition.partition("@")[0]] = _PER_RANK * int(rest)
        else:
            priors[f"{edition}:{head}"], asked[f"{edition}:{head}"] = _LISTED, rest
    acts: Counter[str] = Counter()
    for name, (count, words) in weights.get("questions", {}).items():
        edition, _, number = name.rpartition(":")
        name = f"{_latest(edition)}:{number}"
        priors[name] = priors.get(name, 0) + _PER_LOG_ARTICLE_COUNT * math.log1p(count)
        asked[name] = f"{asked.get(name, '')} {words}".strip()
        acts[name.rpartition(":")[0].partition("@")[0]] += count
    for act, count in acts.items():
        priors[act] = priors.get(act, 0) + _PER_LOG_ACT_COUNT * math.log1p(count)
    chatter = " ".join(table_lines(__package__, "chatter.txt")).split()
    return Usage(
        priors=priors,
        asked=asked,
        statutory_words=_statutory_words(),
        doctrines={
            name: f"{_latest('刑法')}:{number}"
            for number, *names in map(str.split, table_lines(__package__, "doctrines.txt"))
            for name in names
        },
        necessity=_by_word(weights.get("necessity", {})) | dict.fromkeys(chatter, 0.0),
        legal_words=frozenset(weights.get("legal words", "").split()),
        idf=_by_word(weights.get("idf", {})),
    )


@cache
def _latest(edition: str) -> str:
    """The tables are of each act's latest edition, whatever the register calls it."""
    act = edition.partition("@")[0]
    version = version_in_force(act, datetime.date.max)
    return f"{act}@{version}" if version else act


def _statutory_words() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for line in table_lines(__package__, "statutory_words.txt"):
        everyday, statutory = map(str.split, line.split(": "))
        table |= dict.fromkeys(everyday, statutory)
    return table


def _by_word(groups: Mapping[str, str]) -> dict[str, float]:
    """The file lists the words under each value, which is smaller and loads faster."""
    table: dict[str, float] = {}
    for value, words in groups.items():
        table |= dict.fromkeys(words.split(), float(value))
    return table
