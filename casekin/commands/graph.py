"""The `casekin graph` commands."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from casekin.commands import layouts
from casekin.commands.options import DEFAULT_LIBRARY, JsonOption, LibraryOption
from casekin.commands.streams import inert, print_json, shown_progress, tell
from casekin.core.errors import InputError
from casekin.core.paths import check_replaceable, replacing
from casekin.graph import drawing, edges, exploring, nodes
from casekin.graph.edge_table import Edge
from casekin.graph.edges import Graph
from casekin.inspection import edge_table
from casekin.law import legal_system
from casekin.library import Library

app = typer.Typer(help="Look at the library's knowledge graph.", no_args_is_help=True)

_NODE_HELP = "A case's id, a provision, a charge, a cause, an element or an act."
NodeArgument = Annotated[str, typer.Argument(help=_NODE_HELP)]
_DRAWN_A_RELATION = 8


@app.command()
def stats(library: LibraryOption = DEFAULT_LIBRARY, as_json: JsonOption = False) -> None:
    """Count the nodes by kind, and the edges by relation and origin."""
    kinds, links = exploring.count(_load(library)[0])
    if as_json:
        fields = ("head", "relation", "tail", "origin", "count")
        listed = [dict(zip(fields, (*key, n), strict=True)) for key, n in links.most_common()]
        print_json({"nodes": dict(kinds.most_common()), "edges": listed})
    else:
        layouts.show_counts(f"{kinds.total():,} nodes", kinds.most_common())
        named = [(f"{' '.join(key[:3])} ({key[3]})", n) for key, n in links.most_common()]
        layouts.show_counts(f"{links.total():,} edges", named)


@app.command()
def neighbours(
    node: NodeArgument,
    k: Annotated[int, typer.Option("-k", min=1, help="How many edges.")] = 50,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """List a node's edges."""
    with Library.open(library) as opened, shown_progress() as progress:
        table, law = edge_table(opened, progress), legal_system(opened.jurisdiction)
    around = table.neighbours(found := exploring.find(table.labels, node, law))
    _print(lambda end: exploring.shown(end, table.labels[end], law), around[:k], as_json)
    tell(f"{min(k, len(around)):,} of the {len(around):,} edges of {found}")


@app.command()
def path(
    a: NodeArgument,
    b: NodeArgument,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """Show the most telling way from one node to another."""
    graph, (start, end) = _load(library, a, b)
    if start == end:
        raise InputError(f"both name {start}; give two different nodes")
    _print(partial(exploring.label, graph), exploring.path(graph, start, end), as_json)


@app.command()
def draw(
    names: Annotated[list[str], typer.Argument(metavar="NODE...", help=_NODE_HELP)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .png, .svg or .pdf.")] = Path(
        "casekin-graph.png"
    ),
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Draw some nodes with their neighbours, and the ways between them."""
    if out.suffix.lower() not in drawing.FORMATS:
        raise typer.BadParameter(f"--out must end in {', '.join(drawing.FORMATS)}")
    check_replaceable(out, b"Matplotlib")
    graph, chosen = _load(library, *names)
    most = max(2, _DRAWN_A_RELATION // len(chosen) + 1)
    shown = [edge for node in chosen for edge in exploring.sample(graph, node, most)]
    for node in chosen[1:]:
        shown += exploring.path(graph, chosen[0], node)
    provisions = nodes.of_kind({end: None for e in shown for end in e[:2]}, nodes.PROVISION)
    shown += [
        Edge(*edge)
        for edge in graph.out_edges(provisions, True)
        if edge[2]["relation"] == edges.PART_OF
    ]
    with replacing(out) as draft:
        drawing.draw(graph, shown, chosen, draft)
    tell(f"The graph is in {out}")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="The GraphML file to write.")] = Path(
        "casekin-graph.graphml"
    ),
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Write the whole graph as GraphML, for Gephi, Cytoscape or networkx."""
    if file.suffix.lower() != ".graphml":
        raise typer.BadParameter(f"{file} must end in .graphml")
    graph, _ = _load(library)
    with replacing(file) as draft:
        exploring.export(graph, draft)
    tell(f"The graph is in {file}")


def _load(library: Path, *names: str) -> tuple[Graph, list[str]]:
    with Library.open(library) as opened, shown_progress() as progress:
        graph, law = opened.graph(progress=progress), legal_system(opened.jurisdiction)
    labels = dict(graph.nodes(data="label"))
    return graph, [exploring.find(labels, name, law) for name in names]


def _print(label: Callable[[str], str], shown: Sequence[Edge], as_json: bool) -> None:
    for head, tail, data in shown:
        labels = label(head), label(tail)
        if as_json:
            ends = {"head": head, "tail": tail, "head_label": labels[0], "tail_label": labels[1]}
            print_json(ends | data)
        else:
            a, b = (
                f"{text} [{end if nodes.kind_of(end) == nodes.CASE else nodes.kind_of(end)}]"
                for text, end in zip(labels, (head, tail), strict=True)
            )
            basis = data["origin"] + (f", {data['count']:,} texts" if data["count"] > 1 else "")
            print(inert(f"{a}  {data['relation']}  {b}  ({basis})"))
