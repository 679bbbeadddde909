"""Read a digest: a guiding case (指导性案例), or an entry in the courts' case database."""

import re

from casekin.core.records import Span
from casekin.law.china.layout import CASE_NUMBER, COURT, Parts, spans
from casekin.law.china.numerals import DATE

_SECTIONS = {
    "关键词": "keywords",
    "裁判要旨": "holding",
    "裁判要点": "holding",
    "执行要旨": "holding",
    "相关法条": "index",
    "关联索引": "index",
    "基本案情": "facts",
    "裁判结果": "verdict",
    "执行结果": "verdict",
    "裁判理由": "reasoning",
    "执行理由": "reasoning",
}
SECTION_HEADING = (
    rf"(?:[一二三四五六七]、)?[【\[［〔]?({'|'.join(_SECTIONS)})(?![的是与和，])[】\]］〕]?：?"
)

_SECTION_HEADING = re.compile(rf"^{SECTION_HEADING}\n?", re.MULTILINE)
_LABELS = {
    "title": re.compile(
        r"(?:^|(?<=[0-9号：]))(?!入库|指导|号)[一-鿿“][^\n]{2,120}?案(?=$|——|（)", re.MULTILINE
    ),
    "guiding": re.compile(r"指导性?案例第?[0-9]+号"),
}
_DATABASE_NUMBER = re.compile(r"(?<![0-9])20[0-9]{2}[-—–][0-9]{2}[-—–][0-9](?:[-—–][0-9]{3}){2}")
# 二审：某法院（2023）示01刑终52号刑事裁定（2023年9月8日）, or 某法院于某日作出（2023）…号判决.
_INSTANCE = re.compile(
    rf"""(?:^|(?<=[：。，；]))(?P<court>{COURT})
    (?:[^。0-9]{{0,10}}(?P<early>{DATE})?[^。0-9]{{0,30}}?作出了?)?
    (?P<number>{CASE_NUMBER})(?P<form>[一-鿿]{{0,10}}(?:判决|裁定|决定|调解))?书?
    (?:（(?P<late>{DATE})）)?""",
    re.VERBOSE | re.MULTILINE,
)


def digest_parts(text: str) -> Parts | None:
    """None if the text is no digest. A digest stands for the last instance that it reports."""
    if not (sections := _sections(text)):
        return None
    found = {}
    for name in ("index", "verdict", "facts"):
        if instances := list(_INSTANCE.finditer(text, *sections.get(name, Span(0, 0)))):
            last = instances[-1]
            date = "late" if last["late"] else "early"
            found = spans(last, court="court", case_number="number", form="form", date=date)
            break
    labels = {name: pattern.search(text, *sections["heading"]) for name, pattern in _LABELS.items()}
    labels["database_number"] = _DATABASE_NUMBER.search(text)
    found |= {name: Span(*match.span()) for name, match in labels.items() if match}
    # The case database tells the outcome at the end of the facts.
    start, end = sections["facts"]
    if "verdict" not in sections and (first := _INSTANCE.search(text, (start + end) // 2, end)):
        sections |= {"facts": Span(start, first.start()), "verdict": Span(first.start(), end)}
    return Parts(dict(sorted(sections.items(), key=lambda item: item[1])), found)


def _sections(text: str) -> dict[str, Span]:
    headings = list(_SECTION_HEADING.finditer(text)) if "基本案情" in text else []
    names = [_SECTIONS[heading[1]] for heading in headings]
    # Some judgments use these headings for their own parts, but never state a holding.
    if "facts" not in names or not {"holding", "keywords"}.intersection(names):
        return {}
    sections = {"heading": Span(0, headings[0].start())}
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    for name, heading, end in zip(names, headings, ends, strict=True):
        sections.setdefault(name, Span(heading.end(), end))
    return sections
