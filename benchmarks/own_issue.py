"""A task without labels for questions of law: find a judgment from the issue that it frames.

    python -m benchmarks.own_issue $CASEKIN_DATA SOURCE choose|report FOLDER
    casekin ingest FOLDER/corpus.jsonl --library FOLDER/library
    casekin eval run FOLDER/queries.jsonl FOLDER/qrels.trec --library FOLDER/library

The parties' names are taken out of the question, and the question out of the judgment.
"""

import json
import re
import sys
from pathlib import Path

from benchmarks.judgments import judgments
from casekin.eval.selfcheck import half_of

SHORTEST = 16
A_NAME = re.compile("[一-鿿]{2,4}(?=公司|银行)|[一-鿿][某×]+[甲乙丙0-9]?")


def main(data: Path, source: str, half: str, folder: Path) -> None:
    corpus, queries = [], []
    for number, case in enumerate(judgments(data, source)):
        text, issues = case.text, [span.of(case.text) for span in case.issues]
        question = max(issues, key=len, default="")
        for name in sorted(case.parties, key=len, reverse=True):
            question = question.replace(name, "甲")
        question = A_NAME.sub("甲", question)
        if len(question) >= SHORTEST:
            text = text.replace(max(issues, key=len), "")
            if half_of(case.text) == half:
                queries.append({"id": str(number), "text": f"{question}？"})
        corpus.append({"id": str(number), "text": text})
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("corpus", corpus), ("queries", queries)):
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (folder / f"{name}.jsonl").write_text("".join(lines), "utf-8")
    (folder / "qrels.trec").write_text("".join(f"{q['id']} 0 {q['id']} 1\n" for q in queries))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
