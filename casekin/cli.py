"""The `casekin` command: parse arguments, call the `Library`, hand the result to a layout."""

import datetime
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from casekin import demo as demo_data
from casekin import serialise
from casekin.dossier import gather
from casekin.errors import CasekinError, InputError
from casekin.ingest import limits
from casekin.ingest.decoding import decode
from casekin.ingest.reading import read_one_text, read_queries
from casekin.library import Library
from casekin.records import Case, Filters, Query, SearchResult
from casekin.reporting.request import Report, Search
from casekin.terminal import evaluation, graph, ingesting, layouts, reporting, training
from casekin.terminal.options import (
    DEFAULT_LIBRARY,
    AskLlmOption,
    DeviceOption,
    FileOption,
    JsonOption,
    LibraryOption,
    QueriesOption,
    RerankOption,
    TextArgument,
    first_day,
    last_day,
)
from casekin.terminal.streams import inert, print_json, shown_progress, tell

app = typer.Typer(
    help="Find the judgments most like a case, the provisions that apply, and the reasons.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(evaluation.app, name="eval")
app.add_typer(graph.app, name="graph")
app.add_typer(training.app, name="train")

_ONLY_QUERY = "1"  # the id of a query that came without one


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a GBK console lacks some characters
    try:
        app()
    except CasekinError as error:
        tell(f"error: {error}")
        sys.exit(1)


def _filter(*names: str, help: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", **settings)


@app.command()
def demo(library: LibraryOption = Path("casekin-demo"), as_json: JsonOption = False) -> None:
    """Build a library of 40 fictional judgments, and search it."""
    with Library.open(library, create=True) as opened:
        with shown_progress() as progress:
            demo_data.load_demo(opened, progress)
        result = opened.search(demo_data.QUERY, k=3)
    tell("The demo's judgments are fictional, and were written by a language model.")
    _print_result(_ONLY_QUERY, result, as_json, demo_data.QUERY)
    tell(f'Try your own: casekin search --library "{library}" "朋友借钱到期不还"')


app.command()(ingesting.ingest)
app.command()(ingesting.push)


@app.command()
def search(
    text: TextArgument = None,
    file: FileOption = None,
    like: Annotated[
        str | None, typer.Option(metavar="ID", help="Find cases like this one.")
    ] = None,
    queries: QueriesOption = None,
    issue: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A point of law, alone or with the facts.")
    ] = None,
    k: Annotated[
        int | None, typer.Option("-k", min=1, help="How many hits: 10, or all of `within`.")
    ] = None,
    assume: Annotated[
        list[str] | None,
        typer.Option(metavar="LAW", help="A provision (刑法:133-1), charge or cause that applies."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="LAW", help="One that does not.")
    ] = None,
    rerank: RerankOption = None,
    explain_query: Annotated[
        bool, typer.Option("--explain-query", help="Also print the requests sent to the cluster.")
    ] = False,
    ask_llm: AskLlmOption = False,
    device: DeviceOption = "auto",
    court: Annotated[str | None, _filter(help="Any part of the court's name.")] = None,
    court_level: Annotated[
        str | None, _filter(help="basic, intermediate, high or supreme.")
    ] = None,
    since: Annotated[
        datetime.date | None, _filter(help="Decided on or after.", parser=first_day, metavar="DATE")
    ] = None,
    until: Annotated[
        datetime.date | None, _filter(help="Decided on or before.", parser=last_day, metavar="DATE")
    ] = None,
    kind: Annotated[str | None, _filter(help="criminal, civil or administrative.")] = None,
    form: Annotated[str | None, _filter(help="judgment (判决) or ruling (裁定).")] = None,
    procedure: Annotated[
        str | None, _filter(help="first-instance, second-instance or retrial.")
    ] = None,
    region: Annotated[str | None, _filter(help="A province.")] = None,
    outcome: Annotated[
        str | None, _filter(help="Such as upheld, dismissed, reversed, acquitted or suspended.")
    ] = None,
    charge: Annotated[list[str] | None, _filter(help="Has this charge.")] = None,
    cause: Annotated[str | None, _filter(help="Has this cause of action, or one under it.")] = None,
    provision: Annotated[list[str] | None, _filter(help="Applies this provision.")] = None,
    phrase: Annotated[list[str] | None, _filter(help="Contains this phrase.")] = None,
    without_phrase: Annotated[
        list[str] | None, _filter(help="Does not contain this phrase.")
    ] = None,
    report: reporting.ReportOption = None,
    export: reporting.ExportOption = None,
    forum: reporting.ForumOption = None,
    higher_court: reporting.HigherCourtOption = None,
    author: reporting.AuthorOption = "",
    full_texts: reporting.FullTextsOption = False,
    language: reporting.LanguageOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Find the judgments most like these facts. A case number or a name finds its case."""
    _check_one_query(text, file, like, queries)
    reporting.check(report, export, queries, bool(forum or higher_court or author or full_texts))
    if (text, file, like, queries) == (None,) * 4:
        text = issue
    filters = Filters(
        court=court,
        court_level=court_level,
        since=since,
        until=until,
        charges=charge or (),
        cause=cause,
        provisions=provision or (),
        phrases=phrase or (),
        without_phrases=without_phrase or (),
        kind=kind,
        form=form,
        procedure=procedure,
        region=region,
        outcome=outcome,
    )
    with Library.open(library, ask_llm=ask_llm, device=device) as opened:

        def answer(query: Query) -> None:
            facts = query.text if like is None else None
            asked = Search(facts, like, issue, k, assume or (), exclude or (), filters, rerank)
            result = asked.run(opened, query.within)
            heading = f"Query {query.id}" if queries else None
            _print_result(query.id, result, as_json, heading, explain_query)
            picked = [(asked, [hit.id for hit in result.hits])]
            wanted = Report(picked, author, forum, higher_court, full_texts, language)
            reporting.save(opened, wanted, result, report, export)

        _answer_each(_queries(text, file, queries) if like is None else [Query(like, "")], answer)


@app.command()
def statutes(
    text: TextArgument = None,
    file: FileOption = None,
    queries: QueriesOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many provisions.")] = 5,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Infer the provisions that apply to these facts."""
    _check_one_query(text, file, queries)
    with Library.open(library, device=device) as opened:

        def answer(query: Query) -> None:
            inferred = opened.statutes(query.text, k=k)
            if as_json:
                print_json(serialise.statutes_json(query.id, inferred))
            else:
                layouts.show_statutes(inferred, f"Query {query.id}" if queries else None)

        _answer_each(_queries(text, file, queries), answer)


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help="A case's id, a file, or the facts themselves.")],
    b: Annotated[str, typer.Argument(help="The same.")],
    c: Annotated[str | None, typer.Argument(help="With this, the closer one is named.")] = None,
    rerank: RerankOption = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Say how like two cases are and what they share, or whether A is closer to B or to C."""
    with Library.open(library, device=device) as opened:
        given = [_case_or_text(opened, name) for name in (a, b, c) if name is not None]
        comparison = opened.compare(*given, rerank=rerank)
    if as_json:
        print_json(serialise.comparison_json(comparison))
    else:
        layouts.show_comparison(comparison)


@app.command("list")
def list_cases(library: LibraryOption = DEFAULT_LIBRARY, as_json: JsonOption = False) -> None:
    """List the library's cases."""
    with Library.open(library) as opened:
        if as_json:
            for case in opened.cases():
                print_json(serialise.case_json(case))
        else:
            layouts.show_list(opened.cases())


@app.command()
def facets(library: LibraryOption = DEFAULT_LIBRARY, as_json: JsonOption = False) -> None:
    """Count the library's cases by kind, outcome, court, region, year, cause and so on."""
    with Library.open(library) as opened:
        for name, counts in opened.facets().items():
            if as_json:
                print_json({"facet": name, "counts": counts})
            elif counts:
                layouts.show_counts(name, counts.items())


@app.command()
def show(
    case_id: Annotated[str, typer.Argument(metavar="ID")],
    original: Annotated[
        bool, typer.Option("--original", help="Give the text as its file had it.")
    ] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Show a judgment, with the articles that it applies."""
    with Library.open(library) as opened:
        if as_json:
            dossier = gather(opened, case_id)
            extra = {"original": opened.original(case_id)} if original else {}
            print_json(serialise.full_case_json(dossier, opened.links(dossier.case)) | extra)
        elif original:
            print(*map(inert, opened.original(case_id).splitlines()), sep="\n")
        else:
            layouts.show_case(*gather(opened, case_id))


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Take cases out of the library."""
    with Library.open(library) as opened:
        opened.remove(*ids)
    for case_id in dict.fromkeys(ids) if as_json else []:
        print_json({"id": case_id, "status": "removed"})
    tell(f"{len(set(ids)):,} removed; ingesting their files again would bring them back")


@app.command()
def info(library: LibraryOption = DEFAULT_LIBRARY, as_json: JsonOption = False) -> None:
    """Say what the library holds, and what its models were trained on."""
    with Library.open(library) as opened:
        (print_json if as_json else layouts.show_info)(opened.info())


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token, in CASEKIN_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Serve a page for searching the library, and a JSON API."""
    from casekin.web.server import serve as run  # FastAPI is slow to import

    def announce(url: str) -> None:
        tell(f"casekin is at {url} until you press Ctrl+C")
        if browser and sys.stderr.isatty():
            typer.launch(url)

    run(library, host, port, os.environ.get("CASEKIN_TOKEN") or None, device, announce)


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="lecard, cail-scm or laws-zh.")],
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder; ./NAME by default.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A mirror of the publisher's zip.")] = None,
) -> None:
    """Download a public data set from its publisher."""
    from casekin.fetch import fetch as download  # urllib is slow to import

    folder = to or Path(name)
    with shown_progress() as progress:
        download(name, folder, url, progress)
    tell(f"{name} is in {folder}")


def _case_or_text(library: Library, given: str) -> Case | str:
    """A name with a file's ending, or one run of ASCII, is a mistyped path or id and no facts."""
    try:
        return library.get(given)
    except InputError:
        if os.path.exists(given) or re.search(r"\.(?:txt|md|html?|docx?|pdf|json)$", given, re.I):
            return read_one_text(Path(given))
        if re.fullmatch("[!-~]+", given):
            raise
    return given


def _check_one_query(*sources: object) -> None:
    if sum(source is not None for source in sources) > 1:
        raise typer.BadParameter("give the query in one way only: as text, or by one option")


def _queries(text: str | None, file: Path | None, queries: Path | None) -> list[Query]:
    if queries:
        return read_queries(queries)
    if file:
        text = read_one_text(file)
    elif text is None or text == "-":
        if sys.stdin.isatty():
            raise typer.BadParameter("describe the case, or give --file or --queries")
        data = sys.stdin.buffer.read(limits.TEXT_FILE_BYTES + 1)
        limits.check_bytes(len(data), limits.TEXT_FILE_BYTES, "the query")
        text = decode(data)
    return [Query(_ONLY_QUERY, text)]


def _answer_each(queries: Sequence[Query], answer: Callable[[Query], None]) -> None:
    """One bad query does not cost the others their answers."""
    failed = False
    for query in queries:
        try:
            answer(query)
        except InputError as error:
            tell(f"error: query {query.id}: {error}" if len(queries) > 1 else f"error: {error}")
            failed = True
    raise typer.Exit(failed)


def _print_result(
    query_id: str, result: SearchResult, as_json: bool, heading: str | None, explain: bool = False
) -> None:
    if explain and not result.requests:
        tell("note: no request was sent to a cluster")
    if as_json:
        requests = {"requests": result.requests} if explain else {}
        print_json(serialise.result_json(query_id, result) | requests)
    else:
        layouts.show_requests(result.requests if explain else ())
        layouts.show_result(result, heading)
