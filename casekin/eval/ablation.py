"""What each layer of the knowledge graph adds, on LeCaRD and on same-offence@10."""

from dataclasses import replace
from pathlib import Path

from casekin.core.records import Progress
from casekin.eval.experiment import DEFAULT, Row, run_system, scratch_copy
from casekin.eval.lecard import LeCaRD, check_ingested, score_protocols
from casekin.eval.selfcheck import Half, same_offence
from casekin.graph.edges import LAYERS, WHOLE
from casekin.library import Library

_SYSTEMS = ("graph", DEFAULT)


def evaluate_layers(
    library: Library,
    lecard: LeCaRD,
    facts: Path | None,
    half: Half,
    *,
    ask_llm: bool,
    progress: Progress,
) -> list[Row]:
    """Each layer's models are trained afresh, in a copy of the library."""
    check_ingested(library, lecard)
    rows = []
    before = {"nodes": 0, "edges": 0}
    with scratch_copy(library) as copy:
        for layer in [name for name in LAYERS if name != WHOLE or copy.info()["llm"]]:
            copy.train(graph=layer, progress=progress)
            size = copy.info()["models"]["trained_on"]["graph"]
            with Library.open(copy.info()["library"], ask_llm=ask_llm and layer == WHOLE) as asked:
                runs = {
                    name: run_system(asked, lecard.queries, name, progress) for name in _SYSTEMS
                }
                own = score_protocols(runs, lecard)[0]
                own += same_offence(asked, facts, half, progress, _SYSTEMS) if facts else []
            added = {f"{part} added": size[part] - before[part] for part in before}
            own[0] = replace(own[0], details=added)
            rows += [replace(row, system=f"{row.system}, with {layer}") for row in own]
            before = size
    return sorted(rows, key=lambda row: (row.protocol, row.system.startswith(DEFAULT)))
