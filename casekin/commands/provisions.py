"""Word a provision for a terminal: its text, its edition, and what became of it."""

from collections.abc import Iterator, Sequence

from casekin.core.results import InferredProvision, Stretch, Successor
from casekin.law.dated import DatedLaw

_CHANGES = {
    "unchanged": "the same wording",
    "moved": "the same wording",
    "reworded": "reworded",
    "changed": "CHANGED in substance",
    None: "the texts were not compared",
}
_CONTEXT = 20  # characters that are kept on each side of a change


def with_successors(own: InferredProvision, law: DatedLaw) -> str:
    now = ", ".join(
        law.marked(new.provision) + (" (changed)" if new.change == "changed" else "")
        for new in own.successors
    )
    return f"{law.marked(own.provision)} → {now}" if now else law.marked(own.provision)


def provision_lines(
    own: InferredProvision, law: DatedLaw, *, is_cited: bool = False
) -> Iterator[tuple[str, str]]:
    """Each with its style. A judgment's text is in doubt even where editions are undated."""
    if own.headings:
        yield " > ".join(own.headings), "cyan"
    if own.text:
        yield own.text, ""
    elif own.references:
        yield "Its text, in this edition, is not loaded.", ""
    if own.edition and (own.is_of_day is False or (is_cited and not own.is_of_day)):
        day = "the judgment's day" if is_cited else law.day
        yield f"This is the text dated {own.edition}. The wording of {day} may differ.", "yellow"
    for amended, note in own.amendments:
        yield f"Changed on {amended}. {note['en'] if note else ''}".strip(), "yellow"
    yield from _difference(own.difference)
    for new in own.successors:
        yield from _link("Now", new, law)
        if new.text and not (own.text and new.change in ("unchanged", "moved")):
            yield new.text, ""
        yield from _difference(new.difference)
    if own.status.has_ended and not own.successors:
        yield "No successor was found." if own.has_no_successor else "Successor not known.", "bold"
    for old in own.predecessors:
        yield from _link("Formerly", old, law)
        yield from _difference(old.difference)


def _link(word: str, link: Successor, law: DatedLaw) -> Iterator[tuple[str, str]]:
    origin = link.origin + (f" in {link.case_id}" if link.case_id else "")
    yield (
        f"{word} {law.marked(link.provision)}: {_CHANGES[link.change]}; linked by {origin}",
        "bold",
    )
    if link.note:
        yield f"{link.note['en']} (model-written)", "yellow"


def _difference(stretches: Sequence[Stretch]) -> Iterator[tuple[str, str]]:
    """As `git diff --word-diff` does, which needs no colour."""
    parts = []
    for kind, text in stretches:
        if kind == "kept":
            is_long = len(text) > 3 * _CONTEXT
            parts.append(f"{text[:_CONTEXT]}…{text[-_CONTEXT:]}" if is_long else text)
        else:
            parts.append(f"[-{text}-]" if kind == "removed" else f"{{+{text}+}}")
    if parts:
        yield "Difference: " + " ".join("".join(parts).split()), "dim"
