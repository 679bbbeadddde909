"""India has no official list of charges or causes of action: its courts name the section."""

from collections.abc import Mapping, Sequence

from casekin.core.records import Provision


def find_charge(name: str) -> str | None:
    return None


def find_cause(name: str) -> str | None:
    return None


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
