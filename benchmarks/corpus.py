"""LeCaRD several times over.

Each copy of a judgment has its own id, and its own character in place of the 某 that masks names,
so that the texts differ and the vocabulary grows.
"""

import json
from pathlib import Path

from casekin.eval.lecard import LeCaRD

MASKS = "某芃旻昶珺琛翀淼垚堃"


def write_corpus(data: Path, corpus: Path, copies: int) -> Path:
    with corpus.open("w", encoding="utf-8") as out:
        for case_id, file in sorted(LeCaRD.load(data / "lecard").files.items()):
            text = json.loads(file.read_bytes())["qw"]
            for copy, mask in enumerate(MASKS[:copies]):
                record = {"id": f"{case_id}-{copy}", "text": text.replace("某", mask)}
                print(json.dumps(record, ensure_ascii=False), file=out)
    return corpus
