"""The tables of which section took which one's place."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from casekin.core.messages import LANGUAGES
from casekin.core.records import Counterpart, Provision
from casekin.law.india import acts
from casekin.law.tables import table_lines

Change = Literal["unchanged", "moved", "reworded", "changed"]

# From the least change to the greatest.
CHANGES: tuple[Change, ...] = ("unchanged", "moved", "reworded", "changed")
OFFICIAL, MODEL_WRITTEN = "official table", "model-written table"


class _Table(NamedTuple):
    successors: dict[Provision, list[Counterpart]]
    predecessors: dict[Provision, list[Counterpart]]


def successors() -> Mapping[Provision, Sequence[Counterpart]]:
    """One step forwards. A section that is known to have no successor has an empty list."""
    return _table().successors


def predecessors() -> Mapping[Provision, Sequence[Counterpart]]:
    """One step backwards. Every section of the codes of 2023 is a key."""
    return _table().predecessors


def may_exist(provision: Provision) -> bool:
    """`BNS 420` is a common slip, and must not pass for law in force."""
    is_listed = provision.act in acts.NEW_CODES.values() and provision.article
    return not is_listed or Provision(provision.act, provision.article) in predecessors()


def _section(code: str, number: str) -> Provision:
    act = acts.read_act(code).name
    return Provision(act, number, "1973" if act == acts.CRIMINAL_PROCEDURE else None)


def _notes() -> dict[Provision, dict[str, str]]:
    """Indian law is written in English, whatever the reader's language."""
    rows = (line.split(" | ") for line in table_lines(__package__, "changes.txt"))
    return {_section(*name.split()): dict.fromkeys(LANGUAGES, note) for name, note in rows}


@cache
def _table() -> _Table:
    table, notes = _Table({}, {}), _notes()

    def add(old: Provision, link: Counterpart) -> None:
        table.successors.setdefault(old, []).append(link)
        table.predecessors.setdefault(link.provision, []).append(link._replace(provision=old))

    for line in table_lines(__package__, "sections.txt"):
        if line.startswith("["):
            before, after = line.strip("[]").split()
            continue
        first, second, *marks = line.split()
        old, new = _section(before, first), _section(after, second)
        if first == "-":
            table.predecessors[new] = []
        elif second == "-":
            table.successors[old] = []
        else:
            compared = next((change for change in CHANGES if change in marks), None)
            origin, note = MODEL_WRITTEN if "*" in marks else OFFICIAL, notes.get(old)
            add(old, Counterpart(new, origin, "changed" if note else compared, note))
    for line in table_lines(__package__, "earlier_sections.txt"):
        before, after, pairs = line.split(" | ")
        for first, second in (pair.split(">") for pair in pairs.split()):
            link = Counterpart(Provision.parse(f"{after}:{second}"), MODEL_WRITTEN, None)
            add(Provision.parse(f"{before}:{first}"), link)
    return table
