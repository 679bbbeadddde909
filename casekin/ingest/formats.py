"""The text of a file that holds one document: plain text, HTML, Word or PDF."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest.decoding import decode
from casekin.ingest.files import HAS_PASSWORD, ZIP_ERRORS, File
from casekin.ingest.pdf import pdf_text

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".htm", ".html", ".xhtml", ".shtml")
_OFFICE_SUFFIXES = (".doc", ".docx", ".wps", ".rtf", ".pdf")
STATUTE_SUFFIXES = (*_TEXT_SUFFIXES, *_OFFICE_SUFFIXES, ".xml")
TABLE_SUFFIXES = (".json", ".jsonl", ".csv")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(r"<(?:!doctype|html|body|div|p|br|table|span|meta|pre)\b[^<>]{0,2000}>", re.I)
_NOT_CONTENT = "script style noscript title nav aside footer select button".split()
_BLOCKS = "p,div,br,tr,li,h1,h2,h3,h4,h5,h6,pre,section,article,center,blockquote,dd,dt"


def read_text(file: File) -> str:
    """Go by the first bytes, since a court's `.doc` is often HTML."""
    with file.open() as stream:
        magic = stream.read(8)
    if file.suffix not in _TEXT_SUFFIXES + _OFFICE_SUFFIXES:
        raise InputError(Message("unknown_format", suffix=file.suffix))
    if magic.startswith(b"%PDF"):
        return pdf_text(file.read(limits.FILE_BYTES))
    if magic.startswith(b"PK\x03\x04"):
        return _docx_text(file.read(limits.FILE_BYTES))
    if magic.startswith(_COMPOUND_FILE):
        check_password(file.read(limits.FILE_BYTES))
        raise InputError(Message("binary_doc"))
    if magic.startswith((b"{\\rtf", b"MIME-Ver")):
        raise InputError(Message("rtf"))
    if file.suffix in (".pdf", ".docx") and magic:
        raise InputError(Message("wrong_content", suffix=file.suffix))
    return plain(decode(file.read(limits.TEXT_FILE_BYTES)))


def read_statute(file: File) -> str:
    """Akoma Ntoso keeps its markup, which is the act's structure, and a table keeps its rows."""
    is_structured = file.suffix in (".xml", *TABLE_SUFFIXES)
    return decode(file.read(limits.TEXT_FILE_BYTES)) if is_structured else read_text(file)


def plain(text: str) -> str:
    """The text without its HTML markup, if it has any."""
    if not _MARKUP.search(text):
        return text
    from selectolax.lexbor import LexborHTMLParser

    # In a page a break in the source is a space; in a text with a few stray tags it is a break.
    is_page = text.lstrip().startswith("<") and not re.search("<pre|pre-(?:wrap|line)", text, re.I)
    page = LexborHTMLParser(re.sub(r"[\r\n]+", " ", text) if is_page else text)
    page.strip_tags(_NOT_CONTENT)
    for item in reversed(page.css("li")):
        if (link := item.css_first("a")) and link.text(strip=True) == item.text(strip=True):
            item.decompose()  # of a menu, or a list of other cases
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    for cell in page.css("td,th"):
        cell.insert_after(" ")
    return page.body.text() if page.body else ""


def check_password(data: bytes) -> None:
    """Office wraps an encrypted file in the old binary container."""
    if data.startswith(_COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(HAS_PASSWORD)


@contextmanager
def open_office_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Damage may show only when a member is read."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            allowance = min(limits.zip_allowance(len(data)), 4 * limits.FILE_BYTES)
            limits.check_expansion(size, allowance)
            yield archive
    except (*ZIP_ERRORS, OSError) as error:
        raise InputError(Message("file_damaged")) from error


def _docx_text(data: bytes) -> str:
    import docx

    with open_office_zip(data):
        try:
            body = docx.Document(io.BytesIO(data)).element.body
        except Exception as error:  # python-docx lets the errors of zipfile and lxml through
            raise InputError(Message("not_word", cause=error)) from error
    # `Paragraph.text` would leave out tables, tracked insertions and the smart tags around dates.
    kept = "[not(ancestor::*[local-name()='Fallback' or local-name()='moveFrom'])]"
    nodes = body.xpath(f"(.//w:p | .//w:t | .//w:br | .//w:cr | .//w:r/w:tab){kept}")
    marks = {"p": "\n", "br": "\n", "cr": "\n", "tab": " "}
    return "".join(marks.get(node.tag.partition("}")[2]) or node.text or "" for node in nodes)
