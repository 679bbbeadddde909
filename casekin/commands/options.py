"""The options that several commands share."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from casekin.core.settings import Device

DEFAULT_LIBRARY = Path("casekin-library")

LibraryOption = Annotated[
    Path,
    typer.Option(
        "--library", envvar="CASEKIN_LIBRARY", metavar="DIR", help="The library's folder."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
AskLlmOption = Annotated[
    bool, typer.Option("--ask-llm", help="Send the facts to the library's LLM as well.")
]
RerankOption = Annotated[
    bool | None, typer.Option(help="Use the trained reranker, or not. By default, if it won.")
]
LlmModelOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The LLM's name, if its server has several.")
]


def transformer_option(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Transformers", **settings)


DeviceOption = Annotated[Device, transformer_option("Where they run.", envvar="CASEKIN_DEVICE")]
BatchSizeOption = Annotated[
    int | None, transformer_option("Texts at a time; by default, as memory allows.", min=1)
]
TextArgument = Annotated[
    str | None, typer.Argument(help="The facts of the case. Without them, stdin is read.")
]
FileOption = Annotated[
    Path | None, typer.Option("--file", help="Take the facts from a text, HTML, Word or PDF file.")
]
QueriesOption = Annotated[
    Path | None,
    typer.Option("--queries", help='JSON Lines of {"id", "text"} and optional "within".'),
]


def first_day(text: str) -> datetime.date:
    return _day(text, "01-01")


def last_day(text: str) -> datetime.date:
    return _day(text, "12-31")


def _day(text: str, in_year: str) -> datetime.date:
    parts = re.findall(r"\d+", f"{text}-{in_year}" if re.fullmatch(r"\d{4}年?", text) else text)
    try:
        if len(parts) != 3 or len(parts[0]) != 4:
            raise ValueError(text)
        return datetime.date(*map(int, parts))
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is no date; write 2021-03-25, or a year") from None


def _cluster_option(help: str, **settings: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Cluster", **settings)


SERVER = _cluster_option("Elasticsearch or OpenSearch; commas part nodes.", metavar="URL")
IndexOption = Annotated[str | None, _cluster_option("The alias to search under.", metavar="NAME")]
ShardsOption = Annotated[int | None, _cluster_option("Of each new index; 1.", min=1)]
CaOption = Annotated[Path | None, _cluster_option("Trust this certificate.", metavar="FILE")]


AsOfOption = Annotated[
    datetime.date | None,
    typer.Option(
        "--as-of", parser=last_day, metavar="DATE", help="The day whose law is meant: today."
    ),
]
