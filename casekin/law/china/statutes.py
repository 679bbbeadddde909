"""Read acts, as Markdown or plain text, into articles under their headings."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Literal

from casekin.core.records import Article
from casekin.law.china.acts import act_name
from casekin.law.china.characters import plain_characters
from casekin.law.china.editions import LONGEST_WAIT
from casekin.law.china.markdown import front_matter, plain_lines
from casekin.law.china.numerals import DATE, NUMBER, read_date, read_number

_ARTICLE = re.compile(
    rf"[# ]*+[第笫弟]\s?({NUMBER})\s?条(?:之([一二三四五六七八九]))?+"
    r"(?!\s*(?:第.{1,3}[款项])?(?:修改为|增加[一第].?款|中的“))"  # an instruction to amend it
    r"(?P<gap>[：:]\s*|\s+|(?=【)|$)?"
)
_INSIDE_A_LINE = re.compile(rf"(?<=[。；）\s])第(?={NUMBER}条)")
# A narrow margin wraps an article's number: 第二条 / 之一, or 第一百二十 / 条.
_WRAPPED_NUMBER = re.compile(
    rf"(?m)^(?:第{NUMBER}条[^\S\n]*+\n?(?=之[一二三四五六七八九](?:[\s【]|$))"
    rf"|第{NUMBER}\n(?=(?:{NUMBER})?条))"
)
_DIVISIONS = ("编", "分编", "章", "节")
_DIVISION = re.compile(rf"第{NUMBER}(分编|编|章|节)(?:\s+|(?![的规第]))([^。；，：]*)$")
_NUMBERED_HEADING = re.compile(r"[一二三四五六七八九十]+、[^。；，：]{1,30}$")
_SUBHEADING = re.compile(r"（[一二三四五六七八九十]+）[^。；，：]{1,30}$")
_POINT = re.compile(r"([0-9]{1,3})\s?[.．、](?![0-9])\s*")
_HAS_POINTS = re.compile("(?!.*废止).*(?:纪要|规定|意见|解释)")
_ANNEX = re.compile(r"附件\s*[一1][：:]?$")  # the first of several, such as model forms
_COVER = re.compile("(?:修改|印发|批准)(《.*》).*的(?:决定|通知|决议)$")
_TITLE = re.compile(
    r"[^。，：0-9]{0,90}(?:法|法典|条例|解释|规定|意见|办法|通则|总则|规则|细则|决定|批复|安排)》?"
    r"(?:[（(].{1,14}[）)])?"
)
_NOT_TITLE = re.compile(r"[令号]$|公告$|^目录$|^.、")
_SENTENCE_ENDS = ("。", "；", "：", "）", "”")
_STATUSES: dict[str, Literal["in force", "amended", "repealed"]] = {
    "有效": "in force",
    "现行有效": "in force",
    "尚未生效": "in force",  # from its effective date
    "已修改": "amended",
    "已废止": "repealed",
    "已失效": "repealed",
}


def parse_statute(text: str, name: str) -> list[Article]:
    stated, text = front_matter(plain_characters(text))
    lines = list(_one_article_a_line(_unwrapped(plain_lines(text))))
    if "title" in stated:
        return list(_stated_acts(lines, stated))
    articles: list[Article] = []
    for preamble, body in _acts(lines):
        bare = [line.lstrip("# ") for line in preamble]
        # A second run of articles without a title is an annex, not an act.
        if title := _title(bare) or (None if articles else name):
            blank = Article(act_name(title), "", "", (), *_dates(bare, "" if articles else name))
            articles += _articles(preamble[1:] + body, blank)
    return articles


def division_kind(heading: str) -> Literal["part", "chapter", "topic"]:
    division = _DIVISION.match(heading)
    label = division[1] if division else heading[-1:]
    return "part" if label.endswith("编") else "topic" if label == "节" else "chapter"


def _unwrapped(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    return _WRAPPED_NUMBER.sub(lambda start: start[0].rstrip(), text).split("\n")


def _one_article_a_line(lines: list[str]) -> Iterator[str]:
    """Break a line before the article that is next in order, if no line starts with that."""
    starts = [(i, _number(m)) for i, line in enumerate(lines) if (m := _ARTICLE.match(line))]
    starts.reverse()
    last = (0, 0)
    for place, line in enumerate(lines):
        if starts and starts[-1][0] == place:
            last = starts.pop()[1]
        following, start = starts[-1][1] if starts else None, 0
        for mark in _INSIDE_A_LINE.finditer(line):
            article = _ARTICLE.match(line, mark.start())
            if not article or not _is_next(number := _number(article), last) or number == following:
                continue
            is_set_off = article["gap"] or line.startswith("【", article.end())
            fills_gap = line[mark.start() - 1] == "。" and following == (number[0] + 1, 0)
            if is_set_off or fills_gap:
                yield line[start : mark.start()].rstrip()
                last, start = number, mark.start()
        yield line[start:]


def _is_next(number: tuple[int, int], last: tuple[int, int]) -> bool:
    return number in ((last[0] + 1, 0), (last[0], last[1] + 1))


def _stated_acts(lines: list[str], stated: dict[str, str]) -> Iterator[Article]:
    """The act that front matter names, or those that it issues or reprints as amended."""
    title = re.sub("【.*】", "", stated["title"])
    cover = _COVER.search(title)
    titles = re.split("(?<=》)[和、](?=《)", cover[1]) if cover else [title]
    runs = list(_acts(lines))
    if not runs and _HAS_POINTS.match(titles[0]):
        runs = list(_acts(_points_as_articles(lines)))
    if re.search("(?:决定|通知|批复)$", title):  # these quote stray articles of other acts
        runs = [(preamble, body) for preamble, body in runs if _is_whole(body)]
    for own_title, (preamble, body) in zip(titles, runs, strict=False):
        bare = [line.lstrip("# ") for line in preamble]
        if cover or not any(map(_ANNEX.match, bare)):
            edition, in_force = _dates(bare, "")
            blank = Article(
                act_name(own_title),
                "",
                "",
                edition=read_date(stated.get("date", "")) or edition,
                in_force=read_date(stated.get("effective_date", "")) or in_force,
                status=_STATUSES.get(stated.get("status", "")),
            )
            yield from _articles(preamble + body, blank)


def _is_whole(body: list[str]) -> bool:
    numbers = [_number(article) for line in body if (article := _ARTICLE.match(line))]
    return numbers[:2] == [(1, 0), (2, 0)]


def _points_as_articles(lines: list[str]) -> list[str]:
    """Courts cite the points 1., 2., … of minutes (纪要) and older rules as articles."""
    numbers = [int(point[1]) for line in lines if (point := _POINT.match(line))]
    if numbers != list(range(1, len(numbers) + 1)):
        return []
    return [_POINT.sub(r"第\1条 ", line, count=1) if _POINT.match(line) else line for line in lines]


def _acts(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each act's preamble and body. The numbers start again after a table of contents, too."""
    found = [(i, _number(m)) for i, line in enumerate(lines) if (m := _ARTICLE.match(line))]
    starts = [
        i
        for place, (i, number) in enumerate(found)
        if not place or (number == (1, 0) and _is_set_off(lines[i]))
    ]
    preamble = lines[: starts[0]] if starts else []
    for start, end in pairwise([*starts, len(lines)]):
        body = lines[start:end]
        after = (
            list(takewhile(_may_precede_an_act, reversed(body)))[::-1] if end < len(lines) else []
        )
        if end == len(lines) or any("。" in line for line in body):
            yield preamble, body[: len(body) - len(after)]
            preamble = []
        preamble = preamble + after


def _is_set_off(line: str) -> bool:
    return (article := _ARTICLE.match(line)) is not None and article["gap"] is not None


def _may_precede_an_act(line: str) -> bool:
    return not _ARTICLE.match(line) and (not line.endswith("。") or "制定本" in line)


def _articles(lines: list[str], blank: Article) -> list[Article]:
    headings: dict[int, str] = {}
    bodies: dict[tuple[int, int], tuple[tuple[str, ...], list[str]]] = {}
    body: list[str] = []
    last = (0, 0)
    for line, following in pairwise([*lines, ""]):
        article = _ARTICLE.match(line)
        if article and _opens_article(article, last, body):
            last, body = _number(article), [line[article.end() :]]
            bodies[last] = (tuple(filter(None, headings.values())), body)
        elif (depth := _depth(line, following, body)) is not None:
            headings = {level: title for level, title in headings.items() if level < depth}
            headings[depth] = _heading(line.lstrip("# ").rstrip("。"))
            if headings[depth] == "附则" and not bodies:  # it ends the table of contents
                headings = {}
            body = []
        else:
            body.append(line.lstrip("# "))
    return [
        replace(
            blank,
            article="-".join(str(n) for n in number if n),
            text="\n".join(body).strip(),
            headings=path,
        )
        for number, (path, body) in bodies.items()
    ]


def _opens_article(article: re.Match[str], last: tuple[int, int], body: list[str]) -> bool:
    """A wrapped line may start with a cross-reference: 第五条所列情形."""
    number = _number(article)
    after_sentence = not body or body[-1].endswith(_SENTENCE_ENDS)
    next_in_order = _is_next(number, last) or not last[0]
    set_off = bool(article["gap"]) or article.string[article.end() :].startswith("【")
    return number > last and (
        set_off or (after_sentence and (next_in_order or article["gap"] == ""))
    )


def _number(article: re.Match[str]) -> tuple[int, int]:
    return read_number(article[1]) or 0, read_number(article[2] or "0") or 0


def _title(preamble: list[str]) -> str | None:
    """The first line that names an act, with the issuer's line above it joined on."""
    lines = [line for raw in preamble[:40] if not _NOT_TITLE.search(line := "".join(raw.split()))]
    joined = ("".join(lines[i : i + n]) for i in range(len(lines)) for n in (1, 2, 3))
    return next((t for t in joined if _TITLE.fullmatch(t) and not _DIVISION.match(t)), None)


def _dates(preamble: list[str], name: str) -> tuple[datetime.date | None, datetime.date | None]:
    """The edition's date, and the day from which it surely held."""
    history = takewhile(lambda line: not re.match("为|根据《|一、", line), preamble)
    text = "".join("".join([*history, "。", name]).split())
    dates = [date for found in re.findall(DATE, text) if (date := read_date(found))]
    if not dates:
        return None, None
    edition = max(dates)
    if re.search(rf"{edition.year}年{edition.month}月{edition.day}日起?施行", text):
        return edition, edition
    return edition, edition + LONGEST_WAIT if edition - min(dates) > LONGEST_WAIT else edition


def _depth(raw: str, following: str, body: list[str]) -> int | None:
    line = raw.lstrip("# ")
    if division := _DIVISION.match(line.rstrip("。") if raw.startswith("#") else line):
        return _DIVISIONS.index(division[1])
    if re.match(r"附\s*[则件]", line) and len(line) < 6:
        return 0
    if raw.startswith("# "):  # the Civil Code comes as a file for each book
        return 0 if line.endswith(("编", "总则")) else None
    # Items of a list are numbered like headings, but follow no full stop.
    after_stop = not body or body[-1].endswith("。")
    marked = raw.startswith("#") and not line.endswith(("。", "；"))
    if _SUBHEADING.match(line) and (marked or (after_stop and _ARTICLE.match(following))):
        return _DIVISIONS.index("节")
    numbered = _NUMBERED_HEADING.match(line) and (
        _ARTICLE.match(following) or (after_stop and _SUBHEADING.match(following))
    )
    return _DIVISIONS.index("章") if marked or numbered else None


def _heading(line: str) -> str:
    if division := _DIVISION.match(line):
        label = line[: division.end(1)]
        return f"{label} {''.join(division[2].split())}".strip()
    return "".join(line.split())
