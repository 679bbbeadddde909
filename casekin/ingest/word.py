"""The text of a Word or RTF file. No picture is opened, so a lost one costs nothing."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest.files import Text
from casekin.ingest.numbering import Numbering, attribute
from casekin.ingest.office import open_office_zip

_MARKS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# A drawing's second copy, tracked removals, the readings above characters, and tab stops.
_LEFT_OUT = ("Fallback", "moveFrom", "del", "rt", "pPr")

# striprtf would drop automatic numbers, keep tracked deletions, and add the addresses of links.
_RTF_WORD = re.compile(r"\\\\|\\(listtext|pntext|deleted|cell|nestcell|fldinst)(?![a-z0-9]) ?")
_RTF_INSTEAD = {"listtext": "", "pntext": "", "deleted": r"\*", "fldinst": r"\*"}


class _Link(NamedTuple):
    kind: str
    part: str


def docx_text(data: bytes, read_embedded: Callable[[bytes], Text]) -> Text:
    """`read_embedded` is for a file inside this one (`altChunk`): HTML, RTF, text or Word."""
    with open_office_zip(data) as archive:
        package = _Package(archive)
        main = _part_of("officeDocument", package.links("")) or "word/document.xml"
        links = package.links(main)
        if (root := package.xml(main)) is None or (body := root.find("{*}body")) is None:
            raise InputError(Message("not_word"))
        rules = package.xml(_part_of("numbering", links))
        styles = None if rules is None else package.xml(_part_of("styles", links))
        numbering, notes = Numbering(rules, styles), list[str]()

        def embedded(element: Any) -> str:
            link = links.get(attribute(element, "id"))
            try:
                if (content := link and package.read(link.part)) is None:
                    raise InputError(Message("file_damaged"))
                found = read_embedded(content)
            except InputError as error:
                notes.append(Message("note_part_unread", cause=error))
                return ""
            notes.extend(found.notes)
            return f"\n{found.text}\n"

        return Text("".join(_pieces(body, numbering, embedded)), tuple(dict.fromkeys(notes)))


def rtf_text(data: bytes) -> Text:
    from striprtf.striprtf import rtf_to_text

    def instead(word: re.Match[str]) -> str:
        return _RTF_INSTEAD.get(word[1], r"\par ") if word[1] else word[0]

    source = _RTF_WORD.sub(instead, data.decode("latin-1"))
    if "\\bin" not in source:  # some programs leave their code page's bytes unescaped
        source = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    if not data.rstrip(b"\0\r\n\t ").endswith(b"}"):
        raise InputError(Message("file_damaged"))
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    is_partial = "\ufffd" in text or "\\shptxt" in source
    return Text(text.replace("\u2011", "-"), (Message("note_rtf"),) if is_partial else ())


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._entries = {e.filename.replace("\\", "/").lower(): e for e in archive.infolist()}

    def read(self, part: str | None) -> bytes | None:
        if not (entry := self._entries.get((part or "").lower())):
            return None
        limits.check_bytes(entry.file_size, limits.FILE_BYTES)
        return self._archive.read(entry)

    def xml(self, part: str | None) -> Any:
        from lxml import etree

        if (content := self.read(part)) is None:
            return None
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            return etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            raise InputError(Message("file_damaged")) from error

    def links(self, part: str) -> dict[str | None, _Link]:
        folder, name = posixpath.split(part)
        root = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            link.get("Id"): _Link(
                link.get("Type", "").rpartition("/")[2], _resolved(folder, link.get("Target", ""))
            )
            for link in ([] if root is None else root.iterfind("{*}Relationship"))
        }


def _resolved(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")


def _part_of(kind: str, links: dict[str | None, _Link]) -> str | None:
    return next((link.part for link in links.values() if link.kind == kind), None)


def _pieces(body: Any, numbering: Numbering, embedded: Callable[[Any], str]) -> Iterator[str]:
    from lxml import etree

    elements = etree.iterwalk(body, events=("start",), tag="*")
    for _, element in elements:
        match element.tag.rpartition("}")[2]:
            case "t":
                yield element.text or ""
            case "p":
                yield "\n" + numbering.label(element)
            case "altChunk":
                yield embedded(element)
            case name if name in _MARKS:
                yield _MARKS[name]
            case name if name in _LEFT_OUT:
                elements.skip_subtree()
