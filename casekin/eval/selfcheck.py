"""The two tasks on which defaults are chosen. Neither needs a relevance label."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress, Provision
from casekin.eval.experiment import DEFAULT, SYSTEMS, Row, summarise
from casekin.ingest.reading import read_plain
from casekin.ingest.tables import parse_lines
from casekin.inspection import prepared
from casekin.library import Library
from casekin.numerics.metrics import Scores

# Settings are chosen on one half, and figures reported on the other.
Half = Literal["choose", "report"]

COMPARED = (DEFAULT, "bm25")
_OFFENCES = range(102, 452)  # the articles of 刑法 that define crimes
_KNOWN_ITEMS = 500
_EXCERPT = 150


def same_offence(
    library: Library,
    facts_file: Path,
    half: Half,
    progress: Progress,
    systems: Sequence[str] = COMPARED,
) -> list[Row]:
    """The share of ten hits that cite one of the offence articles of unseen CAIL2018 facts."""

    @cache
    def offences(case_id: str) -> set[int]:
        return set(filter(None, map(offence_of, library.get(case_id).provisions)))

    queries = read_cail(facts_file, half)
    scores: dict[str, dict[str, Scores]] = {}
    for system in systems:
        shares = []
        for facts, articles in prepared(library, queries, lambda query: query[0]):
            ids = library.rank(facts, k=10, signals=SYSTEMS[system]).ids
            shares.append(sum(not articles.isdisjoint(offences(hit)) for hit in ids) / 10)
            progress(f"Same offence, {system}", len(shares), len(queries))
        scores[system] = {"same-offence@10": np.array(shares)}
    rows = [summarise(system, f"same-offence, {half} half", scores) for system in systems]
    labels = [articles for _, articles in queries]
    return [with_label_mean(row, "same-offence@10", labels, "per-article mean") for row in rows]


def known_item(
    library: Library, half: Half, progress: Progress, among: Sequence[str] = (), name: str = ""
) -> list[Row]:
    """How often 150 characters from the facts of a case put that case in the top three."""
    seeded = random.Random(half)
    ids = among or library.ids()
    excerpts = []
    for case in map(library.get, seeded.sample(ids, min(_KNOWN_ITEMS, len(ids)))):
        facts = case.section("facts") or case.text
        start = seeded.randint(0, max(0, len(facts) - _EXCERPT))
        if any(map(str.isalnum, excerpt := facts[start : start + _EXCERPT])):
            excerpts.append((case, excerpt))
    if not excerpts:
        raise InputError("the library holds no cases; add some with `casekin ingest`")
    scores: dict[str, dict[str, Scores]] = {}
    for system in COMPARED:
        found = []
        for case, excerpt in excerpts:
            top = library.rank(excerpt, k=3, signals=SYSTEMS[system]).ids
            # Identical texts fold into one hit, under either id.
            found.append(float(any(library.get(hit).text == case.text for hit in top)))
            progress(f"Known item, {system}", len(found), len(excerpts))
        scores[system] = {"known-item@3": np.array(found)}
    return [summarise(system, name or f"known-item, {half} half", scores) for system in COMPARED]


def offence_of(provision: Provision) -> int | None:
    """By its number alone, since CAIL2018 drops 之一."""
    number = int(provision.article.partition("-")[0]) if provision.act == "刑法" else None
    return number if number in _OFFENCES else None


def read_cail(path: Path, half: Half) -> list[tuple[str, set[int]]]:
    queries = []
    for number, record in parse_lines(read_plain(path).split("\n")):
        match record:
            case {"fact": str(facts), "meta": {"relevant_articles": list(articles)}}:
                parity = hashlib.sha256(facts.encode()).digest()[0] % 2
                offences = {int(a) for a in articles if str(a).isdecimal() and int(a) in _OFFENCES}
                if offences and (half == "report") == bool(parity):
                    queries.append((facts, offences))
            case _:
                raise InputError(
                    f"{path}, line {number}: expected CAIL2018's fact and meta.relevant_articles"
                )
    if not queries:
        raise InputError(f"{path} has no facts with an offence article in its {half} half")
    return queries


def with_label_mean(row: Row, measure: str, labels: Sequence[Collection[object]], name: str) -> Row:
    """A few offences or causes fill a sample, so also give each the same weight."""
    shares: defaultdict[object, list[float]] = defaultdict(list)
    for share, own in zip(row.scores[measure], labels, strict=True):
        for label in own:
            shares[label].append(share)
    mean = float(np.mean([np.mean(values) for values in shares.values()]))
    return replace(row, metrics={**row.metrics, name: mean})


def half_of(text: str) -> Half:
    return "report" if hashlib.sha256(text.encode()).digest()[0] % 2 else "choose"
