"""The commands that list, count and check a library's cases."""

from collections import Counter
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from casekin.commands import layouts
from casekin.commands.groups import grouped
from casekin.commands.options import DEFAULT_LIBRARY, FileOption, JsonOption, LibraryOption
from casekin.commands.searching import FILTER_OPTIONS
from casekin.commands.streams import inert, print_json, tell
from casekin.core.errors import InputError
from casekin.core.messages import Language, Message
from casekin.core.paths import replacing
from casekin.core.query import Filters, Grouping, Order, Query
from casekin.ingest.reading import read_one_text
from casekin.inspection import dated_law
from casekin.library import Library
from casekin.output import statistics
from casekin.output.serialise import Serialiser
from casekin.output.wording import Wording


@grouped(filters=FILTER_OPTIONS)
def list_cases(
    sort: Annotated[
        Order, typer.Option(help="The latest, the highest court or the heaviest comes first.")
    ] = "id",
    k: Annotated[int | None, typer.Option("-k", min=1, help="How many: all, by default.")] = None,
    *,
    filters: Filters,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """List the library's cases, or those that pass some filters."""
    with Library.open(library) as opened:
        total = opened.browse(filters, limit=0).total
        cases = islice(opened.cases(filters, sort=sort), k)
        if as_json:
            for line in map(Serialiser(dated_law(opened)).case, cases):
                print_json(line)
        else:
            layouts.show_list(cases)
        tell(f"{k:,} of {total:,} cases" if k and k < total else f"{total:,} cases")


@grouped(filters=FILTER_OPTIONS)
def facets(
    *, filters: Filters, library: LibraryOption = DEFAULT_LIBRARY, as_json: JsonOption = False
) -> None:
    """Count cases by kind, outcome, court level, region, year, cause and so on."""
    with Library.open(library) as opened:
        for name, counts in opened.facets(filters).items():
            if as_json:
                print_json({"facet": name, "counts": counts})
            elif counts:
                layouts.show_counts(name, counts.items())


@grouped(filters=FILTER_OPTIONS)
def stats(
    text: Annotated[
        str | None, typer.Argument(help="Facts, to count the cases that are most like them.")
    ] = None,
    file: FileOption = None,
    by: Annotated[Grouping | None, typer.Option(help="Also give the figures by group.")] = None,
    k: Annotated[
        int | None, typer.Option("-k", min=1, help="How many of the nearest to look at: 50.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write figures and their cases, as .xlsx.")
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw sentence against amount.")
    ] = None,
    language: Annotated[
        Language | None, typer.Option(help="Of those files: that of the library's law.")
    ] = None,
    *,
    filters: Filters,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Sum up sentences and the fate of claims. Each dispute counts once."""
    if text is not None and file:
        raise typer.BadParameter("give the facts in one way only: as text, or by --file")
    for path, forms in ((export, ("xlsx",)), (chart, get_args(statistics.ChartForm))):
        if path and path.suffix[1:].lower() not in forms:
            raise typer.BadParameter(f"{path} must end in .{' or .'.join(forms)}")
        if path and path.exists():
            raise InputError(Message("file_exists", file=path))
    query = Query(text=read_one_text(file) if file else text, k=k, filters=filters)
    contents: dict[Path, bytes] = {}
    with Library.open(library) as opened:
        found, say = opened.statistics(query, by=by), Wording.of(opened, language)
        if export:
            contents[export] = statistics.workbook(found, opened.get, say)
        if chart:
            form = cast(statistics.ChartForm, chart.suffix[1:].lower())
            contents[chart] = statistics.chart(found, form, say)
        if as_json:
            print_json(Serialiser(say.law).statistics(found))
        else:
            layouts.show_statistics(found, Wording("en", say.law))
    with ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(replacing(path)).write_bytes(content)
    for path in contents:
        tell(f"wrote {path}")


def info(
    check: Annotated[
        bool, typer.Option("--check", help="List the cases that may have been misread, and why.")
    ] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Say what the library holds, and what its models were trained on."""
    with Library.open(library) as opened:
        if not check:
            return (print_json if as_json else layouts.show_info)(opened.info())
        counts, doubtful = Counter[str](), 0
        for case, doubts in opened.doubts():
            doubtful += 1
            counts.update({doubt.key.removeprefix("doubt_") for doubt in doubts})
            if as_json:
                print_json(Serialiser(dated_law(opened)).doubtful(case, doubts))
            else:
                print(inert(f"{case.id}\t{case.case_number or case.title}\t{'; '.join(doubts)}"))
        kinds = ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in counts.most_common())
        return tell(f"{doubtful:,} of {len(opened):,} cases are doubtful{kinds and ': '}{kinds}")
