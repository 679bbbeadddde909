"""The labels of reports, tables and the page, in Chinese or English."""

import datetime
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from casekin.core.messages import Language, templates, translate
from casekin.core.records import Case, Provision
from casekin.core.results import History, Hit
from casekin.law.dated import DatedLaw
from casekin.library import Library, dated_law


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
        parts = [self.value(case.outcome)] if case.outcome else []
        if sentence := case.sentence:
            term = zip(("years", "months"), divmod(sentence.months or 0, 12), strict=True)
            said = [
                self.value(sentence.kind),
                *(self(unit, count) for unit, count in term if count),
            ]
            if sentence.is_suspended:
                said.append(self("reprieved" if sentence.kind == "death" else "on_probation"))
            parts.append("".join(said))
        return self("semicolon").join(parts)
