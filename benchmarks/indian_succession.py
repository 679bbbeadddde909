"""Measure the successors of India's old codes, and print every flag of overruling, to be read.

python -m benchmarks.indian_succession $CASEKIN_DATA
"""

import datetime
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from casekin.core.records import OVERRULING, Case
from casekin.ingest.decoding import decode
from casekin.law import india
from casekin.law.india.acts import NEW_CODES

FOLDERS = ("aila2019/Object_casedocs", "similarity/documents")
ON = datetime.date(2026, 7, 1)
OFTEN = 10


def read_cases(data: Path) -> Iterator[Case]:
    for folder in FOLDERS:
        for file in sorted((data / "india" / folder).glob("*.txt")):
            yield india.parse_judgment(file.stem, india.normalise(decode(file.read_bytes())), {})


def print_successors(cases: Sequence[Case]) -> None:
    cited = Counter(citation.provision for case in cases for citation in case.citations)
    states = Counter(india.status(provision, ON).state for provision in cited.elements())
    print(f"{cited.total():,} citations in {len(cases):,} judgments, on {ON}")
    for state, count in states.most_common():
        print(f"  {state}: {count / cited.total():.1%}")
    often = [p for p, count in cited.most_common() if p.act in NEW_CODES and count >= OFTEN]
    for edition in dict.fromkeys(str(provision).rpartition(":")[0] for provision in often):
        links = {p.article: india.counterparts(p, ON) for p in often if f"{edition}:" in str(p)}
        print(f"{edition}: {len(links)} sections cited {OFTEN} times or more")
        print(f"  with a successor: {sum(map(bool, links.values()))}")
        print("  known to have none:", *(n for n, found in links.items() if found == []))
        print("  not known:", *(n for n, found in links.items() if found is None))


def print_treatments(cases: Sequence[Case]) -> None:
    """A flag is a judgment and a precedent. Those in the library are starred."""
    held = {key for case in cases for key in india.precedent_keys(case)}
    flags = {
        (case.id, precedent.keys[0], precedent.treatment.kind): (case, precedent)
        for case in cases
        for precedent in case.precedents
        if precedent.treatment
    }
    for (*_, kind), (case, precedent) in flags.items():
        if kind in OVERRULING and precedent.treatment:
            star = "*" if held.intersection(precedent.keys) else ""
            passage = precedent.treatment.span.of(case.text)
            print(f"{case.id} | {kind} | {star}{precedent.name} | {passage}")
    print(dict(Counter(kind for *_, kind in flags)))


if __name__ == "__main__":
    library = list(read_cases(Path(sys.argv[1])))
    print_successors(library)
    print_treatments(library)
