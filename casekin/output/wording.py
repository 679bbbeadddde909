"""The labels of reports, tables and the page, in Chinese or English."""

import datetime
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from casekin.core.messages import Language, templates, translate
from casekin.core.records import Case, Defendant, Provision, Sentence
from casekin.core.results import History, Hit
from casekin.inspection import dated_law
from casekin.law.dated import DatedLaw
from casekin.library import Library


def words(language: Language) -> dict[str, str]:
    return templates(__package__, language)


def _spelling(name: str) -> list[str]:
    return name.lower().replace("-", " ").replace("_", " ").split()


@dataclass(frozen=True)
class Wording:
    language: Language
    law: DatedLaw

    @classmethod
    def of(
        cls, library: Library, language: Language | None, as_of: datetime.date | None = None
    ) -> "Wording":
        """By default, in the language of the library's law."""
        law = dated_law(library, as_of)
        return cls(language or law.system.LANGUAGE, law)

    def __call__(self, key: str, *values: object) -> str:
        return words(self.language)[key].format(*values)

    def value(self, value: str | None) -> str:
        """Of a field such as `procedure`, in any spelling that a filter takes."""
        spelt = _spelling(value or "unknown")
        said = (text for key, text in words(self.language).items() if _spelling(key) == spelt)
        return next(said, value or "")

    def finality(self, finality: str) -> str:
        return self("finality_" + finality.replace(" ", "_"))

    def overruled(self, history: History) -> list[str]:
        """Each judgment that says so, with its words."""
        return [
            self(
                "treated", self(own.kind), own.by.title, own.by.date or self("unknown"), own.passage
            )
            for own in history.overruled
        ]

    def joined(self, names: Iterable[str]) -> str:
        return self("comma").join(names)

    def provision(self, provision: Provision) -> str:
        return translate(self.law.marked(provision, always=True), self.language)

    def reasons(self, hit: Hit, without: Collection[str]) -> str:
        """A line for each, but for those of some kinds."""
        given = (reason.text for reason in hit.reasons if reason.kind not in without)
        return "\n".join(translate(text, self.language) for text in given)

    def outcome(self, case: Case) -> str:
        """What became of the judgment below, and of the claim."""
        if not (outcome := case.outcome):
            return ""
        is_appeal = case.procedure in (None, "second instance")
        is_own = outcome == case.result and case.procedure != "second instance"
        said = words(self.language)
        parts = [
            said.get(f"appeal_{outcome}", self(outcome))
            if is_appeal and not is_own
            else self(outcome)
        ]
        if case.result and not is_own and not case.defendants:
            parts.append(said.get(f"claim_{case.result}", self(case.result)))
        return self("semicolon").join(parts)

    def verdict(self, case: Case, about: str = "", most: int | None = None) -> list[str]:
        """The outcome, and a line for each defendant: first those whom `about` names."""
        people = sorted(case.defendants, key=lambda one: not (one.name and one.name in about))
        people = people if any(one.result for one in people) else []
        is_plain = people and case.outcome in ("convicted", "acquitted")
        lines = [] if is_plain else [*filter(None, [self.outcome(case)])]
        lines += map(self.defendant, people[:most])
        if most and len(people) > most:
            lines.append(self("other_defendants", len(people) - most))
        return lines

    def defendant(self, one: Defendant) -> str:
        if one.result == "convicted":
            failed = one.not_convicted_of
            charges = self.joined(one.charges) or self("convicted")
            parts = [charges + (self("instead_of", self.joined(failed)) if failed else "")]
            if one.sentence and not (one.sentence.kind == "fine" and one.fine):
                parts.append(self.sentence(one.sentence, one.probation_months))
            if one.fine:
                parts.append(self("fined", figure(one.fine)))
            said = self("clause").join(parts)
        elif one.acquitted_of:
            said = self("acquitted_of", self.joined(one.acquitted_of))
        else:
            said = self(one.result or "left_open")
        return self("pair", one.name or self("unnamed"), said + self("as_below") * one.is_recited)

    def findings(self, one: Defendant) -> list[str]:
        """Role, amounts and circumstances."""
        amounts = (self.amount(kind, value) for kind, value, _ in one.amounts)
        role = [self(one.role)] if one.role else []
        return [*role, *amounts, *(self(name) for name, _ in one.circumstances)]

    def amount(self, kind: str, value: float) -> str:
        return self(f"amount_{kind}", figure(value))

    def sentence(self, sentence: Sentence, probation: int | None = None) -> str:
        said = self(sentence.kind) + self.length(sentence.months or 0)
        if not sentence.is_suspended:
            return said
        if probation:
            return said + self("probation_of", self.length(probation))
        return said + self("reprieved" if sentence.kind == "death" else "on_probation")

    def length(self, months: int) -> str:
        term = zip(("years", "months"), divmod(months, 12), strict=True)
        return "".join(self(unit, count) for unit, count in term if count)


def figure(value: float) -> str:
    return f"{value:,.3f}".rstrip("0").rstrip(".")
