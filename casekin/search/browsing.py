"""List, count and sum up the cases that meet some filters."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import get_args

from casekin.backend.interfaces import UNKNOWN
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Filters, Grouping, Order, Query
from casekin.core.records import Case
from casekin.core.results import Listing
from casekin.core.statistics import FEW, Statistics
from casekin.index import expressions
from casekin.index.fields import FACETS, ORDERS, Reader
from casekin.search import hits, statistics
from casekin.search.searcher import Searcher

MOST_COUNTED = 20_000
NEAREST = 50  # cases, of which the similar ones are counted for a query


def cases(searcher: Searcher, filters: Filters, sort: Order) -> Iterator[Case]:
    return searcher.store.cases.read(_ids(searcher, filters, sort))


def listing(searcher: Searcher, filters: Filters, sort: Order, offset: int, limit: int) -> Listing:
    if min(offset, limit) < 0:
        raise InputError(f"offset and limit must be 0 or more, not {offset} and {limit}")
    total = searcher.store.index.count(searcher.conditions(filters))
    ids = islice(_ids(searcher, filters, sort), min(offset, total), min(offset + limit, total))
    return Listing(total=total, cases=tuple(searcher.store.cases.read(ids)))


def _ids(searcher: Searcher, filters: Filters, sort: Order) -> Iterator[str]:
    if sort != "id" and sort not in ORDERS:
        raise InputError(f"sort must be one of id, {', '.join(ORDERS)}, not {sort!r}")
    return searcher.store.index.ordered(searcher.conditions(filters), ORDERS.get(sort))


def facets(searcher: Searcher, filters: Filters) -> dict[str, dict[str, int]]:
    """Most first, and then those with no value, unless no case has one."""
    found = searcher.store.index.aggregate(FACETS, searcher.conditions(filters))
    ordered = {}
    for name, counts in found.items():
        unknown = counts.pop(UNKNOWN, 0)
        ordered[name] = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
        if unknown and counts:
            ordered[name][UNKNOWN] = unknown
    return ordered


def sum_up(searcher: Searcher, query: Query, by: Grouping | None) -> Statistics:
    store, law, filters = searcher.store, searcher.law, query.filters
    if by not in (None, *get_args(Grouping)):
        raise InputError(f"by must be one of {', '.join(get_args(Grouping))}, not {by!r}")
    notes, reader = [Message("note_no_forecast")], Reader(law, store.has_tag)
    if query.text or query.like or query.issue:
        # A reranker prefers the sentence that it expects, which would narrow the figures.
        query = replace(query, k=query.k or NEAREST, rerank=False)
        result = hits.answer(searcher, query, searcher.analyse(query, with_articles=True))
        similar = [hit for hit in result.hits if hit.match == "strong"]
        notes.append(Message("note_counted_similar", count=len(similar), nearest=len(result.hits)))
        # A case is like the query by one of its charges, and its other defendants are not.
        if not filters.charges and (charge := _main_charge(result.charges)):
            filters = replace(filters, charges=[charge])
            notes.append(Message("note_counted_charge", charge=charge))
        if filters.charges and query.text and not filters.amounts:
            stated, charge = (
                law.stated_amounts(law.normalise(query.text)),
                reader.charge(filters.charges[0]),
            )
            kept = [hit for hit in similar if statistics.is_in_band(hit.case, stated, charge, law)]
            if len(kept) < len(similar):
                notes.append(Message("note_other_band", count=len(similar) - len(kept)))
            similar = kept
        found = [hit.case for hit in similar]
        others = [own.case for hit in similar for own in hit.history.instances]
        if not any(vars(query.filters).values()):
            found = [*{case.id: case for case in [*found, *others]}.values()]
    else:
        conditions = searcher.conditions(filters)
        if store.index.count(conditions) > MOST_COUNTED:
            raise InputError(Message("too_many_cases", most=MOST_COUNTED))
        found = [*store.cases.read(store.index.ordered(conditions, None))]
    if filters.where:
        notes.append(Message("note_read_as", reading=expressions.parse(filters.where, law).reading))
    standing = statistics.standing(found, store, law)
    counted = statistics.count(standing, len(found), filters, by, reader)
    if left := counted.uncounted:
        notes.append(Message("note_uncounted", count=left))
    if len(standing) < FEW:
        notes.insert(0, Message("note_few_cases", count=len(standing)))
    return replace(counted, notes=tuple(notes))


def _main_charge(chances: Mapping[str, float]) -> str | None:
    return next((charge for charge, chance in chances.items() if chance > 0.5), None)
