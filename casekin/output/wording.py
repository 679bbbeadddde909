"""Say things as a lawyer would, in Chinese or English. The page has its words from here too."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby

from casekin.core.records import Case, Provision
from casekin.core.results import Reason
from casekin.graph import nodes
from casekin.law import repeal_of
from casekin.output.request import Language

_INSERTED = "一二三四五六七八九"  # 133-1 is 第133条之一
_SHOWN = 6
_PLAIN_REASONS = ("issue", "precedents", "words")  # the others are about nodes


@cache
def words(language: Language) -> dict[str, str]:
    pairs = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
    return {key: pair[language == "en"] for key, pair in pairs.items()}


def _spelling(name: str) -> list[str]:
    return name.lower().replace("-", " ").replace("_", " ").split()


@dataclass(frozen=True)
class Wording:
    language: Language

    def __call__(self, key: str, *values: object) -> str:
        return words(self.language)[key].format(*values)

    def value(self, value: str | None) -> str:
        """Of a field such as `procedure`, in any spelling that a filter takes."""
        spelt = _spelling(value or "unknown")
        said = (text for key, text in words(self.language).items() if _spelling(key) == spelt)
        return next(said, value or "")

    def finality(self, finality: str) -> str:
        return self("finality_" + finality.replace(" ", "_"))

    def joined(self, names: list[str]) -> str:
        return self("comma").join(names)

    def provision(self, provision: Provision) -> str:
        name = str(provision)
        number = re.fullmatch("([0-9]+)(?:-([1-9]))?", provision.article)
        if self.language == "zh" and number and not provision.act.isascii():
            version = f"（{provision.version}年）" if provision.version else ""
            inserted = f"之{_INSERTED[int(number[2]) - 1]}" if number[2] else ""
            name = f"《{provision.act}》{version}第{number[1]}条{inserted}"
        day = repeal_of(provision.act, provision.version)
        return name + self("repealed", day) if day else name

    def node(self, node: str) -> str:
        is_provision = nodes.kind_of(node) == nodes.PROVISION
        return self.provision(nodes.provision_of(node)) if is_provision else nodes.name_of(node)

    def reasons(self, reasons: tuple[Reason, ...]) -> tuple[Reason, ...]:
        """In Chinese, those of one kind share a line."""
        if self.language == "en":
            return reasons
        lines = []
        for kind, group in groupby((r for r in reasons if r.kind != "signals"), lambda r: r.kind):
            own = [(name, reason.score) for reason in group for name in reason.about]
            about = tuple(name for name, _ in own)
            names = [
                (name if kind in _PLAIN_REASONS else self.node(name))
                + (self("likelihood", round(100 * score)) if score and score < 1 else "")
                for name, score in own
            ]
            listed = " → ".join(names) if kind == "path" else self.joined(names[:_SHOWN])
            lines.append(Reason(kind, self(f"reason_{kind}", listed), about))
        return tuple(lines)

    def outcome(self, case: Case) -> str:
        parts = [self.value(case.outcome)] if case.outcome else []
        if sentence := case.sentence:
            years, months = divmod(sentence.months or 0, 12)
            term = self("years", years) * bool(years) + self("months", months) * bool(months)
            stay = self("reprieved" if sentence.kind == "death" else "on_probation")
            parts.append(self.value(sentence.kind) + term + stay * sentence.is_suspended)
        return self("semicolon").join(parts)
