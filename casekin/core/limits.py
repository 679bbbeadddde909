"""The limits on input. Each lies well above real use, and is checked before the work it bounds."""

from casekin.core.errors import InputError
from casekin.core.messages import Message

MB = 1024 * 1024

TEXT_CHARACTERS = 2_000_000  # LeCaRD's longest judgment has 99,163
STATUTE_CHARACTERS = 10_000_000  # with its markup
QUERY_CHARACTERS = 200_000
TEXT_FILE_BYTES = 32 * MB  # one judgment as text or HTML, or one line of CSV or JSON Lines
FILE_BYTES = 512 * MB  # any other file that is read whole
STREAM_BYTES = 16 * 1024 * MB  # CSV, TSV, JSON Lines and zip, which are read piece by piece
SHEET_CELLS = 50_000_000
ZIP_NESTING = 3
ZIP_EXPANSION = 200  # judgments shrink about fivefold
ZIP_ALLOWANCE_BYTES = 64 * MB  # a zip may expand to this size whatever its own


def check_bytes(size: int, limit: int, what: str = "the_file") -> None:
    if size > limit:
        raise InputError(Message("too_large", what=Message(what), megabytes=limit // MB))


def check_characters(length: int, limit: int, what: str = "the_text") -> None:
    if length > limit:
        raise InputError(Message("too_long", what=Message(what), limit=limit))


def zip_allowance(packed_size: int) -> int:
    return min(STREAM_BYTES, max(ZIP_ALLOWANCE_BYTES, packed_size * ZIP_EXPANSION))


def check_expansion(size: int, allowance: int) -> None:
    if size > allowance:
        raise InputError(Message("zip_too_large", size=size // MB, limit=allowance // MB))
