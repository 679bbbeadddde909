"""The options with which a search also writes a report or a table."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from casekin.commands.groups import Group, flag
from casekin.commands.streams import tell
from casekin.core.errors import InputError
from casekin.core.messages import Language, Message
from casekin.core.paths import replacing
from casekin.core.query import Query
from casekin.core.results import SearchResult
from casekin.inspection import law_of
from casekin.library import Library
from casekin.output.request import Report
from casekin.output.tables import Form, write_table
from casekin.output.wording import Wording


@dataclass(frozen=True)
class Outputs:
    report: Path | None
    export: Path | None
    contents: Report

    def save(self, library: Library, query: Query, result: SearchResult) -> None:
        """Both files or neither, since one that exists would block the next try."""
        contents: dict[Path, bytes] = {}
        if self.report:
            from casekin.output.report import write_report  # python-docx is slow to import

            hits = result.hits
            if query.text and law_of(library).is_case_number(query.text):  # nothing is like that
                hits = tuple(hit for hit in hits if any(own.kind == "name" for own in hit.reasons))
            picked = [(query, [hit.id for hit in hits])]
            contents[self.report] = write_report(library, replace(self.contents, searches=picked))
        if self.export:
            form: Form = "csv" if self.export.suffix.lower() == ".csv" else "xlsx"
            say = Wording.of(library, self.contents.language, query.as_of)
            contents[self.export] = write_table(result.hits, form, say)
        with ExitStack() as drafts:
            for path, content in contents.items():
                drafts.enter_context(replacing(path)).write_bytes(content)
        for path in contents:
            tell(f"wrote {path}")


def _outputs(report: Path | None = None, export: Path | None = None, **given: Any) -> Outputs:
    contents = Report((), fills_tiers=True, **given)
    if contents.higher_court and not contents.forum:
        raise typer.BadParameter("--higher-court needs --forum")
    if contents.language and not (report or export):
        raise typer.BadParameter("--language needs --report or --export")
    if (contents.forum or contents.author or contents.full_texts) and not report:
        raise typer.BadParameter("the forum, author and full texts are a report's; add --report")
    for path, endings in ((report, (".docx",)), (export, (".csv", ".xlsx"))):
        if path and path.suffix.lower() not in endings:
            raise typer.BadParameter(f"{path} must end in {' or '.join(endings)}")
        if path and path.exists():  # it may hold a lawyer's analysis by now
            raise InputError(Message("file_exists", file=path))
    return Outputs(report, export, contents)


OUTPUTS = Group(
    _outputs,
    {
        name: Annotated[
            kind,
            typer.Option(flag(name), help=help, metavar=metavar, rich_help_panel="Report"),
        ]
        for name, kind, metavar, help in [
            ("report", Path | None, "FILE", "Write the report, as .docx."),
            ("export", Path | None, "FILE", "Write the hits, as .csv or .xlsx."),
            ("forum", str | None, "COURT", "The court that hears the case."),
            ("higher_court", str | None, "COURT", "The next above it, if its name does not tell."),
            ("author", str | None, "NAME", "Who searched."),
            ("full_texts", bool | None, None, "Append the judgments."),
            ("language", Language | None, None, "By default, that of the library's law."),
        ]
    },
)
