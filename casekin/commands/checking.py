"""The command that checks a draft's citations."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from casekin.commands.options import DEFAULT_LIBRARY, AsOfOption, JsonOption, LibraryOption
from casekin.commands.streams import inert, print_json, tell
from casekin.core import limits
from casekin.ingest.decoding import decode
from casekin.ingest.reading import read_one_text
from casekin.inspection import dated_law
from casekin.library import Library
from casekin.output.checks import check_json, check_lines, summary
from casekin.output.serialise import Serialiser


def check(
    file: Annotated[Path, typer.Argument(help="A text, Word, HTML or PDF file; - for stdin.")],
    as_of: AsOfOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Check a draft's provisions, cases and quotations. Exits with 1 if one is wrong."""
    with Library.open(library) as opened:
        found = opened.check(_piped() if str(file) == "-" else read_one_text(file), as_of=as_of)
        serialiser = Serialiser(dated_law(opened, found.as_of))
        if as_json:
            for citation in check_json(found, serialiser)["citations"]:
                print_json(citation)
        else:
            for line in check_lines(found, serialiser):
                print(inert(line))
    tell(summary(found))
    raise typer.Exit(bool(found.wrong))


def _piped() -> str:
    data = sys.stdin.buffer.read(limits.TEXT_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.TEXT_FILE_BYTES, "the_draft")
    return decode(data) if data else ""
