"""The commands that erase cases, back a library up, and allow an address."""

from pathlib import Path
from typing import Annotated

import typer

from casekin.backend.elastic.cases import allow_cluster
from casekin.commands.options import DEFAULT_LIBRARY, SERVER, CaOption, JsonOption, LibraryOption
from casekin.commands.streams import print_json, tell
from casekin.ingest.llm_pass import allow_llm
from casekin.library import Library


def remove(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Ids or case numbers.")
    ] = None,
    finish: Annotated[
        bool, typer.Option("--finish", help="Erase what an earlier removal had to leave.")
    ] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Erase cases from the library, and their words from its models and caches."""
    if not (ids or finish):
        raise typer.BadParameter("give the cases' ids or numbers")
    with Library.open(library) as opened:
        removal = opened.remove(*ids or ())
    for case_id in removal.ids if as_json else ():
        print_json({"id": case_id, "status": "removed"})
    if removal.ids:
        tell(
            f"{len(removal.ids):,} removed; their own files and any backups still have them, "
            "and ingesting those files again would bring them back"
        )
    elif removal.is_finished:
        tell("nothing is left to erase")
    for note in removal.notes:
        tell(f"note: {note}")
    raise typer.Exit(not removal.is_finished)


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Save the library as it is now, even while it is in use."""
    with Library.open(library) as opened:
        opened.backup(file)
    tell(f"wrote {file}; to use it, unzip it into a new folder, and give that as --library")


def allow(
    llm: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")
    ] = None,
    server: Annotated[str | None, SERVER] = None,
    ca: CaOption = None,
) -> None:
    """Let your keys, queries and judgments go to an address that a library names."""
    if not (llm or server) or (ca and not server):
        raise typer.BadParameter("give --llm, or --server with any --ca")
    if llm:
        allow_llm(llm)
    if server:
        allow_cluster(server, ca)
    tell("allowed, for every library that you open on this machine")
