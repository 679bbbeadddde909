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
EMPTY_CELLS = 10_000_000  # in a workbook, up to the last used row and column of each sheet
ZIP_NESTING = 3
ZIP_EXPANSION = 200  # judgments shrink about fivefold
ZIP_ALLOWANCE_BYTES = 64 * MB  # a zip may expand to this size whatever its own

# What a worker may use for one file or text, in processor time and in added memory.
TASK_SECONDS = 5
TASK_BYTES = 640 * MB
# A larger one gets about five times the time that the slowest honest file of its size needed.
SECONDS_PER_MB = 4
TABLE_SECONDS_PER_MB = 20  # a megabyte may hold 40,000 rows
PDF_SECONDS_PER_MB = 60
OCR_SECONDS_PER_PAGE = 30  # a full page takes about 6
OCR_BYTES = 1536 * MB  # it takes about 850 MB, however many pages there are
LIBREOFFICE_SECONDS = 15  # its first start takes several
BYTES_PER_BYTE = 100
SECONDS_PER_CHARACTER = 10 / 1_000_000  # to parse a text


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
