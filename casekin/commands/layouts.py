"""Lay results out for a terminal. A cell is always `Text`, so nothing is read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from casekin.commands.provisions import provision_lines, with_successors
from casekin.commands.streams import inert, print_json
from casekin.core.records import UNVERIFIED, Case, Provision
from casekin.core.results import (
    Comparison,
    History,
    InferredProvision,
    SearchResult,
    TrainingReport,
)
from casekin.core.statistics import Statistics
from casekin.eval.experiment import Row
from casekin.eval.report import row_json
from casekin.law.dated import DatedLaw
from casekin.output.dossier import Dossier
from casekin.output.statistics import lines
from casekin.output.wording import Wording

_NO_LAW = "none fits; describe the matter in more words"
_MOST_DEFENDANTS = 3
_FINALITY = {
    UNVERIFIED: "finality unverified (生效情况未核实)",
    "reversed": "SET ASIDE later (已被撤销)",
    "changed": "CHANGED later (已被改判)",
    "remanded": "REMANDED later (已被发回重审)",
    "retrial ordered": "RETRIAL ORDERED later (已裁定再审)",
}


def show_result(result: SearchResult, law: DatedLaw, heading: str | None = None) -> None:
    console, say = _console(heading), Wording("en", law)
    subjects = sorted({**result.charges, **result.causes}.items(), key=lambda item: -item[1])
    provisions = [
        (with_successors(inferred, law), inferred.score) for inferred in result.provisions
    ]
    for note in result.notes:
        console.print(_text(note[0].upper() + note[1:], "bold yellow"))
    console.print(
        _fields(
            [
                ("Likely about", _scored(subjects[:4])),
                ("Likely law", _scored(provisions) or _NO_LAW),
            ]
        )
    )
    stances = [hit.holding.stance for hit in result.hits if hit.holding]
    is_grouped, stance = bool({*stances} - {"unclear"}), None
    for hit in sorted(result.hits, key=lambda hit: hit.holding.stance if hit.holding else ""):
        case = hit.case
        if is_grouped and hit.holding and hit.holding.stance != stance:
            stance = hit.holding.stance
            console.print(
                _text(f"\n{say(f'stance_{stance}')}: {stances.count(stance)}", "bold underline")
            )
        grid = _grid(Column(justify="right", min_width=3))
        grid.add_row(f"{hit.rank}.", _text(case.title, "bold"))
        grid.add_row("", _text(_details(case), "cyan"))
        grid.add_row(
            "",
            _text(
                f"{_subject(case)}  id {case.id}  score {hit.score:.3f}  {hit.match} match".strip(),
                "cyan",
            ),
        )
        stands = hit.history.finality == UNVERIFIED and not hit.history.overruled
        for line in say.verdict(case, hit.passage.text, _MOST_DEFENDANTS):
            grid.add_row("", _text(line, "cyan"))
        for line in _standing(case, hit.history, say):
            grid.add_row("", _text(line, "cyan" if stands else "bold red"))
        said = "As a party claims: " if hit.passage.voice == "claims" else ""
        held = [span.of(case.text).strip() for span in hit.holding.sentences] if hit.holding else []
        if not any(hit.passage.text in own for own in held):
            grid.add_row("", _text(said + hit.passage.text))
        for own in held:
            grid.add_row("", _text(f"The court: {own}", "green"))
        for reason in hit.reasons:
            grid.add_row(
                "", _text(f"- {reason.text}", "bold yellow" if reason.kind == "changed" else "dim")
            )
        console.print()
        console.print(grid)
    if not result.hits:
        console.print()
        console.print(_provisions(result.provisions, law))


def show_statutes(
    provisions: Sequence[InferredProvision], law: DatedLaw, heading: str | None = None
) -> None:
    console = _console(heading)
    console.print(
        _provisions(provisions, law) if provisions else _fields([("Likely law", _NO_LAW)])
    )
    for references in (own.references for own in provisions if own.references):
        count = len(references.articles)
        console.print(_text(f"\nOther articles that refer to it: {count:,}", "bold"))
        console.print(_provisions(references.articles, law, is_scored=False))
        console.print(
            _text(f"\nApplied in {references.case_count:,} of the library's cases", "bold")
        )
        show_list(references.cases)


def _provisions(
    provisions: Sequence[InferredProvision], law: DatedLaw, *, is_scored: bool = True
) -> Table:
    grid = _grid(Column())
    for own in provisions:
        score = f"{own.score:.2f}" if is_scored and not own.references else ""
        grid.add_row(score, _text(law.marked(own.provision, always=True), "bold"))
        for line in provision_lines(own, law):
            grid.add_row("", _text(*line))
    return grid


def show_comparison(comparison: Comparison, law: DatedLaw) -> None:
    for name, likeness in (("B", comparison.b), ("C", comparison.c)):
        if likeness:
            fields = [("Similarity", f"{likeness.similarity:.3f}")]
            fields.append(("Signals", _scored(likeness.signals.items())))
            for kind, overlap in (("Law", likeness.provisions), ("Elements", likeness.elements)):
                labels = (f"{kind} of both", f"{kind} of A only", f"{kind} of {name} only")
                shown = (lambda name: law.marked(Provision.parse(name))) if kind == "Law" else str
                fields += zip(labels, ("  ".join(map(shown, own)) for own in overlap), strict=True)
            fields += zip(("In A", f"In {name}"), likeness.passages, strict=True)
            _console(f"A and {name}").print(_fields(fields), "")
    if comparison.c:
        print(f"{comparison.closer} is closer to A." if comparison.closer else "B and C are level.")


def show_list(cases: Iterable[Case]) -> None:
    for case in cases:
        cells = (
            case.id,
            str(case.date or "-"),
            case.case_number or "-",
            case.title,
            _subject(case),
        )
        print(inert("\t".join(cells)))


def show_case(dossier: Dossier, law: DatedLaw) -> None:
    case, history, links, applied = dossier
    console, say = _console(case.title), Wording("en", law)
    defendants = (
        "; ".join([say.defendant(one), *filter(None, [say.joined(say.findings(one))])])
        for one in case.defendants
    )
    fields = {
        "Id": case.id,
        "Court": _details(case),
        "Kind": ", ".join(
            filter(
                None,
                [
                    case.kind,
                    case.procedure,
                    case.authority,
                    case.guiding_number,
                    case.database_number,
                ],
            )
        ),
        "About": _subject(case),
        "Issues": "\n".join(span.of(case.text) for span in case.issues),
        "Indicted for": "；".join(case.indicted),
        "Outcome": say.outcome(case),
        "Defendants": "\n".join(defendants),
        "Standing": "\n".join(_standing(case, history, say)),
        "Cites": "  ".join(law.marked(own) for own in case.provisions),
        "Treatment": "\n".join(
            f"{own.kind} by {own.by.id}" if own.by.id != case.id else f"has {own.kind} {other}"
            for other, own in links.treatments.items()
        ),
        "From": "\n".join(case.sources),
    }
    console.print(_fields(fields.items()))
    print(inert(f"\n{case.text}"))
    for own in applied:
        if lines := list(provision_lines(replace(own, headings=()), law, is_cited=True)):
            console.print(_text(f"\n{law.marked(own.provision, always=True)}", "bold"))
            for line in lines:
                console.print(_text(*line), soft_wrap=True)


def show_info(info: Mapping[str, Any]) -> None:
    fields = {
        "Library": f"{info['library']} (format {info['format']}, {info['jurisdiction']})",
        "Cases": f"{info['cases']:,}",
        "Statutes": f"{info['articles']:,} articles of {info['acts']:,} acts",
        "Register": f"editions and repeals up to {info['register']}"
        if info["register"]
        else "a model-written table of repeals",
    }
    if (storage := info["storage"])["backend"] == "elastic":
        fields["Cluster"] = cluster_name(storage)
        if storage["vector_search"] is False:
            fields["Vectors"] = "this server has no vector search, so they only rescore candidates"
    if models := info["models"]:
        sample = models["trained_on"]
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in sample["kinds"].items())
        fields["Models"] = (
            f"trained {sample['date']} on {sample['cases']:,} cases "
            f"({kinds}); {models['cases_since_training']:,} added or replaced since"
        )
        if models["is_training_due"]:
            fields["Models"] += "; they are due for `casekin ingest --retrain`"
        fields["Encoder"] = " in ".join(filter(None, [models["encoder"], models["encoder_folder"]]))
        fields["Provision model"] = models["provision_model"]
        if reranking := models["reranking"]:
            when = "in every search" if reranking["by_default"] else "with --rerank"
            fields["Reranker"] = f"{_scored(reranking['weights'].items())}, {when}"
    fields["Optional models"] = ", ".join(info["optional_models"])
    if llm := info["llm"]:
        fields["LLM"] = f"{llm['model']} at {llm['url']} has read {llm['cases']:,} cases"
    _console().print(_fields(fields.items()))


def loss_course(report: TrainingReport) -> str:
    tenth = max(len(report.losses) // 10, 1)
    first, last = fmean(report.losses[:tenth]), fmean(report.losses[-tenth:])
    return f"from {first:.3f} to {last:.3f}, in {len(report.losses):,} steps"


def show_training(report: TrainingReport) -> None:
    fields = {"Loss": loss_course(report)} if report.losses else {}
    if report.validation:
        fields["Held out"] = f"{report.held_out:,}"
    for system, scores in report.validation.items():
        fields[f"{system.title()} model"] = ", ".join(f"{n} {s:.1%}" for n, s in scores.items())
    fields["Weights"] = ", ".join(f"{name} {weight:g}" for name, weight in report.weights.items())
    fields["Mix"] = ", ".join(f"{name} {weight:g}" for name, weight in report.mix.items())
    fields["Hypernyms"] = "\n".join(f"{term} → {above}" for term, above in report.tree.items())
    _console().print(_fields(fields.items()))


def llm_counts(llm: Mapping[str, Any]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in llm["counts"].items()) or "no calls"


def cluster_name(storage: Mapping[str, Any]) -> str:
    return f"{storage['index']} on {storage['server']} at {storage['url']}"


def show_requests(requests: Iterable[Mapping[str, Any]]) -> None:
    """As Kibana's console takes them."""
    for request in requests:
        # Elasticsearch refuses the parameter beside a kNN search.
        options = "" if "knn" in request["body"] else "?search_type=dfs_query_then_fetch"
        print(f"GET /{request['index']}/_search{options}")
        print_json(request["body"])


def show_statistics(found: Statistics, say: Wording) -> None:
    console = _console()
    console.print(_text(say("counted", f"{found.cases:,}", f"{found.disputes:,}")))
    for note in found.notes:
        console.print(_text(note[0].upper() + note[1:], "yellow"))
    for name, own in groupby(lines(found, say), key=lambda line: line.group):
        table = Table(Column(_text(name)), "", Column("n", justify="right"), box=box.SIMPLE_HEAD)
        for line in own:
            table.add_row(_text(line.measure), _text(line.value), f"{line.n:,}")
        console.print(table)
    if found.disputes:
        console.print(_text("--json and --export give the cases of each figure.", "dim"))


def show_counts(title: str, counts: Iterable[tuple[str, int]]) -> None:
    grid = _grid(Column(justify="right", min_width=9))
    for name, count in counts:
        grid.add_row(f"{count:,}", _text(name))
    _console(title).print(grid)


def print_rows(rows: Sequence[Row], as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(row_json(row))
    else:
        _show_rows(rows)


def _show_rows(rows: Sequence[Row]) -> None:
    """In percent, but for a correlation. The interval and the test are the first measure's."""
    for protocol, group in groupby(rows, key=lambda row: row.protocol):
        same = list(group)
        names = list(same[0].metrics)
        figure = "{:.3f}".format if "pearson" in names else lambda share: f"{100 * share:.2f}"
        tested = any(row.p_against_default for row in same)
        headers = [*names, f"{names[0]}, 95%", *["p vs default"] * tested]
        columns = (Column(header, justify="right") for header in headers)
        table = Table(
            "System", *columns, title=protocol, box=box.SIMPLE_HEAD, collapse_padding=True
        )
        for row in same:
            bounds, p = row.intervals.get(names[0], ()), row.p_against_default.get(names[0])
            table.add_row(
                _text(row.system),
                *(figure(row.metrics[name]) if name in row.metrics else "" for name in names),
                " to ".join(map(figure, bounds)),
                *["" if p is None else f"{p:.4f}"] * tested,
            )
        Console(width=170).print(table)  # better wrapped by a narrow terminal than cut
        detailed = [row for row in same if row.details]
        for row in detailed:
            show_counts(row.system if len(detailed) > 1 else protocol, row.details.items())


def _console(heading: str | None = None) -> Console:
    console = Console(highlight=False)
    if heading:
        console.print(_text(heading, "bold underline"))
    return console


def _text(text: str, style: str = "") -> Text:
    return Text(inert(text), style)


def _grid(first: Column) -> Table:
    """Chinese has no spaces to break at, so the second column folds by character width."""
    return Table.grid(first, Column(overflow="fold"), padding=(0, 1))


def _fields(fields: Iterable[tuple[str, str]]) -> Table:
    grid = _grid(Column(style="bold", no_wrap=True))
    for name, value in fields:
        if value:
            grid.add_row(name, _text(value))
    return grid


def _scored(items: Iterable[tuple[str, float]]) -> str:
    return "  ".join(f"{name} {score:.2f}" for name, score in items)


def _details(case: Case) -> str:
    parts = (case.guiding_number, case.court, case.case_number, case.date)
    return "  ".join(str(part) for part in parts if part)


def _subject(case: Case) -> str:
    return "；".join(case.charges) or case.cause or ""


def _standing(case: Case, history: History, say: Wording) -> list[str]:
    """The finality, and then each other instance."""
    lines = ["; ".join(filter(None, [_FINALITY[history.finality], say("ocr") * case.is_ocr]))]
    for instance in history.instances:
        other, finality = instance.case, instance.finality
        parts = [
            _details(other),
            say.outcome(other),
            finality != UNVERIFIED and _FINALITY[finality],
        ]
        lines.append(f"Same dispute: {'; '.join(part for part in parts if part)}  id {other.id}")
    for own in history.overruled:
        said = "OVERRULED by" if own.kind == "overruled" else "NOTED AS OVERRULED in"
        lines.append(f"{said} {own.by.title}, {own.by.date or 'undated'}, id {own.by.id}:")
        lines.append(f"“{own.passage}”")
    return lines
