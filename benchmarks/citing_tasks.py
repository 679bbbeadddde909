"""Two tasks whose answers are the library's own citations. They chose some weights of the fusion.

    python -m benchmarks.citing_tasks LIBRARY choose|report FOLDER [QUESTIONS]
    casekin eval run FOLDER/queries.jsonl FOLDER/qrels.trec --library FOLDER/library

Without QUESTIONS, some judgments are taken out of a copy of the library, and the facts of each are
to find the precedents that it cites. With them, such as STARD's, a question is to find the cases
that apply one of its articles.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from casekin import Filters, Library
from casekin.eval.questions import read_questions
from casekin.eval.selfcheck import Half, half_of
from casekin.inspection import law_of

MOST_QUERIES = 400
Judged = Iterator[tuple[str, list[str]]]


def precedents(library: Library, half: Half) -> Judged:
    citing = (case for case in library.cases() if half_of(case.text) == half and case.precedents)
    cited = {case: [own.id for own in library.links(case).cites] for case in (c.id for c in citing)}
    held = [case_id for case_id in cited if cited[case_id]][:MOST_QUERIES]
    facts = [law_of(library).narrative(library.get(case_id)) for case_id in held]
    library.remove(*held)
    library.train()
    for case_id, text in zip(held, facts, strict=True):
        yield text, [other for other in cited[case_id] if other not in held]


def applying(library: Library, half: Half, questions: Path) -> Judged:
    for question in read_questions(questions, law_of(library), half)[:MOST_QUERIES]:
        each = (library.cases(Filters(provisions=[str(own)])) for own in question.provisions)
        yield question.text, sorted({case.id for cases in each for case in cases})


def main(source: str, half: Half, folder: Path, questions: str | None = None) -> None:
    with Library.open(source) as original, original.copy(folder / "library") as library:
        found = applying(library, half, Path(questions)) if questions else precedents(library, half)
        judged = dict(enumerate(own for own in found if all(own)))
    queries = (json.dumps({"id": str(n), "text": text}) + "\n" for n, (text, _) in judged.items())
    (folder / "queries.jsonl").write_text("".join(queries))
    qrels = (f"{n} 0 {case_id} 1\n" for n, (_, ids) in judged.items() for case_id in ids)
    (folder / "qrels.trec").write_text("".join(qrels), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), *sys.argv[4:])
