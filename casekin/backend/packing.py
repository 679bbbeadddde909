"""Compress the texts that the store keeps. Each value has a checksum, as SQLite has none."""

import codecs
import json
import sqlite3
import threading

import zstandard

from casekin.core.records import Document

_LEVEL = 4


class _Codec(threading.local):
    """Making one takes longer than a short value does, and it serves one thread at a time."""

    def __init__(self, like: bytes = b"") -> None:
        raw = zstandard.DICT_TYPE_RAWCONTENT
        dictionary = zstandard.ZstdCompressionDict(like, raw) if like else None
        self.compressor = zstandard.ZstdCompressor(_LEVEL, dictionary, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor(dictionary)


_PLAIN = _Codec()


def compress(data: bytes, like: bytes = b"") -> bytes:
    """What `data` shares with `like` takes no room."""
    return (_Codec(like) if like else _PLAIN).compressor.compress(data)


def decompress(blob: bytes, like: bytes = b"") -> bytes:
    try:
        return (_Codec(like) if like else _PLAIN).decompressor.decompress(blob)
    except zstandard.ZstdError as error:
        raise sqlite3.DatabaseError("a stored text is unreadable") from error


def pack(text: str) -> bytes:
    return compress(_encoded(text))


def unpack(blob: bytes) -> str:
    return _decoded(decompress(blob))


def pack_original(document: Document, text: str) -> bytes:
    """Little of it differs from the normalised `text`."""
    original = f"{json.dumps(document.stated)}\n{document.text}"
    return compress(_encoded(original), _encoded(text))


def unpack_original(blob: bytes, text: str) -> Document:
    stated, _, own = _decoded(decompress(blob, _encoded(text))).partition("\n")
    return Document("", own, stated=json.loads(stated))


def _encoded(text: str) -> bytes:
    """Chinese is a third shorter than in UTF-8."""
    return codecs.utf_16_le_encode(text, "surrogatepass")[0]


def _decoded(data: bytes) -> str:
    return codecs.utf_16_le_decode(data, "surrogatepass", True)[0]
