"""India has no official list of charges or causes of action: its courts name the section."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

from casekin.core.records import Provision
from casekin.law.descriptions import Subject, by_other_name, read_subjects
from casekin.law.india import acts, citations

_CRIMINAL_ACTS = re.compile(
    "Penal|Criminal|Narcotic|Offences|Prevention of|Dowry|Arms|Negotiable|Information Technology"
)
_ACTS_OF_ANY_KIND = re.compile("Constitution|Evidence|Limitation|Contempt|Domestic Violence")


@cache
def subjects() -> Mapping[str, Subject]:
    """Each is named as today's judgments cite it, with its act's year where that counts."""
    named = (replace(one, name=_as_cited_today(one.name)) for one in _table())
    return {one.name: one for one in named}


def find_provision(name: str) -> Provision | None:
    """By its number, or by what it is called: `dowry death` is section 304B of the Penal Code."""
    if cited := citations.find_provision(name):
        return cited
    called = _other_names().get(_key(name))
    return Provision.parse(called) if called else None


def find_charge(name: str) -> str | None:
    return None


def find_cause(name: str) -> str | None:
    return None


def current_name(subject: str) -> str:
    return subject


def defining_provision(charge: str) -> Provision | None:
    return None


def charges_under(provision: Provision) -> Sequence[str]:
    return ()


def cause_ancestors(cause: str) -> Sequence[str]:
    return ()


def everyday_words(subject: str) -> str:
    return ""


def cause_tree() -> Mapping[str, str]:
    return {}


@cache
def _table() -> list[Subject]:
    return list(read_subjects(__package__, "section_words.txt", _kind_of))


def _as_cited_today(name: str) -> str:
    section = Provision.parse(name)
    version = section.version or acts.version_in_force(section.act, date.max)
    return str(replace(section, version=version))


def _kind_of(section: str) -> str | None:
    if _ACTS_OF_ANY_KIND.search(section):
        return None
    return "criminal" if _CRIMINAL_ACTS.search(section) else "civil"


@cache
def _other_names() -> dict[str, str]:
    return by_other_name(_table(), _key)


def _key(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.casefold()))
