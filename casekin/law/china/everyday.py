"""How people speak of charges and causes of action, and the names by which they ask for them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache

from casekin.law.china.causes import official_cause
from casekin.law.china.charges import official_charge
from casekin.law.china.editions import version_in_force
from casekin.law.descriptions import Subject, by_other_name, read_subjects
from casekin.law.tables import table_lines


@cache
def subjects() -> Mapping[str, Subject]:
    described = [
        *read_subjects(__package__, "charge_words.txt", lambda _: "criminal"),
        *read_subjects(__package__, "cause_words.txt", lambda _: "civil"),
        *read_subjects(__package__, "administrative_words.txt", lambda _: "administrative"),
    ]
    return {subject.name: _numbered_as_today(subject) for subject in described}


def everyday_words(subject: str) -> str:
    """A query says 盗窃 (theft), which is another word than 盗窃罪 (the crime of theft)."""
    described = subjects().get(current_name(subject))
    return f"{subject.removesuffix('罪')} {described.wordings[0]}" if described else ""


def current_name(subject: str) -> str:
    return _renamed().get(subject, subject)


def find_charge(name: str) -> str | None:
    """帮信 is short for a charge, but 离婚 (divorce) is a cause, whatever a charge is called."""
    charge = official_charge(name)
    if not charge and not official_cause(name):
        charge = _other_names(criminal=True).get(_key(name))
    return charge and current_name(charge)


def find_cause(name: str) -> str | None:
    cause = official_cause(name) or _other_names(criminal=False).get(_key(name))
    return cause and current_name(cause)


def _numbered_as_today(subject: Subject) -> Subject:
    today = (replace(p, version=version_in_force(p.act, date.max)) for p in subject.provisions)
    return replace(subject, provisions=tuple(today))


@cache
def _renamed() -> dict[str, str]:
    return dict(line.split(" > ") for line in table_lines(__package__, "renamed.txt"))


@cache
def _other_names(*, criminal: bool) -> dict[str, str]:
    own = (subject for subject in subjects().values() if (subject.kind == "criminal") == criminal)
    return by_other_name(own, _key)


def _key(name: str) -> str:
    return name.casefold().removesuffix("罪").removesuffix("纠纷")
