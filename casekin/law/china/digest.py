"""Read a digest: a guiding or typical case, an entry in the case database, or a gazette report."""

import re
from functools import lru_cache
from itertools import pairwise, zip_longest

from casekin.core.records import Span
from casekin.law.china import layout
from casekin.law.china.guiding import LABEL
from casekin.law.china.instances import Instance, decision_end, find_instances, stage
from casekin.law.china.layout import CASE_NUMBER, COURT, Parts, spans
from casekin.law.china.numerals import DATE

_HEADINGS = {
    "keywords": "关键词",
    "holding": "裁判要旨 裁判要点 裁判摘要 执行要旨 执行要点 执行实施要点 法律要旨 要旨",
    "index": "相关法条 关联索引 相关法律规定 相关规定 相关立法",
    "facts": "基本案情及裁判结果 基本案情 简要案情 案情简介",
    "verdict": "裁判结果 执行结果 审理结果 案件结果 终审判决 终审结果",
    "history": "诉讼过程和结果 诉讼过程 检察机关履职过程 检察机关履职情况 检察履职情况",
    "reasoning": "裁判理由 执行理由 指导意义 典型意义",
}
_SECTIONS = {word: name for name, words in _HEADINGS.items() for word in words.split()}
_WORDS = "|".join(_SECTIONS)
# These also start ordinary sentences, so they head a section only in brackets or alone.
_EVERYDAY = "相关规定|相关法律规定|诉讼过程|终审判决|终审结果|案件结果|审理结果"
_ORDINAL = "(?:[一二三四五六七]、|（[一二三四五六七]）)"
MARKED_HEADING = rf"[【\[［〔](?:{_WORDS})[】\]］〕]|（[一二三四五六七]）(?:基本案情|简要案情)"
SECTION_HEADING = (
    rf"{_ORDINAL}?(?:[【\[［〔]|(?!(?:{_EVERYDAY})[^\n：和]))"
    rf"({_WORDS})(?![的是与和，])[】\]］〕]?：?"
)

# The Procuratorate heads the steps of its work as each case needs.
_SECTION_HEADING = re.compile(rf"^(?:{SECTION_HEADING}|【([一-鿿]{{4,16}})】$)\n?", re.MULTILINE)
_LABEL = re.compile(
    rf"(?:^[# ]{{0,6}}|(?<=[（案]))(?:最高人民(?:法院|检察院))?({LABEL})", re.MULTILINE
)
_TITLE = re.compile(
    rf"""^(?:[# ]{{0,6}}|标题：)
    (?:(?:最高人民(?:法院|检察院))?{LABEL}[：\n]?
      | [^\n。]{{4,40}}之.{{1,2}}：  # one of a series of typical cases
      | .{{0,4}}[-0-9]{{15,18}}  # its number in the case database
    )?+(?!入库)
    (?P<title>[^\n。]{{2,150}}?案)(?:$|[—（【\[]|(?P=title))""",
    re.MULTILINE | re.VERBOSE,
)
_WRAPPED_TITLE = re.compile(
    r"^[^\n。：（）]{0,60}(?:诉|与|、)[^\n。：（）]{0,40}(?<![案号])\n\Z", re.M
)
_DATABASE_NUMBER = re.compile(r"(?<![0-9])20[0-9]{2}[-—–][0-9]{2}[-—–][0-9](?:[-—–][0-9]{3}){2}")
# 二审：某法院（2023）示01刑终52号刑事裁定（2023年9月8日）
_INDEXED = re.compile(
    rf"""(?:^|(?<=[：。，；]))(?P<court>{COURT})
    (?P<number>{CASE_NUMBER})(?P<form>[一-鿿]{{0,10}}(?:判决|裁定|决定|调解))?书?
    (?:（(?P<date>{DATE})）)?""",
    re.VERBOSE | re.MULTILINE,
)
_STATED = {
    "court": re.compile(rf"^{COURT}$", re.MULTILINE),
    "case_number": re.compile(rf"^{CASE_NUMBER}$", re.MULTILINE),
}
_BELOW_THE_TITLE = re.compile(rf"\n(?:(?:{COURT}|{CASE_NUMBER}|.{{0,8}}{layout.FORM})\n){{0,3}}")
_REASONS = re.compile(r"^[^\n。，]{0,40}(?:法院|裁判)[^\n。，]{0,8}认为", re.MULTILINE)
_BODY = re.compile(
    rf"^(?:{layout.PARTY_ROLE}(?:：|[^，。\n]{{2,12}}[，。])|(?:原?公诉|抗诉)机关|[^\n，。]{{2,30}}法院$)",
    re.MULTILINE | re.VERBOSE,
)
_HEAD = 400  # characters, in which a report without headings gives its title


@lru_cache(4)
def digest_parts(text: str) -> Parts | None:
    """None if the text is no digest. A digest stands for the last instance that it reports."""
    sections = _sections(text)
    labels = _labels(text, sections.get("heading", Span(0, _HEAD)))
    is_headed = "holding" in sections or {"keywords", "facts"} <= sections.keys()
    if not is_headed and "guiding" not in labels and not _is_report(text, labels):
        return None
    if "facts" not in sections and layout.find_heading(text) and layout.find_signature(text):
        return _with_judgment(text, sections, labels)
    if "facts" not in sections:
        sections |= _unheaded(text, sections, labels)
    if number := _DATABASE_NUMBER.search(text):
        labels["database_number"] = Span(*number.span())
    found, procedure = {}, None
    name = next(name for name in ("verdict", "history", "facts") if name in sections)
    if told := _own_instances(text, name, sections, labels):
        floor = min(sections.get("history", sections[name]).start, sections[name].start)
        found, procedure = told[-1][0].found, stage(text, told[-1][0], floor)
        sections |= _around(text, name, sections, [span for _, span in told])
    if indexed := list(_INDEXED.finditer(text, *sections.get("index", Span(0, 0)))):
        found = spans(indexed[-1], court="court", case_number="number", form="form", date="date")
    # A database may state the court and the number above the account.
    for field, line in _STATED.items():
        if stated := line.search(text, *sections["heading"]):
            found.setdefault(field, Span(*stated.span()))
    sections = {name: span for name, span in sections.items() if span.of(text).strip()}
    return Parts(
        dict(sorted(sections.items(), key=lambda item: item[1])), found | labels, procedure
    )


def digest_starts(text: str) -> list[int]:
    """Guiding cases are issued in batches. Each starts at its number, or at the title above it."""
    starts = [0]
    for facts, following in pairwise(m for m in _headings(text) if m[1] == "基本案情"):
        labels = [*_LABEL.finditer(text, facts.end(), following.start())]
        lines = (text.rfind("\n", 0, label.start()) + 1 for label in labels)
        if start := next((at for at in lines if "。" not in text[at : text.find("\n", at)]), 0):
            above = text.rfind("\n", 0, start - 1) + 1
            starts.append(above if text[start - 2] == "案" and text[start] == "（" else start)
    return starts


def _headings(text: str) -> list[re.Match[str]]:
    has_any = "案情" in text or "裁判摘要" in text or "关键词" in text or "裁判要" in text
    return list(_SECTION_HEADING.finditer(text)) if has_any else []


def _sections(text: str) -> dict[str, Span]:
    headings = _headings(text)
    if not any(heading[1] for heading in headings):
        return {}
    headings = headings[next(n for n, heading in enumerate(headings) if heading[1]) :]
    sections = {"heading": Span(0, headings[0].start())}
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    last = "heading"
    for heading, end in zip(headings, ends, strict=True):
        name = _SECTIONS.get(heading[1], last if last in ("verdict", "reasoning") else "history")
        if name == last or (name in sections and not heading[0].startswith("【")):
            sections[last] = Span(sections[last].start, end)
        elif name not in sections:
            sections[name], last = Span(heading.end(), end), name
    return sections


def _labels(text: str, heading: Span) -> dict[str, Span]:
    found = {}
    if label := _LABEL.search(text, *heading):
        found["guiding"] = Span(*label.span(1))
    if title := _TITLE.search(text, *heading):
        start, end = title.span("title")
        is_whole = start != title.start() or "诉" in title["title"] or title["title"] in text[end:]
        above = None if is_whole else _WRAPPED_TITLE.search(text, 0, start)
        found["title"] = Span(above.start() if above else start, end)
    return found


def _is_report(text: str, labels: dict[str, Span]) -> bool:
    """It has a title, and neither a judgment's heading nor its signatures."""
    if "title" not in labels or "。" in text[: labels["title"].start]:
        return False
    heading = layout.find_heading(text)
    is_signed = layout.find_signature(text) or layout.SIGNERS.search(text)
    return not is_signed and not (heading and heading["number"])


def _with_judgment(text: str, sections: dict[str, Span], labels: dict[str, Span]) -> Parts | None:
    """The gazette prints the supreme court's own judgments whole, below their holding."""
    own, found, _ = layout.judgment_parts(text)
    start = len(re.sub(r"中华人民共和国\n?\Z", "", text[: found["court"].start]))
    if "holding" in sections and sections["holding"].start < start:
        holding = Span(sections["holding"].start, min(start, sections["holding"].end))
        own = own | {"heading": sections["heading"], "holding": holding}
    elif "guiding" not in labels:
        return None
    return Parts(dict(sorted(own.items(), key=lambda item: item[1])), found | labels)


def _unheaded(text: str, sections: dict[str, Span], labels: dict[str, Span]) -> dict[str, Span]:
    """A gazette report heads only its holding, which ends where the parties are listed."""
    name = "holding" if "holding" in sections else "keywords"
    if name in sections:
        start, end = sections[name]
        body = _BODY.search(text, start, min(end, start + 2000)) if name == "holding" else None
        first = body.start() if body else text.find("\n", start, end) + 1 or end
        cuts = {name: Span(start, first)}
    else:
        first = max(span.end for span in labels.values())
        first = stated.end() if (stated := _BELOW_THE_TITLE.match(text, first)) else first
        end = sections["heading"].end if sections else len(text)
        cuts = {"heading": Span(0, first)}
    reasons = text.find("\n法院生效裁判认为", first, end) + 1 or end
    cuts["facts"] = Span(first, reasons)
    return cuts | ({"reasoning": Span(reasons, end)} if reasons < end else {})


def _own_instances(
    text: str, name: str, sections: dict[str, Span], labels: dict[str, Span]
) -> list[tuple[Instance, Span]]:
    """An account may go on to a suit of another kind, or to the sentence of another person."""
    kind = sections.get("keywords", Span(0, 0)).of(text)[:2]
    others = {"刑事", "民事", "行政"} - {kind} if kind in ("刑事", "民事", "行政") else set()
    person = labels.get("title", Span(0, 0)).of(text)[:2]
    is_accused = person and (f"被告人{person}" in text or f"嫌疑人{person}" in text)
    instances = list(find_instances(text, sections[name]))
    own = []
    for instance, following in zip_longest(instances, instances[1:]):
        span = Span(instance.start, following.start if following else sections[name].end)
        span = Span(span.start, decision_end(text, span, is_headed=name == "verdict"))
        told, form = span.of(text), instance.found.get("form", Span(0, 0)).of(text)
        is_anothers = (
            is_accused and "判处" in told and not re.search(f"{re.escape(person)}|维持", told)
        )
        if form[:2] not in others and (not is_anothers or "case_number" in instance.found):
            own.append((instance, span))
    return own


def _around(text: str, name: str, sections: dict[str, Span], told: list[Span]) -> dict[str, Span]:
    """The verdict is the last instance's alone. What led to it is the history."""
    start, verdict = sections[name].start, told[-1]
    if name != "facts":
        start = min(start, sections.get("history", verdict).start)
        is_between = any(start < other.start < sections[name].start for other in sections.values())
        start = sections[name].start if is_between else start
        return {"history": Span(start, verdict.start), "verdict": verdict}
    floor = told[-2].start if len(told) > 1 else start
    reasons = None if "reasoning" in sections else _REASONS.search(text, floor, verdict.start)
    reasoned = reasons.start() if reasons else verdict.start
    first = min(told[0].start, reasoned)
    cuts = {"facts": Span(start, first), "history": Span(first, reasoned), "verdict": verdict}
    return cuts | ({"reasoning": Span(reasoned, verdict.start)} if reasons else {})
