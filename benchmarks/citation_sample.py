"""Print 50 seeded citation lists of LeCaRD beside what casekin found in them, to be read.

python -m benchmarks.citation_sample $CASEKIN_DATA
"""

import json
import random
import sys
from pathlib import Path

from casekin.eval.lecard import LeCaRD
from casekin.law import china

SEED = 50

files = LeCaRD.load(Path(sys.argv[1], "lecard")).files
lists = total = 0
for case_id in random.Random(SEED).sample(sorted(files), 100):
    text = china.normalise(json.loads(files[case_id].read_bytes())["qw"])
    case = china.parse_judgment(case_id, text, {})
    # The list is the sentence that leads into the verdict.
    end = case.sections["verdict"].start if "verdict" in case.sections else len(text)
    start = text.rfind("。", 0, end - 2) + 1
    if "第" not in text[start:end]:
        continue
    found = [str(c.provision) for c in case.citations if start <= c.span.start < end]
    total += len(found)
    print(f"{case_id}: {text[start:end].strip()}\n    {' '.join(found)}")
    if (lists := lists + 1) == 50:
        break
print(f"{total} citations found")
