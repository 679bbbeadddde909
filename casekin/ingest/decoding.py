"""Bytes to text: one call of charset-normalizer, and a check that its answer is not garbled."""

import io
import math
import re
from collections.abc import Iterator
from typing import IO

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message

_WESTERN = ["cp1252", "latin_1"]
_ENCODINGS = ["utf_8", "gb18030", "utf_16", "utf_16_le", *_WESTERN]
# Any bytes decode as Latin-1. Damaged Chinese has runs like these, and noise has control codes.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{10}|[\x00-\x08]")
# Where a sample may be cut: such a byte at an odd offset ends a character in all these encodings.
# A line feed at any offset will not do, since UTF-16 has that byte inside 上 and 《.
_ENDS_A_CHARACTER = re.compile(rb"[\x00-\x2f]")
_UTF8_BY_CHANCE = 8  # bytes: a word or two of GBK, such as 医院, may be valid UTF-8


def decode(data: bytes) -> str:
    return _read(data)[0]


def decode_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of a file too large to hold, in the encoding of its first ones."""
    head = stream.read(limits.TEXT_FILE_BYTES)
    cut = _ENDS_A_CHARACTER.search(head[1::2], limits.MB // 2)
    sample = head[: 2 * cut.end()] if cut else head
    stream.seek(0)
    text = io.TextIOWrapper(stream, _read(sample)[1], newline="")
    try:
        while line := text.readline(limits.TEXT_FILE_BYTES + 1):
            limits.check_bytes(len(line), limits.TEXT_FILE_BYTES, "a_line")
            yield line.removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(Message("rest_unread", cause=Message("not_text"))) from error


def _read(data: bytes) -> tuple[str, str]:
    import charset_normalizer

    # Its own test for noise is off, since it rejects judgments with names like 王×.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, steps=1
    )
    # Its ranking would read some short UTF-8, such as 继续追缴, as GB18030.
    for match in sorted(matches, key=lambda match: match.encoding != "utf_8"):
        text = str(match)
        is_certain = match.bom or (match.encoding == "utf_8" and len(data) > _UTF8_BY_CHANCE)
        is_noise = match.encoding in _WESTERN and _NOT_WESTERN.search(data)
        if not (is_noise or _is_garbled(text, any_script=is_certain)):
            return text, match.encoding
    raise InputError(Message("not_text"))


def _is_garbled(text: str, *, any_script: bool) -> bool:
    """Almost any bytes decode as UTF-16 or GB18030, but into rare characters.

    GB2312 holds the common ones: over 99% of a simplified text, and 65% of a traditional one.
    """
    sample = "".join(text[:4000].split())
    common = sample if any_script else sample.encode("gb2312", "ignore").decode("gb2312")
    return sample.count("\0") > 0.02 * len(sample) or len(common) < 0.55 * len(sample)
