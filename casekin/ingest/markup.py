"""The text and the tables of HTML. No tree is built, since a small page can make a huge one."""

import email
import email.policy
import re
from collections.abc import Mapping
from typing import Any

from casekin.ingest.decoding import decode

_MARKUP = re.compile(r"<(?:!doctype|html|body|div|p|br|table|span|meta|pre)\b[^<>]{0,2000}>", re.I)
_WEB_ARCHIVE = re.compile(rb"(?:\xef\xbb\xbf)?(?:MIME-Version:|From: [<\"]|Message-ID:)", re.I)
_NOT_CONTENT = set("script style noscript title nav aside footer select button xml".split())
_BLOCKS = set(
    "p div br tr li h1 h2 h3 h4 h5 h6 pre section article center blockquote dd dt".split()
)
_CELLS = ("td", "th")
_WIDEST_SPAN = 1000  # as in a browser


class _Text:
    """A target for lxml's parser, which pairs each start with an end."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._hidden = self._links = 0  # how many such elements are open
        self._words = [0, 0]  # how many pieces had words, outside links and inside them
        self._items: list[tuple[int, list[int]]] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._hidden += tag in _NOT_CONTENT
        self._links += tag == "a"
        if tag == "li":
            self._items.append((len(self.pieces), [*self._words]))
        if tag in _BLOCKS:
            self.data("\n")

    def end(self, tag: str) -> None:
        self._hidden -= tag in _NOT_CONTENT
        self._links -= tag == "a"
        if tag == "li":
            start, (outside, inside) = self._items.pop()
            if self._words == [outside, inside + 1]:  # of a menu, or a list of other cases
                del self.pieces[start:]
                self._words[1] = inside
        if tag in _BLOCKS or tag in _CELLS:
            self.data(" " if tag in _CELLS else "\n")

    def data(self, text: str) -> None:
        if not self._hidden:
            self.pieces.append(text)
            self._words[self._links > 0] += not text.isspace()

    def close(self) -> None:
        pass


class _Tables(_Text):
    """A table inside a cell is part of that cell's text."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[str]]] = []
        self._cells: list[tuple[int, int]] = []  # where each open one starts, and its width

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        if tag in _CELLS:
            span = attributes.get("colspan", "")[:4]
            width = min(int(span), _WIDEST_SPAN) if span.isdecimal() else 1
            self._cells.append((len(self.pieces), width))
        elif not self._cells and tag == "table":
            self.tables.append([])
        elif not self._cells and tag == "tr" and self.tables:
            self.tables[-1].append([])

    def end(self, tag: str) -> None:
        super().end(tag)
        if tag in _CELLS:
            start, width = self._cells.pop()
            if not self._cells and self.tables and self.tables[-1]:
                self.tables[-1][-1] += ["".join(self.pieces[start:]).strip(), *[""] * (width - 1)]


def is_page(head: bytes) -> bool:
    """Whether a file starts with a tag, in any encoding, or is a web archive."""
    start = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0\t\r\n ")
    return start.startswith(b"<") or bool(_WEB_ARCHIVE.match(head))


def plain(text: str) -> str:
    """The text without its HTML markup, if it has any."""
    if not _MARKUP.search(text):
        return text
    # In a page a break in the source is a space; in a text with a few stray tags it is a break.
    is_whole = text.lstrip().startswith("<") and not re.search("<pre|pre-(?:wrap|line)", text, re.I)
    _parse(re.sub(r"[\r\n]+", " ", text) if is_whole else text, target := _Text())
    return "".join(target.pieces)


def tables(text: str) -> list[list[list[str]]]:
    """Each table's rows. A program that exports one leaves a cell's line breaks as they are."""
    _parse(text, target := _Tables())
    return target.tables


def source(data: bytes) -> str:
    """A file as text; and of a web archive (MHTML), its page."""
    if _WEB_ARCHIVE.match(data):
        archive = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.compat32
        )
        pages = (part for part in archive.walk() if part.get_content_type() == "text/html")
        contents = (page.get_payload(decode=True) for page in pages)
        if found := [decode(content) for content in contents if isinstance(content, bytes)]:
            return "\n".join(found)
    return decode(data)


def _parse(text: str, target: Any) -> None:
    from lxml import etree

    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    etree.fromstring(text.replace("\0", "").encode(errors="ignore"), parser)
