"""Print 30 seeded judgments of AILA beside the provisions and precedents found, to be read.

python -m benchmarks.indian_citations $CASEKIN_DATA
"""

import random
import sys
from pathlib import Path

from casekin.law import india

SEED = 30
# A miss shows only to one who reads the whole text, so the longest judgments are left out.
LONGEST = 25_000

files = sorted(Path(sys.argv[1], "india", "aila2019", "Object_casedocs").glob("*.txt"))
short = [file for file in files if file.stat().st_size < LONGEST]
provisions = precedents = 0
for file in random.Random(SEED).sample(short, 30):
    case = india.parse_judgment(file.stem, india.normalise(file.read_text("utf-8")), {})
    names = {precedent.keys[0]: precedent.name for precedent in reversed(case.precedents)}
    provisions += len(case.provisions)
    precedents += len(names)
    print(f"=== {case.id}\n{case.text}\n--- {len(case.provisions)} provisions")
    print("; ".join(map(str, case.provisions)))
    print(f"--- {len(names)} precedents")
    for key, name in reversed(names.items()):
        print(f"{name} [{key}]")
print(f"{provisions} provisions and {precedents} precedents found")
print(f"drawn from the {len(short):,} of {len(files):,} judgments under {LONGEST:,} bytes")
