"""Warn that a judgment rests on a rule which has changed since."""

import datetime
from collections.abc import Iterator

from casekin.core.messages import Message
from casekin.core.records import Case, Provision
from casekin.law.dated import DatedLaw


def changes(provision: Provision, case: Case, law: DatedLaw) -> Iterator[str]:
    """Other wording alone is no warning: most articles of the Civil Code have it."""
    name = law.marked(provision)
    amended = law.system.amendments(provision, case.date or datetime.date.min, law.day)
    noted = [own for own in amended if own.note]
    successors = law.counterparts(provision)
    changed = [own for own in successors or () if own.change == "changed"]
    if changed:
        now = [law.marked(own.provision) for own in changed]
        note = next((dict(own.note) for own in changed if own.note), None)
        yield Message("changed_to_noted" if note else "changed_to", law=name, now=now, note=note)
    elif noted and case.date:
        note = dict(noted[-1].note or {})
        yield Message("changed_on", law=name, day=noted[-1].day, note=note)
    elif successors is not None and not successors:
        yield Message("changed_to_nothing", law=name)
    elif amended and case.date:
        yield Message("amended_on", law=name, day=amended[-1].day)
