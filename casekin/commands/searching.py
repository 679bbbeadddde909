"""The commands that take a case's facts: `search`, `statutes` and `compare`."""

import datetime
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from casekin.commands import layouts
from casekin.commands.groups import Group, flag, grouped
from casekin.commands.options import (
    DEFAULT_LIBRARY,
    AskLlmOption,
    AsOfOption,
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
from casekin.commands.reporting import OUTPUTS, Outputs
from casekin.commands.streams import print_json, tell
from casekin.core import limits
from casekin.core.errors import AmbiguousCaseError, InputError
from casekin.core.query import Filters, Query
from casekin.core.records import Case, Topic
from casekin.core.results import SearchResult
from casekin.index.fields import FILTERS, Field, Filter
from casekin.ingest.decoding import decode
from casekin.ingest.reading import read_one_text, read_queries
from casekin.inspection import dated_law, prepared
from casekin.law.dated import DatedLaw
from casekin.library import Library
from casekin.output.serialise import Serialiser

ONLY_QUERY = "1"  # the id of a query that came without one
# Without a sentence's punctuation, and with a document's ending.
_FILE_NAME = re.compile(r"[^\n，。；]{1,260}\.(?:txt|md|html?|docx?|pdf|jsonl?|csv|xlsx?)", re.I)


def _filter_option(field: Field, own: Filter) -> Any:
    option = partial(
        typer.Option, flag(own.flag or own.name), help=own.help, rich_help_panel="Filters"
    )
    if field.type == "date":
        parser = first_day if own.test == "from" else last_day
        return Annotated[datetime.date | None, option(parser=parser, metavar="DATE")]
    return Annotated[list[str] | None if own.flag else str | None, option()]


FILTER_OPTIONS = Group(Filters, {own.name: _filter_option(field, own) for field, own in FILTERS})


@grouped(filters=FILTER_OPTIONS, outputs=OUTPUTS)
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
    as_of: AsOfOption = None,
    rerank: RerankOption = None,
    explain_query: Annotated[
        bool, typer.Option("--explain-query", help="Also print the requests sent to the cluster.")
    ] = False,
    ask_llm: AskLlmOption = False,
    device: DeviceOption = "auto",
    *,
    filters: Filters,
    outputs: Outputs,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Find the judgments most like these facts. A case number or a name finds its case."""
    _check_one_query(text, file, like, queries)
    if queries and (outputs.report or outputs.export):
        raise typer.BadParameter("--report and --export take one query, not --queries")
    asked = Query(
        like=like,
        issue=issue,
        k=k,
        filters=filters,
        assume=assume or (),
        exclude=exclude or (),
        rerank=rerank,
        as_of=as_of,
    )
    with Library.open(library, ask_llm=ask_llm, device=device) as opened:

        def answer(topic: Topic) -> None:
            query = replace(asked, text=topic.text if like is None else None, within=topic.within)
            result = opened.answer(query)
            outputs.save(opened, query, result)
            if explain_query and not result.requests:
                tell("note: no request was sent to a cluster")
            heading = f"Query {topic.id}" if queries else None
            print_result(
                dated_law(opened, as_of), topic.id, result, as_json, heading, explain_query
            )

        if like is not None:
            topics = [Topic(like, "")]
        elif filters.where and (text, file, queries, issue) == (None,) * 4:
            topics = [Topic(ONLY_QUERY, (_piped() or "").strip())]  # or its terms are the query
        else:
            topics = _queries(text, file, queries, issue)
        _answer_each(opened, topics, answer)


def statutes(
    text: TextArgument = None,
    file: FileOption = None,
    queries: QueriesOption = None,
    k: Annotated[
        int | None,
        typer.Option("-k", min=1, help="How many, however unlikely. By default up to 5."),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="criminal, civil or administrative.")] = None,
    as_of: AsOfOption = None,
    device: DeviceOption = "auto",
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Find the provisions for a question or some facts, or look one up by name."""
    _check_one_query(text, file, queries)
    with Library.open(library, device=device) as opened:

        def answer(query: Topic) -> None:
            inferred = opened.statutes(query.text, k=k, kind=kind, as_of=as_of)
            law = dated_law(opened, as_of)
            if as_json:
                print_json(Serialiser(law).statutes(query.id, inferred))
            else:
                layouts.show_statutes(inferred, law, f"Query {query.id}" if queries else None)

        _answer_each(opened, _queries(text, file, queries), answer)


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
        comparison, law = opened.compare(*given, rerank=rerank), dated_law(opened)
        if as_json:
            print_json(Serialiser(law).comparison(comparison))
        else:
            layouts.show_comparison(comparison, law)


def _case_or_text(library: Library, given: str) -> Case | str:
    """A name with a file's ending, or one run of ASCII, is a mistyped path or id and no facts."""
    try:
        return library.get(given)
    except AmbiguousCaseError:
        raise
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
) -> list[Topic]:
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
    return [Topic(ONLY_QUERY, text)]


def _piped() -> str | None:
    if not sys.stdin or sys.stdin.isatty():
        return None
    data = sys.stdin.buffer.read(limits.TEXT_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.TEXT_FILE_BYTES, "the_query")
    return decode(data) if data else ""


def _answer_each(
    library: Library, queries: Sequence[Topic], answer: Callable[[Topic], None]
) -> None:
    """One bad query does not cost the others their answers."""
    failed = False
    for query in prepared(library, queries, lambda query: query.text):
        try:
            answer(query)
        except InputError as error:
            tell(f"error: query {query.id}: {error}" if len(queries) > 1 else f"error: {error}")
            failed = True
    raise typer.Exit(failed)


def print_result(
    law: DatedLaw,
    query_id: str,
    result: SearchResult,
    as_json: bool,
    heading: str | None,
    explain: bool = False,
) -> None:
    if as_json:
        requests = {"requests": result.requests} if explain else {}
        print_json({**Serialiser(law).result(query_id, result), **requests})
    else:
        layouts.show_requests(result.requests if explain else ())
        layouts.show_result(result, law, heading)
