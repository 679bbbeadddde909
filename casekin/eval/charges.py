"""Two label-free tasks: held-out cases with any number of charges, and facts in a few words."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Case, Progress
from casekin.eval.civil import fifth_of, keywords
from casekin.eval.experiment import DEFAULT, SYSTEMS, Row, scratch_copy, summarise
from casekin.eval.selfcheck import COMPARED, Half, offence_of, read_cail, with_label_mean
from casekin.graph import nodes
from casekin.inspection import law_of, subject_chances
from casekin.library import Library
from casekin.numerics.metrics import ndcg
from casekin.numerics.vocabulary import Vocabulary

_MOST_QUERIES = 600
_CANDIDATES = 30


def shared_charges(library: Library, half: Half, progress: Progress) -> list[Row]:
    """BM25's best for a held-out case are ranked. A gain is the Jaccard index of their charges."""
    law = law_of(library)
    held = [case for case in fifth_of(library, half) if case.charges and law.narrative(case)]
    if not (held := held[:_MOST_QUERIES]):
        raise InputError("the library has too few criminal cases")
    with scratch_copy(library) as copy:
        copy.train(hold_out=[case.id for case in held], progress=progress)
        return measure_shared(copy, held, f"shared charges, {half} fifth", progress)


def measure_shared(
    library: Library, held: Sequence[Case], protocol: str, progress: Progress
) -> list[Row]:
    law = law_of(library)
    found: dict[str, list[float]] = {system: [] for system in COMPARED}
    first = []
    for case in held:
        facts, own = law.narrative(case), {*nodes.subjects_of(case, law)}
        best = library.rank(facts, k=_CANDIDATES + 1, signals=SYSTEMS["bm25"]).ids
        others = (other for other in map(library.get, best) if other.text != case.text)
        charges = {other.id: {*nodes.subjects_of(other, law)} for other in others}
        for system, values in found.items():
            ids = library.rank(facts, within=[*charges], signals=SYSTEMS[system]).ids
            values.append(
                ndcg(np.array([len(own & charges[i]) / len(own | charges[i]) for i in ids]))
            )
        first.append(next(iter(subject_chances(library, facts)), None) in own)
        progress("Searching with held-out facts", len(first), len(held))
    scores = {system: {"NDCG@10": np.array(values)} for system, values in found.items()}
    rows = [summarise(system, protocol, scores) for system in COMPARED]
    inferred = summarise(
        DEFAULT, f"{protocol}: the charge", {DEFAULT: {"first": np.array(first, float)}}
    )
    return [*rows, with_label_mean(inferred, "first", [c.charges for c in held], "per-charge mean")]


def few_words(library: Library, facts_file: Path, half: Half, progress: Progress) -> list[Row]:
    """Whether the first offence is right, for CAIL2018's facts as a lawyer might abridge them."""
    law, queries = law_of(library), read_cail(facts_file, half)[:_MOST_QUERIES]
    texts = [law.normalise(facts) for facts, _ in queries]
    words = Vocabulary.of([*map(law.count_words, texts)])
    forms = {
        "its longest clause": [max(re.split("[，。；]", text), key=len) for text in texts],
        **{f"{n} keywords": [keywords(text, words, law, n) for text in texts] for n in (3, 6)},
    }
    labels, rows = [articles for _, articles in queries], []
    for form, cut in forms.items():
        right = []
        for text, articles in zip(cut, labels, strict=True):
            found = library.statutes(text, k=10) if law.count_words(text) else ()
            right.append(
                next(filter(None, (offence_of(p.provision) for p in found)), 0) in articles
            )
            progress(f"Inferring from {form}", len(right), len(cut))
        row = summarise(form, f"few words, {half} half", {form: {"first": np.array(right, float)}})
        rows.append(with_label_mean(row, "first", labels, "per-article mean"))
    return rows
