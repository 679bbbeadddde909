"""Count the outcomes of Indian judgments, and print endings to be read.

python -m benchmarks.indian_outcomes $CASEKIN_DATA [sample | disagreements | unknown]
"""

import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.indian_succession import read_cases
from casekin.core.records import Case, Span
from casekin.law.india import courts
from casekin.law.india.outcomes import Ending, read_ending

SEED, SAMPLE, SHOWN_CHARACTERS = 60, 60, 900
# An appeal and a petition are won and lost alike, and reporters confuse the two words.
ALIKE = {"upheld": "reversed", "partly upheld": "changed", "dismissed": "affirmed"}


def ending_of(case: Case) -> Ending:
    body = case.text[case.sections.get("heading", Span(0, 0)).end :]
    first_party = case.parties[0] if case.parties else ""
    return read_ending(body, courts.matter(case.case_number or ""), True, first_party)


def disagreement(case: Case) -> tuple[str, str] | None:
    ending = ending_of(case)
    order, reporter = (ALIKE.get(o or "", o) for o in (ending.by_order, ending.by_reporter))
    return (order, reporter) if order and reporter and order != reporter else None


def main(data: Path, shown: str = "") -> None:
    cases = list(read_cases(data))
    known = [case for case in cases if case.outcome]
    differing = {case.id: pair for case in cases if (pair := disagreement(case))}
    print(f"{len(known):,} of {len(cases):,} have an outcome: {len(known) / len(cases):.1%}")
    for field in ("outcome", "result", "procedure"):
        print(field, Counter(getattr(case, field) for case in cases).most_common())
    print(f"{len(differing)} differ (order, reporter):", Counter(differing.values()).most_common())
    chosen = {
        "sample": random.Random(SEED).sample(cases, SAMPLE),
        "disagreements": [case for case in cases if case.id in differing],
        "unknown": [case for case in cases if not case.outcome],
    }
    for case in chosen.get(shown, []):
        print(f"\n{case.id} | {case.case_number} | {case.outcome} | {case.result}")
        print(case.text[-SHOWN_CHARACTERS:])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
