"""The text of a file that holds one document: plain text, HTML, Word, RTF or PDF."""

import re
from functools import partial

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest import markup, office, worker
from casekin.ingest.decoding import decode
from casekin.ingest.files import File, Text
from casekin.ingest.pdf import read_pdf
from casekin.ingest.word import docx_text, rtf_text

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".htm", ".html", ".xhtml", ".shtml")
_OFFICE_SUFFIXES = (".doc", ".docx", ".wps", ".rtf", ".pdf", ".mht", ".mhtml")
STATUTE_SUFFIXES = (*_TEXT_SUFFIXES, *_OFFICE_SUFFIXES, ".xml")
TABLE_SUFFIXES = (".json", ".jsonl", ".csv")
_HEAD_BYTES = 1024  # a PDF's header may be anywhere in these
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")


def read_text(file: File) -> Text:
    """Go by the first bytes, since a court's `.doc` is often HTML."""
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES)
    if file.suffix not in _TEXT_SUFFIXES + _OFFICE_SUFFIXES:
        raise InputError(Message("unknown_format", suffix=file.suffix))
    is_word = head.startswith((office.ZIP_FILE, office.COMPOUND_FILE)) or _RTF.match(head)
    if head.startswith(b"%PDF") or (file.suffix == ".pdf" and b"%PDF-" in head):
        worker.allow(limits.PDF_SECONDS_PER_MB * file.weight / limits.MB)
        text, notes, is_ocr = read_pdf(file.read(limits.FILE_BYTES), _allow_ocr)
        return Text(text, notes, (("ocr", "yes"),) if is_ocr else ())
    if file.suffix in (".pdf", ".docx") and head and not is_word:
        raise InputError(Message("wrong_content", suffix=file.suffix))
    return _text_of(file.read(limits.FILE_BYTES if is_word else limits.TEXT_FILE_BYTES))


def read_statute(file: File) -> Text:
    """Akoma Ntoso keeps its markup, which is the act's structure, and a table keeps its rows."""
    if file.suffix in (".xml", *TABLE_SUFFIXES):
        return Text(decode(file.read(limits.TEXT_FILE_BYTES)))
    return read_text(file)


def _allow_ocr(pages_done: int) -> None:
    worker.extend(limits.OCR_SECONDS_PER_PAGE)
    worker.allow(memory=limits.OCR_BYTES)


def _text_of(data: bytes, depth: int = 0) -> Text:
    if depth > limits.ZIP_NESTING:
        raise InputError(Message("zip_nested", limit=limits.ZIP_NESTING))
    if data.startswith(office.COMPOUND_FILE):
        data = office.as_docx(data)
    if data.startswith(office.ZIP_FILE):
        return docx_text(data, partial(_text_of, depth=depth + 1))
    if rtf := _RTF.match(data):
        return rtf_text(data[rtf.end() :])
    return Text(markup.plain(markup.source(data)))
