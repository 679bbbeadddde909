"""The options with which a search also writes a report or a table."""

from pathlib import Path
from typing import Annotated, Any

import typer

from casekin.commands.streams import tell
from casekin.core.errors import InputError
from casekin.core.paths import writing
from casekin.core.results import SearchResult
from casekin.library import Library
from casekin.output.request import Language, Report, language_of
from casekin.output.tables import Form, write_table
from casekin.output.wording import Wording


def _option(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Report", **settings)


ReportOption = Annotated[Path | None, _option("Write the report, as .docx.", metavar="FILE")]
ExportOption = Annotated[Path | None, _option("Write the hits, as .csv or .xlsx.", metavar="FILE")]
ForumOption = Annotated[str | None, _option("The court that hears the case.", metavar="COURT")]
HigherCourtOption = Annotated[
    str | None, _option("The next above it, if its name does not tell.", metavar="COURT")
]
AuthorOption = Annotated[str, _option("Who searched.", metavar="NAME")]
FullTextsOption = Annotated[bool, _option("Append the judgments.", "--full-texts")]
LanguageOption = Annotated[Language | None, _option("By default, that of the library's law.")]


def check(wanted: Report, report: Path | None, export: Path | None, queries: Path | None) -> None:
    if queries and (report or export):
        raise typer.BadParameter("--report and --export take one query, not --queries")
    if wanted.higher_court and not wanted.forum:
        raise typer.BadParameter("--higher-court needs --forum")
    if wanted.language and not (report or export):
        raise typer.BadParameter("--language needs --report or --export")
    if (wanted.forum or wanted.author or wanted.full_texts) and not report:
        raise typer.BadParameter("the forum, author and full texts are a report's; add --report")
    for path, endings in ((report, (".docx",)), (export, (".csv", ".xlsx"))):
        if path and path.suffix.lower() not in endings:
            raise typer.BadParameter(f"{path} must end in {' or '.join(endings)}")
        if path and path.exists():  # it may hold a lawyer's analysis by now
            raise InputError(f"{path} exists; give another name, or delete it")


def save(
    library: Library, wanted: Report, result: SearchResult, report: Path | None, export: Path | None
) -> None:
    if report:
        from casekin.output.report import write_report  # python-docx is slow to import

        _write(report, write_report(library, wanted))
    if export:
        form: Form = "csv" if export.suffix.lower() == ".csv" else "xlsx"
        say = Wording(language_of(library, wanted.language))
        _write(export, write_table(result.hits, form, say))


def _write(path: Path, content: bytes) -> None:
    with writing(path):
        path.write_bytes(content)
    tell(f"wrote {path}")
