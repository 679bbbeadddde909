"""How many judgments under each subfolder got a court, date, cause or charge, and citations.

python -m benchmarks.fields_found $CASEKIN_DATA/user-files --stated
"""

import sys
from pathlib import Path

from casekin import Columns
from casekin.core.records import Document
from casekin.ingest.files import walk
from casekin.ingest.reading import read_documents
from casekin.law import china

FIELDS = "Court | Date | Cause or charge | Citations | Criminal | With a charge"

print(f"| Folder | Judgments | Refused | {FIELDS} |")
for folder in sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir()):
    cases, refused = {}, 0
    for file in walk([folder], lambda _: False):
        for item in read_documents(file, Columns()):
            if isinstance(item, Document) and (text := china.normalise(item.text)):
                # What the file states beside the text counts only with --stated.
                stated = item.stated if "--stated" in sys.argv else {}
                cases[item.id or item.source] = china.parse_judgment("", text, stated)
            else:
                refused += 1
    found = [
        (c.court, c.date, c.cause or c.charges, c.provisions, c.kind == "criminal", c.charges)
        for c in cases.values()
    ]
    counts = [sum(map(bool, column)) for column in zip(*found, strict=True)]
    print("|", " | ".join(map(str, [folder.name, len(cases), refused, *counts])), "|")
