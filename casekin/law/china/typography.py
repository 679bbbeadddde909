"""Undo the accidents of how a judgment was typed, printed or copied."""

import re
from functools import lru_cache
from itertools import pairwise

from casekin.law.china.characters import plain_characters, simplified
from casekin.law.china.digest import MARKED_HEADING, SECTION_HEADING
from casekin.law.china.guiding import LABEL, guiding_number
from casekin.law.china.layout import (
    CASE_NUMBER,
    FORM,
    PARTY_ROLE,
    SIGNER,
    find_heading,
    find_signature,
)
from casekin.law.china.numerals import NUMBER
from casekin.law.unicode import unicode_form

_ASCII_MARK = re.compile(r"[();,:](?!(?<=[0-9][,:])[0-9]|(?<=:)//)")
_WIDE_MARKS = dict(zip("();,:", "（）；，：", strict=True))

_SPACED_OUT = re.compile(r"(?<!\S)[一-鿿〇○](?: [一-鿿〇○](?!\S))+")
_NEEDLESS_SPACE = re.compile(r" (?:(?<![0-9A-Za-z] )|(?![0-9A-Za-z]))")
# OpenLaw's exports put 、 where a line ended.
_COMMA_FOR_BREAK = re.compile(r"、(?<=[。，：；！？]、)|、(?<=。[”）]、)")
_PAGE_FURNITURE = re.compile(
    r"[-—–·][0-9]{1,3}[-—–·]|(?:[第共][0-9]{1,3}页[，/]?){1,2}|人民法院案例库"
)

# A printed page holds 26 characters a line or more; headings and signatures are shorter.
_SHORTEST_WRAPPED_LINE = 20
_NARROWEST_COLUMN = 14  # as on a phone
_ENDS_PARAGRAPH = re.compile(rf"(?:[。：；！？][”）]?|发布）|{FORM}(?:（.{{1,4}}）)?)$")
_STARTS_PARAGRAPH = re.compile(
    rf"""{PARTY_ROLE}(?:：|[^，。]{{2,12}}，[男女]) | 本院认为 | {SIGNER}：?[^，。]{{2,4}}$
    | {SECTION_HEADING} | —— | [一二再]审： | [^，。]{{2,25}}法院$
    | [刑民行][事政].{{0,6}}{FORM}$ | {CASE_NUMBER}$ | {LABEL}(?:：|$) | 【[一-鿿]{{4,16}}】$""",
    re.VERBOSE,
)
_BEFORE_A_HEADING = re.compile(rf"(?<=.)(?<!^.、)(?={MARKED_HEADING})", re.MULTILINE)
_TITLE_ENDS = re.compile(r"(?<![一立本该涉在到作破报归投答方档])案(?:【.{2,4}】)?$")

_NOTE = re.compile(r"（[^（）0-9]{1,8}）")

_ADVERTISEMENT = re.compile(
    r"""更多(?:数据|内容|案例|文书|精彩) | 来[源自]： | (?:关注)?(?:微信)?公众号 | 关注微信
    | https?:// | www\. | 马克数据 | 扫描二维码 | 版权所有 | 免责声明
    | 本(?:文|文书|文档|内容)(?:由|来)
    | (?:来[源自]|百度|搜索|扫码|广告)(?!.*[。；：]$)  # a law's sentences have these words too""",
    re.VERBOSE,
)
# An annex's heading, act, article or item, to the end of its last sentence.
_ANNEXED = re.compile(
    rf"(?:附|《|中华人民共和国|第{NUMBER}条|（{NUMBER}）|{NUMBER}[、.])(?:.*[。；]”?|.*》|.*)"
)
_SITE_NAME = re.compile(r"(?<=。)\n?[^。\n]{0,30}(?:www\.|https?://|公众号|数据网)[^。\n]{0,40}$")
_SITE_NOTICE = re.compile(r"\n?(?:公告\n?)?一、本裁判文书库公布的裁判文书")

# People leave out the brackets, 字, 第, 号 and zeros, and add the court or the form.
_TYPED_NUMBER = re.compile(
    r"((?:19|20)[0-9]{2})((?:[^\W0-9年][^\W年]{0,9}?)?[刑民行执赔商知破][^\W0-9]{0,4}?)字?第?0*"
    r"([0-9]+(?:-[0-9]+)?)(?=号|$)号?(之.)?"
)
_LONGEST_WITH_NUMBER = 45


def normalise(text: str) -> str:
    """One paragraph a line, with Chinese punctuation and ASCII letters and digits."""
    text = _ASCII_MARK.sub(lambda mark: _WIDE_MARKS[mark[0]], plain_characters(text))
    text = _COMMA_FOR_BREAK.sub("\n", text)
    text = "\n".join(_paragraphs(_lines(text)))
    if "案情" in text or "裁判摘要" in text:  # a digest may have its headings within a line
        text = _BEFORE_A_HEADING.sub("\n", text)
    return _without_advertisement(_with_heading_set_off(text))


@lru_cache(maxsize=256)  # a search asks for each hit's numbers several times
def name_key(name: str) -> str:
    """Letters and digits alone; and of a name that holds a case's number, just that number."""
    key = simplified(re.sub(r"[^\w-]+|_", "", unicode_form("NFKC", name))).casefold()
    number = _TYPED_NUMBER.search(key) if len(key) <= _LONGEST_WITH_NUMBER else None
    return "".join(number.groups("")) if number else guiding_number(key) or key.replace("-", "")


def is_case_number(name: str) -> bool:
    key = name_key(name)
    return bool(_TYPED_NUMBER.fullmatch(key) or guiding_number(key))


def _lines(text: str) -> list[str]:
    if "\n" not in text.strip():
        text = text.replace("\\r", "").replace("\\n", "\n")  # as a database dump writes breaks
    lines = [" ".join(words) for line in text.splitlines() if (words := line.split())]
    if len(lines) <= 3:
        # Data sets flatten a judgment to one line, with a space for each break.
        flat = _SPACED_OUT.sub(lambda run: run[0].replace(" ", ""), "\n".join(lines))
        lines = re.split(r"\n| (?<![0-9A-Za-z] )", flat)
    lines = [_NEEDLESS_SPACE.sub("", line) if " " in line else line for line in lines]
    return [line for line in lines if line and not _PAGE_FURNITURE.fullmatch(line)]


def _paragraphs(lines: list[str]) -> list[str]:
    widest = max(map(len, lines), default=0)
    narrow = len(lines) > 10 and _NARROWEST_COLUMN <= widest < _SHORTEST_WRAPPED_LINE + 3
    full = widest - 3 if narrow else _SHORTEST_WRAPPED_LINE
    paragraphs: list[list[str]] = []
    is_head = True
    for before, line in pairwise(["", *lines]):
        is_head = is_head and "。" not in before
        is_title = is_head and _TITLE_ENDS.search(before)
        if before and not is_title and _continues(before, line, full):
            joint = before[-1] + line[0]
            between_words = joint.isascii() and joint.isalpha()
            paragraphs[-1].append(" " + line if between_words else line)
        else:
            paragraphs.append([line])
    return ["".join(parts) for parts in paragraphs]


def _continues(previous: str, line: str, full: int) -> bool:
    if line[0] in "，。、；：）》”" or previous[-1] in "，、《（“":
        return True
    return (
        len(previous) >= full
        and not _ENDS_PARAGRAPH.search(previous[-16:])
        and not _STARTS_PARAGRAPH.match(line)
    )


def _with_heading_set_off(text: str) -> str:
    """Some exports keep no breaks at all."""
    if not (heading := find_heading(text)):
        return text
    for end in sorted({heading.end(part) for part in ("court", "form", "number")}, reverse=True):
        if 0 < end < len(text) and text[end] != "\n" and not _NOTE.match(text, end):
            text = f"{text[:end]}\n{text[end:].removeprefix('、')}"
    return text


def _without_advertisement(text: str) -> str:
    """Drop what a site added below the judges' signatures. An annex (附) stays."""
    signature = find_signature(text)
    if not signature:
        return _SITE_NAME.sub("", text) if find_heading(text) else text
    body, tail = text[: signature.end()], text[signature.end() :]
    lines = _SITE_NOTICE.split(tail, maxsplit=1)[0].split("\n")
    while lines and len(last := lines[-1]) < 100:
        annexed = _ANNEXED.match(last)
        if not (found := _ADVERTISEMENT.search(last, annexed.end() if annexed else 0)):
            break
        lines.pop()
        if annexed:
            lines.append(annexed[0])
        elif re.match(SIGNER, last):
            lines.append(last[: found.start()].rstrip("-—（【"))
    return body + "\n".join(lines)
