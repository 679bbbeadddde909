"""A judgment with its standing, and with the texts of its law."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from casekin.core.records import Case
from casekin.core.results import History, InferredProvision, Links
from casekin.library import Library


class Dossier(NamedTuple):
    case: Case
    history: History
    links: Links
    applied: Sequence[InferredProvision]


def gather(library: Library, case_id: str, as_of: datetime.date | None = None) -> Dossier:
    def work(pinned: Library) -> Dossier:
        case = pinned.get(case_id)
        applied = pinned.applied(case, as_of=as_of)
        return Dossier(case, pinned.history(case), pinned.links(case), applied)

    return library.read(work)
