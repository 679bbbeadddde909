"""Seeded samples of issues, outcomes and instance links, to be read and judged.

python -m benchmarks.citing_sample LIBRARY issues | outcomes | instances
"""

import random
import re
import sys
from collections import Counter

from casekin import Case, Library

SIZE = 50


def sample(items: list, seed: int = 1) -> list:
    return random.Random(seed).sample(items, min(SIZE, len(items)))


def line(text: str) -> str:
    return text.replace("\n", " ")


def issues(library: Library, cases: list[Case]) -> None:
    """Civil and administrative judgments, each with the sentences that might frame an issue."""
    for case in sample([case for case in cases if case.cause]):
        cues = re.findall(
            "[^。\n]{0,20}(?:焦点|争点|争议[是为在]|关于(?![审适贯])[^。，]{2,50}问题)[^。]{0,90}",
            case.section("facts")[-400:] + case.section("reasoning"),
        )
        print(case.id, [span.of(case.text) for span in case.issues], line(" | ".join(cues[:4])))


def outcomes(library: Library, cases: list[Case]) -> None:
    for case in sample(cases, seed=2):
        verdict = re.sub("（[刑缓罚][^）]*）|，并处[^。；，]*", "", case.section("verdict"))
        print(
            case.id,
            case.outcome,
            case.sentence and tuple(case.sentence),
            line(re.split("如不服|如果未|案件受理费", verdict)[0][:700]),
        )


def instances(library: Library, cases: list[Case]) -> None:
    """Judgments that review another, whether or not the library has that one."""
    finality = Counter(library.history(case.id).finality for case in cases)
    print(f"{sum(bool(library.history(c.id).instances) for c in cases)} linked; {dict(finality)}")
    for case in sample(
        [case for case in cases if case.procedure in ("second instance", "retrial")], seed=3
    ):
        named = {p.keys[0]: p.span for p in reversed(case.precedents)}
        effects = {review.key: review.effect for review in case.reviews}
        print(case.id, line(case.section("verdict")[:130]))
        for key, (start, end) in sorted(named.items(), key=lambda item: item[1])[:5]:
            print("   ", effects.get(key), line(case.text[max(start - 18, 0) : end + 8]))


if __name__ == "__main__":
    with Library.open(sys.argv[1]) as opened:
        parts = {part.__name__: part for part in (issues, outcomes, instances)}
        parts[sys.argv[2]](opened, list(opened.cases()))
