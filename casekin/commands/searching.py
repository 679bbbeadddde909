"""The commands that take a case's facts: `search`, `statutes` and `compare`."""

import datetime
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from casekin.commands import layouts, reporting
from casekin.commands.options import (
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
from casekin.commands.streams import print_json, tell
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.records import Case, Filters, Query
from casekin.core.results import SearchResult
from casekin.ingest.decoding import decode
from casekin.ingest.reading import read_one_text, read_queries
from casekin.library import Library
from casekin.output import serialise
from casekin.output.request import Report, Search

ONLY_QUERY = "1"  # the id of a query that came without one
# Without a sentence's punctuation, and with a document's ending.
_FILE_NAME = re.compile(r"[^\n，。；]{1,260}\.(?:txt|md|html?|docx?|pdf|jsonl?|csv|xlsx?)", re.I)


def _filter(*names: str, help: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", **settings)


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
    wanted = Report((), author, forum, higher_court, full_texts, language)
    reporting.check(wanted, report, export, queries)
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
            picked = [(asked, [hit.id for hit in result.hits])]
            reporting.save(opened, replace(wanted, searches=picked), result, report, export)
            heading = f"Query {query.id}" if queries else None
            print_result(query.id, result, as_json, heading, explain_query)

        given = _queries(text, file, queries, issue) if like is None else [Query(like, "")]
        _answer_each(given, answer)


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


def _case_or_text(library: Library, given: str) -> Case | str:
    """A name with a file's ending, or one run of ASCII, is a mistyped path or id and no facts."""
    try:
        return library.get(given)
    except InputError:
        if _names_a_file(given):
            return read_one_text(Path(given))
        if re.fullmatch("[!-~]+", given):
            raise
    return given


def _names_a_file(text: str) -> bool:
    return os.path.isfile(text) or bool(_FILE_NAME.fullmatch(text))


def _check_one_query(*sources: object) -> None:
    if sum(source is not None for source in sources) > 1:
        raise typer.BadParameter("give the query in one way only: as text, or by one option")


def _queries(
    text: str | None, file: Path | None, queries: Path | None, issue: str | None = None
) -> list[Query]:
    """An `issue` is the whole query unless there are facts, which may be piped in."""
    if queries:
        return read_queries(queries)
    if file:
        text = read_one_text(file)
    elif text is None and issue is not None:
        text = (_piped() or "").strip() or issue
    elif text is None or text == "-":
        if (text := _piped()) is None:
            raise typer.BadParameter("describe the case, or give --file or --queries")
    elif _names_a_file(text):
        raise typer.BadParameter(f"{text} names a file; to read the facts from it, give --file")
    return [Query(ONLY_QUERY, text)]


def _piped() -> str | None:
    if not sys.stdin or sys.stdin.isatty():
        return None
    data = sys.stdin.buffer.read(limits.TEXT_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.TEXT_FILE_BYTES, "the query")
    return decode(data) if data else ""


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


def print_result(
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
