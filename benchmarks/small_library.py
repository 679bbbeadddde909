"""Whether a library of 60 cases of one cause or charge tells its own subject from other matters.

python -m benchmarks.small_library $CASEKIN_DATA choose|report LIBRARY:SUBJECT[:TOPIC,...]...

Each small library is cut from a larger one. Its own matters are facts from CJRC and C3RD under its
subject, and the facts of the larger library's other such cases. Other matters are those sets' facts
under a subject that is neither above nor below it, and clients' questions outside the TOPICs.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from casekin import Library
from casekin.backend.interfaces import shuffle_key
from casekin.eval.selfcheck import Half, half_of
from casekin.eval.subjects import read_labelled_facts
from casekin.graph import nodes
from casekin.law import china

SIZE, _QUERIES = 60, 80


def is_related(a: str, b: str) -> bool:
    a, b = nodes.name_of(a), nodes.name_of(b)
    return a == b or a in china.cause_ancestors(b) or b in china.cause_ancestors(a)


def strong_share(library: Library, queries: Sequence[str]) -> str:
    chosen = sorted(queries, key=shuffle_key)[:_QUERIES]
    found = [any(hit.match == "strong" for hit in library.search(q).hits) for q in chosen]
    return f"{fmean(found):.1%} of {len(found)}" if found else "none"


def measure(data: Path, half: Half, source: str, name: str, topics: str = "") -> None:
    subject = nodes.find_node(name, china)
    with Library.open(source) as large:
        cases = [case for case in large.cases() if nodes.subjects_of(case, china) == [subject]]
    cases.sort(key=lambda case: shuffle_key(case.id))
    files = (data / f"questions/{file}.jsonl" for file in ("facts", "civil-cases"))
    facts = [own for file in files for own in read_labelled_facts(file, half, china)]
    asked = map(json.loads, (data / "questions/topics.jsonl").read_text("utf-8").splitlines())
    left_out = filter(None, (china.narrative(c) for c in cases[SIZE:] if half_of(c.id) == half))
    queries = {
        "own, from elsewhere": [own.text for own in facts if subject in own.subjects],
        "own, left out": [*left_out],
        "other facts": [
            f.text for f in facts if not any(is_related(subject, s) for s in f.subjects)
        ],
        "other questions": [
            q["text"] for q in asked if half_of(q["text"]) == half and q["topic"] not in topics
        ],
    }
    with tempfile.TemporaryDirectory() as scratch:
        rows = (
            json.dumps({"id": case.id, "text": case.text, "cause": case.cause})
            for case in cases[:SIZE]
        )
        Path(scratch, "cases.jsonl").write_text("\n".join(rows), "utf-8")
        with Library.open(Path(scratch, "library"), create=True) as library:
            library.add(Path(scratch, "cases.jsonl"))
            shares = (f"{kind} {strong_share(library, own)}" for kind, own in queries.items())
            print(f"{name}, {len(library)} cases:", "; ".join(shares), flush=True)


if __name__ == "__main__":
    for given in sys.argv[3:]:
        measure(
            Path(sys.argv[1]), "choose" if sys.argv[2] == "choose" else "report", *given.split(":")
        )
