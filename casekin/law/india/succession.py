"""Which codes are repealed. Their sections are not linked to those of the codes of 2023."""

import datetime

from casekin.core.records import Case, Provision
from casekin.law.india.acts import CRIMINAL_PROCEDURE, PENAL_CODE

_REPLACED = (PENAL_CODE, CRIMINAL_PROCEDURE, "Indian Evidence Act")


def repealed_on(act: str, version: str | None = None) -> datetime.date | None:
    if (act, version) == (CRIMINAL_PROCEDURE, "1898"):
        return datetime.date(1974, 4, 1)
    return datetime.date(2024, 7, 1) if act in _REPLACED else None


def successor_act(provision: Provision) -> None:
    return None


def known_successors() -> dict[Provision, list[Provision]]:
    return {}


def quotations(case: Case) -> list[tuple[Provision, str]]:
    return []
