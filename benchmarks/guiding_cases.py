"""How many guiding cases are read whole, and what is amiss in the others.

python -m benchmarks.guiding_cases $CASEKIN_DATA

The reader gets a case's text alone. Each check finds its right value by a rule of its own, from the
data set's fields and its regular layout. A case of the Court is whole if it passes all of them. The
Procuratorate's tell of their courts too freely for such rules, so they take only the first four.
"""

import datetime
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from casekin.core.records import Case
from casekin.law import china
from casekin.law.china.directory import court_numbering, find_court

KINDS = {"刑事": "criminal", "民事": "civil", "执行": "civil", "行政": "administrative"}
KINDS["国家"] = "administrative"  # 国家赔偿, state compensation
# Their texts give no number, or no date, for the last instance, so none is the right value.
# These two lists are model-labelled.
NO_NUMBER = {f"指导案例{n}号" for n in (50, 55, 69, 225, 226, 227, 228, 229, 253, 268)}
NO_DATE = {f"指导案例{n}号" for n in (61, 69, 241, 253)}
NUMBER = r"[（〔]\d{4}[）〕][^，。；：]{1,22}?\d号(?:之[一二三四五六七八九])?"


def letters(text: str) -> str:
    return re.sub(r"\W", "", china.normalise(text))


def under(headings: str, text: str) -> str:
    found = re.search(rf"【(?:{headings})\s*】(.*?)(?:【[一-鿿]{{2,12}}】|$)", text, re.DOTALL)
    return china.normalise(found[1]) if found else ""


def faults(row: dict, case: Case) -> Iterator[str]:
    text, is_courts = row["text"], row["issuer"] == "court"
    number = f"指导案例{row['number']}号" if is_courts else f"检例第{row['number']}号"
    issuer = "最高人民法院" if is_courts else "最高人民检察院"
    title = re.sub("^.*?号[：:]|【.*", "", text.partition("\n")[0])
    holding = letters(under(r"裁判要点|执行实施要点|要\s?旨", text))
    checks = {
        "number and issuer": (case.authority, case.guiding_number, case.issuer)
        == ("guiding", number, issuer),
        "title": letters(case.title) == letters(title),
        "holding": holding and letters(case.section("holding")) == holding,
        "a kind": case.kind,
    }
    if is_courts:
        checks |= last_instance(under("裁判结果|执行结果", text), case)
        checks["kind"] = case.kind == KINDS.get(under("关键词", text)[:2], case.kind)
        checks["cause or charge"] = case.cause or case.charges
    return (name for name, is_right in checks.items() if not is_right)


def last_instance(result: str, case: Case) -> dict[str, object]:
    """It has the last number that the result gives a decision, and the latest date up to there."""
    made = [
        found
        for found in re.finditer(
            rf"(?:(?:作出|以|出具)了?(?:[一-鿿]+法院)?|法院(?=.{{9,24}}认为))({NUMBER})(..)", result
        )
        if found[2] not in ("刑事", "民事", "行政") or KINDS[found[2]] == case.kind
    ]
    is_numbered = made and case.guiding_number not in NO_NUMBER
    told = result[: made[-1].end()] if is_numbered else result
    day = r"(\d{4})年(\d+)月(\d+)日(?=[^。；：]{0,40}?(?:作出|出具|以（|裁定))"
    days = [datetime.date(*map(int, parts)) for parts in re.findall(day, told)]
    coded = court_numbering(case.case_number or "")
    named = find_court(case.court or "", case.case_number or "")
    verdict = case.section("verdict")
    earlier = [found[0] for found in (made[:-1] if is_numbered else made) if found[0][0] != "法"]
    charged = letters(case.title + result)
    return {
        "court": named and coded in (None, named),
        "case number": case.case_number == (made[-1][1] if is_numbered else None)
        and (is_numbered or case.guiding_number in NO_NUMBER),
        "date": case.date is None
        if case.guiding_number in NO_DATE
        else days and case.date == max(days),
        "verdict": verdict
        and (case.case_number or "") in case.section("history") + verdict
        and not any(own in verdict for own in earlier),
        "charges that it names": all(
            name[:2] in charged or name[-3:-1] in charged for name in map(letters, case.charges)
        ),
    }


def main() -> None:
    lines = (Path(sys.argv[1]) / "guiding-cases/cases.jsonl").read_text("utf-8").splitlines()
    total, whole, filled = Counter[str](), Counter[str](), Counter[str]()
    for row in sorted(map(json.loads, lines), key=lambda row: (row["issuer"], row["number"])):
        case = china.parse_judgment("", china.normalise(row["text"]), {})
        if amiss := [*faults(row, case)]:
            print(row["issuer"], row["number"], case.title[-24:], "|", ", ".join(amiss))
        total[row["issuer"]] += 1
        whole[row["issuer"]] += not amiss
        filled[row["issuer"]] += not amiss and all([case.court, case.case_number, case.date])
    for issuer, count in total.items():
        print(f"{issuer}: {whole[issuer]} of {count} whole ({whole[issuer] / count:.1%}),", end=" ")
        print(f"{filled[issuer]} of them with a court, a number and a date")


if __name__ == "__main__":
    main()
