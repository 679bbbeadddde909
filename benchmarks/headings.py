"""What the public Chinese judgments lack in heading and sections, and how true the directory is.

python -m benchmarks.headings $CASEKIN_DATA

A judgment's own words check the directory: its number has its court's code, and its verdict names
the court of appeal.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.judgments import SOURCES, judgments
from casekin.core.records import Case
from casekin.law.china.directory import court_numbering, find_court

SIGNED = re.compile("^(?:审判[长员]|书记员|人民陪审员).{0,4}$|^附.{0,20}(?:法律|法条|条文)", re.M)
APPEAL = re.compile("(?:直接向|上诉[于至])([一-鿿]+?法院)")


def counts(case: Case) -> dict[str, object]:
    number, verdict = case.case_number or "", case.section("verdict")
    court, coded = find_court(case.court or "", number), court_numbering(number)
    named = APPEAL.search(verdict)
    above = find_court(named[1], region=court.region) if named and court and court.above else None
    is_whole = case.form and re.search("[判裁调决通][决定解知]书", case.section("heading"))
    return {
        "cases": True,
        "no court": not case.court,
        "no region, below the supreme court": not case.region and case.court_level != "supreme",
        "a court that the directory lacks": case.court and not court,
        "no verdict": is_whole and not verdict,
        "no closing": is_whole and verdict and not case.section("closing"),
        "signatures or annex in the verdict": SIGNED.search(verdict),
        "a known code": coded and court,
        "another court's code": coded and court and coded != court,
        "a court of appeal": above,
        "another court of appeal": above and court and above != court.above,
    }


for source in SOURCES:
    total = Counter[str]()
    for case in judgments(Path(sys.argv[1]), source):
        total.update({name: int(bool(found)) for name, found in counts(case).items()})
    print(source, *(f"\n  {name}: {count:,}" for name, count in total.items()))
