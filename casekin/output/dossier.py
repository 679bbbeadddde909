"""A judgment with its standing, and with the texts of its law."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from casekin.core.records import Case, Provision
from casekin.core.results import History, Successor
from casekin.library import Library


class Dossier(NamedTuple):
    case: Case
    history: History
    texts: Mapping[Provision, str]  # of the articles that it applies, where they are loaded
    successors: Mapping[Provision, Sequence[Successor]]


def gather(library: Library, case_id: str) -> Dossier:
    case = library.get(case_id)
    articles = {provision: library.article(provision, case.date) for provision in case.provisions}
    return Dossier(
        case,
        library.history(case),
        {provision: article.text for provision, article in articles.items() if article},
        {p: own for p in case.provisions if (own := library.successors(p))},
    )
