"""The `casekin` command: parse arguments, call the `Library`, hand the result to a layout."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from casekin.commands import (
    browsing,
    checking,
    evaluation,
    graph,
    ingesting,
    layouts,
    searching,
    tending,
    training,
)
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    AsOfOption,
    DeviceOption,
    JsonOption,
    LibraryOption,
)
from casekin.commands.streams import inert, print_json, shown_progress, tell, told_warnings
from casekin.core.errors import CasekinError, UnknownCaseError
from casekin.core.home import token_file
from casekin.datasets import demo as demo_data
from casekin.ingest.parser import COLLECT_EVERY
from casekin.inspection import dated_law
from casekin.library import Library
from casekin.output.dossier import gather
from casekin.output.serialise import Serialiser

app = typer.Typer(
    help="Find the judgments most like a case, the provisions that apply, and the reasons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(evaluation.app, name="eval")
app.add_typer(graph.app, name="graph")
app.add_typer(training.app, name="train")


def main() -> None:
    gc.set_threshold(COLLECT_EVERY)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a GBK console lacks some characters
    try:
        with told_warnings():
            app()
    except CasekinError as error:
        tell(f"error: {error}")
        sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("casekin", version("casekin"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command()
def demo(library: LibraryOption = Path("casekin-demo"), as_json: JsonOption = False) -> None:
    """Build a library of 40 fictional judgments, and search it."""
    with Library.open(library, create=True) as opened:
        with shown_progress() as progress:
            demo_data.load_demo(opened, progress)
        result = opened.search(demo_data.QUERY, k=3)
        tell("The demo's judgments are fictional, and were written by a language model.")
        searching.print_result(
            dated_law(opened), searching.ONLY_QUERY, result, as_json, demo_data.QUERY
        )
    tell(f'Try your own: casekin search --library "{library}" "朋友借钱到期不还"')


app.command()(ingesting.ingest)
app.command()(ingesting.push)
app.command()(ingesting.share)
app.command()(searching.search)
app.command()(searching.statutes)
app.command()(searching.compare)
app.command()(checking.check)


app.command("list")(browsing.list_cases)
app.command()(browsing.facets)
app.command()(browsing.stats)


@app.command()
def show(
    case_id: Annotated[
        str, typer.Argument(metavar="ID", help="An id, a case number or a provision.")
    ],
    original: Annotated[
        bool, typer.Option("--original", help="Give the text as its file had it.")
    ] = False,
    as_of: AsOfOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Show a judgment with the articles that it applies, or a provision such as 民法典:577."""
    with Library.open(library) as opened:
        law = dated_law(opened, as_of)
        try:
            dossier, text = opened.read(
                lambda own: (
                    gather(own, case_id, as_of),
                    own.original(case_id) if original else None,
                )
            )
        except UnknownCaseError:
            if not law.system.find_provision(case_id):
                raise
            found = opened.provision(case_id, as_of=as_of)
            return (
                print_json(Serialiser(law).inferred(found))
                if as_json
                else layouts.show_statutes([found], law)
            )
        if as_json:
            print_json(
                {**Serialiser(law).dossier(dossier), **({"original": text} if original else {})}
            )
        elif text is not None:
            print(*map(inert, text.splitlines()), sep="\n")
        else:
            layouts.show_case(dossier, law)
        return None


app.command()(tending.remove)
app.command()(tending.backup)
app.command()(tending.allow)
app.command()(browsing.info)


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token, in CASEKIN_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes that search: one a core, up to 8.")
    ] = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Serve a page for searching the library, and a JSON API."""
    from casekin.web.server import serve as run  # FastAPI is slow to import

    def announce(url: str, with_token: str | None, opener: Path) -> None:
        tell(f"casekin is at {url} until you press Ctrl+C")
        if with_token:
            tell(f"Open it with your token: {with_token} (API clients find it in {token_file()})")
        if browser and sys.stderr.isatty():
            typer.launch(str(opener))

    run(library, host, port, os.environ.get("CASEKIN_TOKEN") or None, device, workers, announce)


@app.command()
def mcp(device: DeviceOption = "auto", library: LibraryOption = DEFAULT_LIBRARY) -> None:
    """Let an assistant read the library, over MCP on stdin and stdout."""
    from casekin.assistant.server import create_server  # the SDK is slow to import

    with Library.open(library, device=device) as opened:
        create_server(opened).run()


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="laws-official, laws-zh, lecard or cail-scm.")],
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder; ./NAME by default.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A mirror of the publisher's zip.")] = None,
) -> None:
    """Download a public data set from its publisher."""
    from casekin.datasets.fetch import fetch as download  # urllib is slow to import

    folder = to or Path(name)
    with shown_progress() as progress:
        download(name, folder, url, progress)
    tell(f"{name} is in {folder}")
