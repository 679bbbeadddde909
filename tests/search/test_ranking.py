"""Under `--cluster`, these run on a server too."""

from dataclasses import replace

import pytest

from casekin.index import fields
from casekin.index.models import Models
from casekin.retriever.fusion import Fusion
from casekin.search.searcher import AnalysedQuery


@pytest.mark.parametrize("kind", ["sparse", "bm25"])
def test_a_new_signal_touches_no_backend(library, monkeypatch, kind):
    """The steps of docs/extending.md, for a signal that prefers the cases of one year."""
    of_case, of_query, weigh = Models.features, AnalysedQuery.features.fget, Fusion.of

    def with_year(models, cases, *rest):
        found = zip(cases, of_case(models, cases, *rest), strict=True)
        return [own | {"decided": {str(case.date.year): 1}} for case, own in found]

    def heavier(*arguments):
        fusion = weigh(*arguments)
        return replace(fusion, weights=fusion.weights | {"year": 100.0})

    monkeypatch.setitem(fields.SIGNAL_FIELDS, "year", ("decided", kind))
    monkeypatch.setitem(fields.SCHEMA, "decided", kind)
    monkeypatch.setattr(Models, "features", with_year)
    monkeypatch.setattr(
        AnalysedQuery, "features", property(lambda q: of_query(q) | {"decided": {"2021": 1}})
    )
    monkeypatch.setattr(Fusion, "of", heavier)
    library.train()
    wanted = {case.id for case in library.cases() if case.date.year == 2021}
    ranking = library.rank("盗窃", k=len(wanted) + 1)
    assert wanted and set(ranking.ids[:-1]) == wanted
    assert [score > 0 for score in ranking.signals["year"]] == [True] * len(wanted) + [False]
