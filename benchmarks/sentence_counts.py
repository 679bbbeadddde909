"""Hold `casekin stats` against a count that shares no code with the reader of verdicts.

    python -m benchmarks.sentence_counts LIBRARY

One expression reads the first-instance verdicts, where courts keep to the usual wording. A case
that is another's earlier instance, or a copy, is for `stats` to leave out, so both count its cases.
"""

import math
import re
import sys

import cn2an

from casekin import Filters, Library

CHARGES = ("危险驾驶罪", "交通肇事罪", "强奸罪")
NUMERAL = "[一二两三四五六七八九十0-9]+"
TERM = rf"判处(?:有期徒刑|拘役)(?:({NUMERAL})年)?[零又]?(?:({NUMERAL})个?月)?"


def months(years: str, rest: str) -> int:
    return sum(n * int(cn2an.cn2an(part or "0", "smart")) for n, part in ((12, years), (1, rest)))


def main(folder: str) -> None:
    with Library.open(folder) as library:
        for charge in CHARGES:
            filters = Filters(charges=[charge], procedure="first instance")
            found = library.statistics(filters)
            people = found.total.defendants
            terms, different = [], []
            for case in map(library.get, people.ids):
                verdict = re.split("如不服", case.section("verdict"))[0]
                own = [months(*term) for term in re.findall(f"犯{charge}，?{TERM}", verdict)]
                own += [9000] * len(re.findall(f"犯{charge}，?判处无期", verdict))
                own += [9999] * len(re.findall(f"犯{charge}，?判处死刑", verdict))
                terms += filter(None, own)
                read = [c for one in case.defendants for c in one.convictions if c.charge == charge]
                if len(own) != sum(
                    bool(c.sentence and c.sentence.kind != "exempted") for c in read
                ):
                    different.append(case.id)
            terms.sort()
            plain = [terms[math.ceil(share * len(terms)) - 1] for share in (0.25, 0.5, 0.75)]
            own = people.months
            print(charge, "stats:", own.count, [own.lower, own.median, own.upper], end=" ")
            print("plain:", len(terms), plain, "cases that differ:", *different)


if __name__ == "__main__":
    main(sys.argv[1])
