"""What the files of `laws-official` say about editions and repeals."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from casekin.law.china.acts import act_name
from casekin.law.china.characters import plain_characters
from casekin.law.china.markdown import front_matter, plain_lines
from casekin.law.china.numerals import DATE, NUMBER, read_date, read_number
from casekin.law.china.statutes import parse_statute

_FOLDERS = ("法律", "行政法规", "司法解释", "宪法", "监察法规")
_TITLE = "《((?:[^《》]|《[^《》]*》)*)》"
_COVER = re.compile(f"(?:关于)?印发{_TITLE}的?通知$")
_LAPSED = re.compile("（(?:宣告)?失效）$")
_ARTICLE = re.compile(f"第{NUMBER}条|一、|#")
_COMMENCES = re.compile(f"自({DATE})起?[施实执试]行")
_AMENDS = re.compile(
    rf"第(?P<number>{NUMBER})条(?:之(?P<insert>[一二三四五六七八九]))?(?P<after>后)?"
)


@dataclass(frozen=True)
class Text:
    """One edition of one act."""

    act: str
    published: datetime.date
    start: datetime.date
    status: str
    articles: dict[str, str]
    history: tuple[datetime.date, ...]  # the days of its earlier editions, and last its own
    first_start: datetime.date | None  # the day that its last article gives
    lines: list[str]


class Repeal(NamedTuple):
    act: str
    day: datetime.date
    heirs: tuple[str, ...]


def texts(folder: Path) -> Iterator[Text]:
    """A decision that reprints an amended act gives both itself and that act."""
    for file in sorted(file for name in _FOLDERS for file in (folder / name).glob("*.md")):
        content = file.read_text("utf-8")
        stated, body = front_matter(plain_characters(content))
        if not (published := read_date(stated.get("date", ""))):
            continue
        lines = plain_lines(body)
        title, lapsed = _LAPSED.subn("", stated["title"])
        status = "已废止" if lapsed else stated.get("status", "")
        acts = {
            act: {article.article: article.text for article in articles}
            for act, articles in groupby(parse_statute(content, file.stem), lambda a: a.act)
        }
        for act, articles in (acts or {_issued(title): {}}).items():
            is_reprint = "修改" in title and act != act_name(title)
            history = () if is_reprint else _history(lines)
            closing = _COMMENCES.search("".join([*articles.values()][-2:]))
            first_start = read_date(closing[1]) if closing else None
            start = read_date(stated.get("effective_date", "")) or first_start or published
            yield Text(
                act,
                published,
                max(start, published),
                "" if is_reprint else status,
                articles,
                history,
                first_start,
                lines,
            )


def repeals(text: Text) -> Iterator[Repeal]:
    """Of whole acts: by an act's closing articles, or by a decision's list."""
    for article in [*text.articles.values()][-3:]:
        commences = _COMMENCES.search(article)
        day = (read_date(commences[1]) if commences else text.first_start) or text.start
        for sentence in re.findall("[^。；]*(?:同时|即行|予以)废止", article):
            if not re.search("不一致|抵触", sentence):
                for title in re.findall(f"{_TITLE}(?!(?:（[^（）]*）)?[第中的附])", sentence):
                    yield Repeal(_issued(title), day, (text.act,))
    if "废止" not in text.act:
        return
    lines = text.lines
    if "修改" in text.act:  # the list of repeals is its last annex
        annexes = [n for n, line in enumerate(lines) if "决定废止的" in line and len(line) < 30]
        lines = lines[annexes[-1] :] if annexes else []
    for line in lines:
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if len(cells) > 2 and cells[0].isdigit():
            title = re.split(r"\s附[一：]", cells[1])[0]
            heirs = re.findall(_TITLE, cells[-1]) if re.search("代替|取代|吸收", cells[-1]) else []
            yield Repeal(_issued(title), text.start, tuple(map(_issued, heirs)))
        elif listed := re.match(f"{NUMBER}、([^。：]{{4,60}}?)（(?:[0-9]{{4}}年|国)", line):
            yield Repeal(_issued(listed[1]), text.start, ())


def amended_articles(amendment: Text) -> list[str]:
    """What an amendment of the Criminal Law (刑法修正案) changes: `+` inserts, and `-` deletes."""
    changed = []
    for line in amendment.lines:
        if instruction := re.match(
            f"(?:{NUMBER}、|(?=为了))((?:将|在|删去|第|刑法|为了)[^“：]*)", line
        ):
            inserts = "后增加" in instruction[1] and "作为第" in instruction[1]
            for found in _AMENDS.finditer(instruction[1]):
                insert = f"-{read_number(found['insert'])}" if found["insert"] else ""
                number = f"{read_number(found['number'])}{insert}"
                if re.fullmatch(f"删去刑法{found[0]}。?", instruction[1]):
                    changed.append(f"-{number}")
                elif not found["after"]:
                    is_new = inserts and insert and "条后" in instruction[1].replace("之一后", "后")
                    changed.append(f"+{number}" if is_new else number)
    return list(dict.fromkeys(changed))


def _issued(title: str) -> str:
    """The act that a notice issues, or else the title's own."""
    cover = _COVER.search("".join(title.split()))
    return act_name(cover[1] if cover else title)


def _history(lines: list[str]) -> tuple[datetime.date, ...]:
    """From the note under the title: （1993年12月29日…通过 根据1999年12月25日…修正 …）."""
    preamble = "".join("".join(takewhile(lambda line: not _ARTICLE.match(line), lines)).split())
    note = re.search(f"（(?:{DATE}).*", re.sub(_TITLE, "", preamble))
    days: list[str] = []
    latest = None
    for word in re.findall(f"(?:{DATE})(?!起)|修[正订]|）", note[0] if note else ""):
        if word == "）":
            break
        if word[0] != "修":
            latest = word
        if latest and (not days or word[0] == "修"):
            days.append(latest)
    return tuple(sorted({day for written in days if (day := read_date(written))}))
