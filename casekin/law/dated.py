"""The law as it stands on one day: by the register, and else by the front matter of loaded acts."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from casekin.core.messages import LANGUAGES, Message
from casekin.core.records import Article, Counterpart, Provision, Status
from casekin.law import LegalSystem


@dataclass(frozen=True)
class DatedLaw:
    system: LegalSystem
    day: datetime.date = field(default_factory=datetime.date.today)
    loaded: Callable[[Provision], Sequence[Article]] = lambda provision: ()  # all its editions
    _statuses: dict[Provision, Status] = field(default_factory=dict, repr=False, compare=False)
    _marked: dict[tuple[Provision, bool], str] = field(
        default_factory=dict, repr=False, compare=False
    )

    def status(self, provision: Provision) -> Status:
        if provision not in self._statuses:
            self._statuses[provision] = self._status(provision)
        return self._statuses[provision]

    def meant(self, provision: Provision) -> Provision:
        """By a name that was typed without an edition."""
        return self.system.in_edition(provision, self.day)

    def counterparts(self, provision: Provision) -> Sequence[Counterpart] | None:
        return self.system.counterparts(provision, self.day)

    def in_force_instead(self, provision: Provision) -> list[Provision]:
        """The law of the day in the place of an older or a later provision."""
        if self.status(provision).state != "not yet in force":
            return [own.provision for own in self.counterparts(provision) or ()]
        links = self.system.predecessors(provision)
        earlier = [own for own in links if self.status(own.provision).state == "in force"]
        same = [own for own in earlier if own.change in ("unchanged", "moved")]
        return [own.provision for own in same or earlier]

    def marked(self, provision: Provision, *, always: bool = False) -> str:
        """As its legal system writes it, with its status; unless `always`, none if in force."""
        if (provision, always) not in self._marked:
            written = {own: self.system.write_provision(provision, own) for own in LANGUAGES}
            self._marked[provision, always] = self._with_status(
                written, self.status(provision), always
            )
        return self._marked[provision, always]

    def marked_act(self, act: str) -> str:
        """A bare title says nothing of a provision, so only an act that has ended is marked."""
        status = self.system.status(Provision(act, ""), self.day)
        return self._with_status(act, status, always=False) if status.state == "repealed" else act

    def _with_status(self, name: object, status: Status, always: bool) -> str:
        if status.state == "in force" and not always:
            return Message("worded", text=name)
        key = "law_" + status.state.replace(" ", "_") + ("_on" if status.day else "")
        return Message(key, law=name, day=status.day)

    def _status(self, provision: Provision) -> Status:
        known = self.system.status(provision, self.day)
        if known.state not in ("unknown", "in force"):
            return known
        stated = [
            article
            for article in self.loaded(provision)
            if article.status and self.system.version_of(article) == provision.version
        ]
        if not stated:
            return known
        stated.sort(key=lambda article: article.edition or datetime.date.min)
        first, last = stated[0], stated[-1]
        # A file says that an edition has ended, and not when.
        registered = self.system.register_date()
        is_recent = registered is None or self.day >= registered
        if known.state == "in force":
            is_repealed = (
                last.status == "repealed"
                and is_recent
                and self.system.is_of_day(last, datetime.date.max)
                and not self.system.status(provision, datetime.date.max).has_ended
            )
            return Status("repealed") if is_repealed else known
        if first.in_force and self.day < first.in_force:
            is_original = len(stated) == 1 and first.edition and first.edition <= self.day
            return Status("not yet in force", first.in_force) if is_original else known
        if last.status == "in force":
            return Status("in force")
        return (
            Status("repealed" if last.status == "repealed" else "superseded")
            if is_recent
            else known
        )
