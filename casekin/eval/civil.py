"""The label-free tasks for civil and administrative cases, which are held out of training."""

import hashlib
import re
from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from casekin.core.records import Case, Progress
from casekin.eval.experiment import SYSTEMS, Row, scratch_copy, summarise
from casekin.eval.selfcheck import COMPARED, Half, known_item, with_label_mean
from casekin.law import LegalSystem, legal_system
from casekin.library import Library
from casekin.numerics.vocabulary import Vocabulary

LEAST_CASES = 10

_FIFTHS = {"choose": 0, "report": 1}
_MOST_CASES = 2000
_KEYWORDS = 4


def fifth_of(library: Library, half: Half) -> list[Case]:
    """In the order of a hash, so that its first cases are a fair sample."""
    digests = {case_id: hashlib.sha256(case_id.encode()).digest() for case_id in library.ids()}
    ids = sorted(
        (i for i in digests if digests[i][-1] % 5 == _FIFTHS[half]), key=digests.__getitem__
    )
    return [*map(library.get, ids[: 5 * _MOST_CASES])]


def civil_cases(library: Library, half: Half) -> list[Case]:
    return [case for case in fifth_of(library, half) if case.cause][:_MOST_CASES]


def civil_tasks(
    library: Library, held: Sequence[Case], half: Half, progress: Progress
) -> list[Row]:
    with scratch_copy(library) as copy:
        copy.train(hold_out=[case.id for case in held], progress=progress)
        return measure(copy, held, half, progress)


def measure(library: Library, held: Sequence[Case], half: Half, progress: Progress) -> list[Row]:
    law = legal_system(library.jurisdiction)
    told = [(case, text) for case in held if law.count_words(text := masked_facts(case, law))]
    words = Vocabulary.of([law.count_words(text) for _, text in told])
    short = [(case, own) for case, text in told if (own := keywords(text, words, law, _KEYWORDS))]
    return [
        *_same_cause(library, told, f"same-cause, {half} fifth", law, progress),
        *_same_cause(library, short, f"same-cause by keywords, {half} fifth", law, progress),
        *known_item(
            library, half, progress, [c.id for c in held], f"civil known-item, {half} fifth"
        ),
    ]


def masked_facts(case: Case, law: LegalSystem) -> str:
    """Courts name a cause with and without 纠纷 (dispute), and often by a broader one."""
    cause = case.cause or ""
    names = {cause, cause.removesuffix("纠纷"), *law.cause_ancestors(cause)} - {""}
    named = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(named, "，", law.narrative(case))


def credit(cause: str, other: str | None, law: LegalSystem) -> float:
    """The share of the longer way down the tree of causes that the two have in common."""
    ways = [{name, *law.cause_ancestors(name)} for name in (cause, other or "")]
    return len(ways[0] & ways[1]) / max(map(len, ways))


def keywords(text: str, words: Vocabulary, law: LegalSystem, count: int) -> str:
    """Its weightiest words, of those that other cases have too: the rest are mostly names."""
    counts = law.count_words(text)
    known = (
        w
        for w in counts
        if len(w) > 1 and law.is_telling(w) and words.frequencies[words.columns[w]] > 2
    )
    return "，".join(nlargest(count, known, key=lambda word: counts[word] * words.idf_of(word)))


def _same_cause(
    library: Library,
    queries: Sequence[tuple[Case, str]],
    protocol: str,
    law: LegalSystem,
    progress: Progress,
) -> list[Row]:
    """Of ten hits, other than the case itself and the other instances of its dispute."""
    causes = {case.id: case.cause for case in library.cases()}
    scores = {}
    for system in COMPARED:
        credits = []
        for case, text in queries:
            own = {case.id, *(other.case.id for other in library.history(case.id).instances)}
            ids = library.rank(text, k=10 + len(own), signals=SYSTEMS[system]).ids
            found = [credit(case.cause or "", causes[i], law) for i in ids if i not in own]
            credits.append([*found, *[0.0] * 10][:10])
            progress(f"Same cause, {system}", len(credits), len(queries))
        table = np.array(credits).reshape(-1, 10)
        scores[system] = {
            "same-cause@10": (table == 1).mean(1),
            "with partial credit": table.mean(1),
        }
    labels = [{case.cause} for case, _ in queries]
    rows = [summarise(system, protocol, scores) for system in COMPARED if queries]
    return [with_label_mean(row, "same-cause@10", labels, "per-cause mean") for row in rows]
