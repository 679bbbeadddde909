"""A judgment with its standing, and with the texts of its law."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from casekin.core.records import Case, Provision
from casekin.core.results import History, Links, Successor
from casekin.library import Library


class Dossier(NamedTuple):
    case: Case
    history: History
    links: Links
    texts: Mapping[Provision, str]  # of the articles that it applies, where they are loaded
    successors: Mapping[Provision, Sequence[Successor]]


def gather(library: Library, case_id: str) -> Dossier:
    def work(pinned: Library) -> Dossier:
        case = pinned.get(case_id)
        articles = {own: pinned.article(own, case.date) for own in case.provisions}
        return Dossier(
            case,
            pinned.history(case),
            pinned.links(case),
            {provision: article.text for provision, article in articles.items() if article},
            {p: own for p in case.provisions if (own := pinned.successors(p))},
        )

    return library.read(work)
