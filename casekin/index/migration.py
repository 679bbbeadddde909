"""Bring the cases of an earlier format up to date, from their stored texts."""

from dataclasses import replace

from casekin.backend.store import Store
from casekin.index.fields import tags_of
from casekin.law import LegalSystem


def parse_again(store: Store, law: LegalSystem) -> None:
    """The normalised text stays as it is, and so do the ids, the sources and what an LLM found."""
    for stored in store.stored():
        case = law.parse_judgment(stored.case.id, stored.case.text, stored.document.stated)
        case = replace(case, sources=stored.case.sources)
        store.put(stored._replace(case=case, tags=tags_of(case, law)))
