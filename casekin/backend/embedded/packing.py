"""Compress what the store keeps of a case. Each value has a checksum, as SQLite has none."""

import json
import sqlite3

import zstandard

from casekin.core.records import Document

_LEVEL = 4
_ENCODING = ("utf-16-le", "surrogatepass")  # Chinese is a third shorter than in UTF-8


def compress(data: bytes, like: bytes = b"") -> bytes:
    """What `data` shares with `like` takes no room."""
    return zstandard.ZstdCompressor(_LEVEL, _dictionary(like), write_checksum=True).compress(data)


def decompress(blob: bytes, like: bytes = b"") -> bytes:
    try:
        return zstandard.ZstdDecompressor(_dictionary(like)).decompress(blob)
    except zstandard.ZstdError as error:
        raise sqlite3.DatabaseError("part of a case is unreadable") from error


def pack(text: str) -> bytes:
    return compress(text.encode(*_ENCODING))


def unpack(blob: bytes) -> str:
    return decompress(blob).decode(*_ENCODING)


def pack_original(document: Document, text: str) -> bytes:
    """Little of it differs from the normalised `text`."""
    original = f"{json.dumps(document.stated)}\n{document.text}"
    return compress(original.encode(*_ENCODING), text.encode(*_ENCODING))


def unpack_original(blob: bytes, text: str) -> Document:
    stated, _, own = decompress(blob, text.encode(*_ENCODING)).decode(*_ENCODING).partition("\n")
    return Document("", own, stated=json.loads(stated))


def _dictionary(like: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(like, zstandard.DICT_TYPE_RAWCONTENT) if like else None
