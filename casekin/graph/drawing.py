"""Draw a small part of the knowledge graph."""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Floats
from casekin.graph import nodes
from casekin.graph.edge_table import Edge
from casekin.graph.edges import Graph
from casekin.graph.exploring import label

FORMATS = (".png", ".svg", ".pdf")

_COLOURS = {
    nodes.CASE: "#bcd7f0",
    nodes.PRECEDENT: "#e3edf7",
    nodes.PROVISION: "#f7d08a",
    nodes.CHARGE: "#f4b6b0",
    nodes.CAUSE: "#f4b6b0",
    **dict.fromkeys((nodes.ACT, *nodes.DIVISIONS), "#fbeacb"),
    **dict.fromkeys(nodes.ELEMENTS, "#c9e6c3"),
}
# The usual Chinese fonts of Windows, macOS and Linux. Any other that has the glyphs comes next.
_PREFERRED_FONT = re.compile("msyh|simhei|pingfang|hiragino|stheiti|notosans(cjk|sc)|wqy", re.I)
_BOX = np.array([2.2, 0.9])  # the inches that a label needs, with room for an edge's
_PUSHES = 200


def draw(graph: Graph, shown: Sequence[Edge], chosen: Sequence[str], file: Path) -> None:
    """These edges, with the `chosen` nodes in a bold frame."""
    import matplotlib
    import networkx
    from matplotlib.figure import Figure

    part = networkx.Graph([(edge.head, edge.tail) for edge in shown])
    part.add_nodes_from(chosen)
    labels = {node: _wrapped(label(graph, node)) for node in part}
    fonts = fonts_for("".join(labels.values()), required=file.suffix.lower() != ".svg")
    places = _spread(networkx.kamada_kawai_layout(part), 2 + len(part) / 12)
    low, high = np.min([*places.values()], 0) - _BOX / 2, np.max([*places.values()], 0) + _BOX / 2
    # An SVG keeps its text as text, so the viewer's own fonts serve.
    settings = {"font.family": fonts, "svg.fonttype": "none", "text.parse_math": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=high - low, layout="constrained")
        axes = figure.subplots()
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()
        boxes = {}
        for node, text in labels.items():
            colour, width = _COLOURS[nodes.kind_of(node)], 2.5 if node in chosen else 0.5
            box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "linewidth": width}
            x, y = places[node]
            boxes[node] = axes.text(x, y, text, ha="center", va="center", bbox=box, zorder=6)
        for head, tail, edge in {frozenset(edge[:2]): edge for edge in reversed(shown)}.values():
            ends = {"patchA": boxes[head].get_bbox_patch(), "patchB": boxes[tail].get_bbox_patch()}
            arrow = {"arrowstyle": "-|>", "color": "#888888", **ends}
            axes.annotate("", tuple(places[tail]), tuple(places[head]), arrowprops=arrow, zorder=4)
            x, y = (places[head] + places[tail]) / 2
            plate = {"facecolor": "white", "linewidth": 0, "pad": 1}
            axes.text(x, y, edge["relation"], size=8, ha="center", bbox=plate, zorder=5)
        figure.savefig(file, dpi=110)


def _spread(layout: Mapping[str, Floats], radius: float) -> dict[str, Floats]:
    """In inches. Boxes that overlap push one another apart."""
    places = np.array([*layout.values()]) * radius * np.array([1.5, 1]) / _BOX
    for _ in range(_PUSHES):
        apart = places[:, None] - places
        distance = np.abs(apart).max(axis=2, keepdims=True)
        places += 0.3 * (apart / (distance + 1e-9) * np.maximum(1 - distance, 0)).sum(axis=1)
    return dict(zip(layout, places * _BOX, strict=True))


def _wrapped(text: str) -> str:
    is_wide = any(unicodedata.east_asian_width(character) == "W" for character in text)
    return textwrap.fill(text, 11 if is_wide else 22, max_lines=3, placeholder="…")


def fonts_for(text: str, *, required: bool) -> list[str]:
    from matplotlib import font_manager

    needed = {ord(character) for character in text if "一" <= character <= "鿿"}
    if not needed:
        return ["DejaVu Sans"]
    best, most = None, 0
    for file in sorted(font_manager.findSystemFonts(), key=lambda f: not _PREFERRED_FONT.search(f)):
        try:
            covered = len(needed & font_manager.get_font(file).get_charmap().keys())
        except (OSError, RuntimeError):
            continue
        if covered > most:
            best, most = file, covered
        if most == len(needed):
            break
    if best:
        font_manager.fontManager.addfont(best)
        return ["DejaVu Sans", font_manager.get_font(best).family_name, "sans-serif"]
    if required:
        raise InputError(
            "no font here has Chinese characters; install one, such as Noto Sans CJK, "
            "or draw to an .svg file"
        )
    return ["sans-serif"]
