"""Rebuild the table that links India's three old criminal codes to the new ones.

python -m scripts.india_codes $CASEKIN_DATA

The published tables give the links, `india_corrections.txt` mends them, and the texts class them.
It prints the links that the wording does not bear out, to be read.
"""

import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from casekin.law import india

TABLE = Path(india.__file__).with_name("sections.txt")
CORRECTIONS = Path(__file__).with_name("india_corrections.txt")
CODES = (
    ("IPC", "BNS", "bns_to_ipc_mapping.csv"),
    ("CrPC", "BNSS", "crpc_to_bnss_ncrb.jsonl"),
    ("IEA", "BSA", "bsa_to_iea_mapping.csv"),
)
HEADER = """\
# The sections of India's criminal codes of 2023, by those that they replace. Do not edit it: run
# python -m scripts.india_codes $CASEKIN_DATA
#
# After the tables of the National Crime Records Bureau, as copied by AndyMay1990/bnss_pipeline and
# meeheer123/BNS-Saral. The old codes' texts are from civictech-India/Indian-Law-Penal-Code-Json.
#
#   old section, new section, how the wording compares (? where a text is missing or faulty)
#
# A dash stands for no section. A star marks a model-written correction of the published table.
"""
# A link is printed to be read if the new section has less than this share of the old word pairs.
DOUBTFUL = 0.5
# Below this share the texts are not compared: on reading, one copy was mostly faulty or cut short.
UNRELATED = 0.22

_REPEALED = re.compile(r".*\n\W*Rep(?:\.|ealed)")
_ILLUSTRATIONS = re.compile(
    r"\bIllustrations?\b.*?(?=\n(?:\(\d+\) |Explanation|Exception|Provided)|\Z)", re.S
)
_SUBSECTION = re.compile(r"\n(?=\(\d+\) )")
# What renumbering alone changes: labels, the numbers of other sections, and the codes' own names.
_NUMBERING = re.compile(
    r"(?:sub-?\s?section|clause) \(\w+\) of (?=s)|\(\w{1,4}\)|\d+-?[a-z]{0,2}\b"
    r"|(?<=chapter )[ivxl]+\b|\(\d+ of \d+\)"
)
_OWN_NAMES = re.compile(
    r"indian penal code|code of criminal procedure|indian evidence act"
    r"|bharatiya [a-z ]{5,20}?(?:sanhita|adhiniyam)|(?<=this )(?:code|act|sanhita|adhiniyam)"
)
_NUMERAL = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|twenty|thirty"
    "|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|lakh)"
)
_MEASURE = re.compile(rf"\b(?:{_NUMERAL} )+(?:year|month|day|hour|rupee)|for life|with death")
_NEW_PUNISHMENTS = ("community service", "which shall not be less than")

Links = dict[str, list[str]]


def words(text: str) -> str:
    """Without illustrations, which the copies of the old codes mostly lack."""
    plain = " ".join(_ILLUSTRATIONS.sub("", text).lower().split())
    return " ".join(re.findall("[a-z]+", _OWN_NAMES.sub("code", _NUMBERING.sub(" ", plain))))


def overlap(old: str, new: str) -> float:
    pairs = set(pairwise(words(old).split()))
    return len(pairs & set(pairwise(words(new).split()))) / max(len(pairs), 1)


def compare(old: str, new: str, *, is_shared: bool) -> str:
    """`same`, `changed` if a term, sum or kind of punishment differs, or else `reworded`.

    Where several sections were merged into the new one, only its closest subsections count.
    """
    old, new = old.partition("\n")[2], new.partition("\n")[2]  # a heading is not the rule
    parts = [words(part) for part in _SUBSECTION.split(new)] if is_shared else [words(new)]
    runs = [" ".join(parts[i:j]) for i in range(len(parts)) for j in range(i + 1, len(parts) + 1)]
    before = words(old)
    after = max(runs, key=lambda run: _likeness(before, run))
    if before.replace(" ", "") == after.replace(" ", ""):
        return "same"
    # Many of the old texts stop short, so a measure that only the new one has proves little.
    is_lost = set(_MEASURE.findall(before)) - set(_MEASURE.findall(after))
    is_new = any(phrase in after and phrase not in before for phrase in _NEW_PUNISHMENTS)
    return "changed" if is_lost or is_new else "reworded"


def _likeness(one: str, other: str) -> float:
    first, second = Counter(pairwise(one.split())), Counter(pairwise(other.split()))
    return (first & second).total() / max((first | second).total(), 1)


def published_links(file: Path) -> Links:
    with file.open(encoding="utf-8", newline="") as lines:
        if file.suffix == ".csv":
            rows = [(row[0], row[1]) for row in csv.reader(lines)][1:]
        else:
            rows = [(r["bnss_section_no"], r["crpc_section_no"]) for r in map(json.loads, lines)]
    links: Links = {}
    for new, olds in rows:
        for old in re.findall(r"\d+[A-Z]*", re.sub(r"\(.*?\)|para \d", "", olds or "")):
            links[old] = list(dict.fromkeys([*links.get(old, ()), *re.findall(r"\d+", new)[:1]]))
    return links


def corrections(code: str) -> Links:
    lines = CORRECTIONS.read_text("utf-8").splitlines()
    rows = (line.split("|") for line in lines if line.startswith(f"{code} "))
    return {old.split()[1]: new.split() for old, new, _ in rows}


def texts(file: Path) -> dict[str, str]:
    return {a.article: a.text for a in india.parse_statute(file.read_text("utf-8"), file.stem)}


def table_rows(
    published: Links, mended: Links, old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[str]:
    repealed: Links = {number: [] for number, text in old.items() if _REPEALED.match(text)}
    links = repealed | published | mended
    if undecided := old.keys() - links.keys():
        raise SystemExit(f"add these sections to {CORRECTIONS.name}: {_in_order(undecided)}")
    sources = Counter(successor for successors in links.values() for successor in successors)
    for number in _in_order(links):
        if not links[number]:
            yield f"{number} -{' *' if number in mended else ''}"
        for successor in links[number]:
            change = "?"
            if number in old and overlap(old[number], new[successor]) >= UNRELATED:
                change = compare(old[number], new[successor], is_shared=sources[successor] > 1)
            if change == "same":
                change = "unchanged" if number == successor else "moved"
            star = "" if successor in published.get(number, ()) else " *"
            yield f"{number} {successor} {change}{star}"
    yield from (f"- {number}" for number in new if number not in sources)


def doubts(rows: Sequence[str], old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    for number, successor, *_ in map(str.split, rows):
        if number in old and successor in new:
            share = overlap(old[number], new[successor])
            if share < DOUBTFUL:
                before, after = (text.split("\n")[0][:60] for text in (old[number], new[successor]))
                yield f"{share:.2f} {number} {before} > {successor} {after}"


def _in_order(numbers: Iterable[str]) -> list[str]:
    return sorted(numbers, key=lambda number: (int(re.sub(r"\D", "", number)), number))


def main(data: Path) -> None:
    folder, lines = data / "india-codes", []
    for before, after, table in CODES:
        old = texts(folder / f"{before.lower()}.json")
        new = texts(folder / f"{after.lower()}.jsonl")
        rows = list(table_rows(published_links(folder / table), corrections(before), old, new))
        lines += [f"[{before} {after}]", *rows]
        counts = Counter(
            "new" if row[0] == "-" else "no successor" if row[1] == "-" else row[2]
            for row in map(str.split, rows)
        )
        print(f"{before} to {after}: {dict(counts)}", *doubts(rows, old, new), sep="\n  ")
    TABLE.write_text(HEADER + "\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
