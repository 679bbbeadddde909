"""The tools' answers, as short plain text: an assistant pays for each word that it reads."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import UNVERIFIED, Case, Span
from casekin.core.results import History, Hit, InferredProvision, Listing, SearchResult, Successor
from casekin.core.statistics import Statistics
from casekin.library import Library
from casekin.output import statistics
from casekin.output.checks import marked_difference
from casekin.output.dossier import Dossier
from casekin.output.wording import Wording

_WHOLE = "all"
_DEFENDANTS, _NAMES, _GROUPS = 3, 8, 20  # the most that are given
_PAGE_BYTES, _EXCERPT_BYTES, _HIT_BYTES = 9000, 1200, 450
_FINALITY = "No case is confirmed as final: the library only knows the later judgments that it has."
_CHANGES = {
    "unchanged": "the same wording",
    "moved": "the same wording",
    "reworded": "reworded",
    "changed": "CHANGED in substance",
    None: "texts not compared",
}


def search_result(result: SearchResult, say: Wording) -> str:
    subjects = sorted({**result.charges, **result.causes}.items(), key=lambda item: -item[1])
    law = [f"{_with_successors(own, say)} {own.score:.2f}" for own in result.provisions]
    head = [
        *(f"Note: {note}" for note in result.notes),
        _field("Likely about", (f"{name} {score:.2f}" for name, score in subjects[:3])),
        _field("Likely law", law),
        _FINALITY if result.hits else "No case was found.",
    ]
    return _blocks(head, *(_hit(hit, say) for hit in result.hits))


def listing(library: Library, found: Listing, say: Wording) -> str:
    head = [f"{found.total:,} cases pass the filters. The latest come first.", _FINALITY]
    cases = (_heading(case, library.history(case), say) for case in found.cases)
    return _blocks(head, *cases)


def _hit(hit: Hit, say: Wording) -> Iterator[str]:
    case, passage = hit.case, hit.passage
    title, *rest = _heading(case, hit.history, say, passage.text)
    yield f"{hit.rank}. {title}" + " (weak match: only the nearest)" * (hit.match == "weak")
    yield from rest
    held = [span.of(case.text).strip() for span in hit.holding.sentences] if hit.holding else []
    if hit.holding and held:
        ending = _excerpt(" … ".join(held)[::-1], _HIT_BYTES)[::-1]  # the conclusion comes last
        yield f"Holding ({hit.holding.stance}, by rule): {ending}"
    if not any(passage.text in own for own in held):
        voice = ", as a party claims" * (passage.voice == "claims")
        yield f"Passage ({passage.section}{voice}): {_excerpt(passage.text, _HIT_BYTES)}"
    yield from [reason.text for reason in hit.reasons if reason.kind == "changed"][:1]


def _heading(
    case: Case, history: History, say: Wording, about: str = "", most: int = _DEFENDANTS
) -> Iterator[str]:
    yield f"{case.title} [id {case.id}]"
    authority = case.guiding_number or (case.authority and f"{case.authority} case")
    facts = (case.court, case.case_number, case.date, case.procedure, authority)
    yield " | ".join(str(fact) for fact in (*facts, say.joined(case.charges) or case.cause) if fact)
    yield _field("Result", say.verdict(case, about, most))
    yield from _warnings(case, history, say)
    for own in history.instances[:_NAMES]:
        yield f"Same dispute: {_named(own.case)} {say.outcome(own.case)}"


def _warnings(case: Case, history: History, say: Wording) -> Iterator[str]:
    if history.finality != UNVERIFIED:
        yield f"WARNING: {say.finality(history.finality)}"
    yield from (f"WARNING: {_excerpt(line)}" for line in say.overruled(history)[:2])
    if say.law.system.is_withdrawn(case, say.law.day):
        yield f"WARNING: {Message('check_withdrawn')}"
    if case.is_ocr:
        yield say("ocr")


def dossier(found: Dossier, say: Wording) -> str:
    case, history, links, applied = found
    sizes = [f"{name} {span.end - span.start}" for name, span in _sections(case).items()]
    law = [
        _with_successors(own, say) + " (amended since)" * bool(own.amendments) for own in applied
    ]
    head = [
        *_heading(case, history, say, most=3 * _NAMES),
        _field("Issues", (_excerpt(span.of(case.text)) for span in case.issues[:_NAMES])),
        _field("Law cited", _some(law, 3 * _NAMES)),
        _field("Cites", _some([*map(_named, links.cites)])),
        _field("Cited by", _some([*map(_named, links.cited_by)])),
        _field("Sections, in characters", sizes),
        _FINALITY,
    ]
    return _blocks(head, _page(case, _first_section(case), 0))


def section(case: Case, history: History, name: str | None, offset: int, say: Wording) -> str:
    head = [f"{case.title} [id {case.id}]", *_warnings(case, history, say)]
    return _blocks(head, _page(case, name or _first_section(case), offset))


def _sections(case: Case) -> dict[str, Span]:
    own = sorted(case.sections.items(), key=lambda item: item[1])
    return {name: span for name, span in own if span.start < span.end} | {
        _WHOLE: Span(0, len(case.text))
    }


def _first_section(case: Case) -> str:
    is_short = len(case.text.encode()) <= _PAGE_BYTES
    return _WHOLE if is_short or not case.section("reasoning") else "reasoning"


def _page(case: Case, name: str, offset: int) -> Iterator[str]:
    sections = _sections(case)
    if name not in sections:
        advice = Message("one_of", values=[*sections])
        raise InputError(Message("unknown_value", given=name, field="section", advice=advice))
    text = sections[name].of(case.text)
    if offset >= len(text):
        raise InputError(Message("past_the_end", section=name, length=len(text)))
    page = _cut(text[offset:], _PAGE_BYTES)
    if offset + len(page) < len(text) and (end := page.rfind("\n")) > len(page) // 2:
        page = page[: end + 1]
    end = offset + len(page)
    yield f"[{name}, characters {offset} to {end} of {len(text)}]"
    yield page.strip()
    if end < len(text):
        yield f"[It goes on: get_case with section={name} and offset={end}]"


def likely_law(found: Sequence[InferredProvision], say: Wording) -> str:
    if not found:
        return "No article fits. Describe the matter in more words, or give k."
    if found[0].references:
        return article(found[0], say)

    def lines(own: InferredProvision) -> Iterator[str]:
        yield f"{say.provision(own.provision)}, chance {own.score:.2f}"
        yield from _text(own, say, _EXCERPT_BYTES)
        yield from (_link("Now", new, say) for new in own.successors[:_NAMES])
        yield from (_link("When the facts began", old, say) for old in own.predecessors[:_NAMES])

    return _blocks(*map(lines, found))


def article(own: InferredProvision, say: Wording) -> str:
    lines = [
        say.provision(own.provision),
        " > ".join(own.headings),
        *_text(own, say, 4 * _PAGE_BYTES),
    ]
    for new in own.successors[:_NAMES]:
        lines.append(_link("Now", new, say))
        if new.text and not (own.text and new.change in ("unchanged", "moved")):
            lines.append(_excerpt(new.text))
        if new.change == "changed" and new.difference:
            lines.append(f"[-Old-]{{+new+}}: {_excerpt(marked_difference(new.difference))}")
    if own.status.has_ended and not own.successors:
        lines.append("No successor was found." if own.has_no_successor else "Successor not known.")
    lines += (_link("Formerly", old, say) for old in own.predecessors[:_NAMES])
    if found := own.references:
        numbers: dict[str, list[str]] = {}
        for other in found.articles:
            if other.status.state in ("in force", "unknown"):
                numbers.setdefault(other.provision.act, []).append(other.provision.article)
        referring = [f"{act}:{', '.join(sorted(n, key=len))}" for act, n in numbers.items()]
        cases = map(_named, found.cases[:_DEFENDANTS])
        lines.append(_field("Referred to by", _some(referring)))
        lines.append(_field(f"Applied, under any number, in {found.case_count:,} cases", cases))
    return _blocks(lines)


def _text(own: InferredProvision, say: Wording, most: int) -> Iterator[str]:
    if not own.text:
        yield "Its text is not loaded. Do not quote it from memory."
        return
    yield (text := _cut(own.text, most)) + "… [cut short]" * (text != own.text)
    if own.is_of_day is False:
        yield f"This text is dated {own.edition}. The wording of {say.law.day} may differ."


def _link(word: str, link: Successor, say: Wording) -> str:
    note = f". {link.note['en']} (model-written)" if link.note else ""
    return f"{word} {say.law.marked(link.provision)}: {_CHANGES[link.change]}{note}"


def figures(found: Statistics, say: Wording) -> str:
    lines = [f"{found.cases:,} cases, of {found.disputes:,} disputes. Each dispute counts once."]
    lines += (f"Note: {note}" for note in found.notes)
    groups = [
        _field(name, (f"{own.measure} {own.value} n={own.n}" for own in group))
        for name, group in groupby(statistics.lines(found, say), lambda line: line.group)
    ]
    return _blocks([*lines, *_some(groups, 2 * _GROUPS)])


def _with_successors(own: InferredProvision, say: Wording) -> str:
    now = [say.law.marked(new.provision) for new in own.successors[:_DEFENDANTS]]
    return say.law.marked(own.provision) + f" now {', '.join(now)}" * bool(now)


def _named(case: Case) -> str:
    parts = (case.title, case.case_number, case.date, f"[id {case.id}]")
    return " ".join(str(part) for part in parts if part)


def _some(names: Sequence[str], most: int = _NAMES) -> list[str]:
    return [*names[:most], *[f"and {len(names) - most} more"] * (len(names) > most)]


def _field(name: str, values: Iterable[str]) -> str:
    joined = "; ".join(values)
    return f"{name}: {joined}" if joined else ""


def _excerpt(text: str, size: int = _EXCERPT_BYTES) -> str:
    line = " ".join(text.split())
    return (cut := _cut(line, size)) + "…" * (cut != line)


def _cut(text: str, size: int) -> str:
    """In bytes, which follow an assistant's tokens in either script better than characters do."""
    return text[:size].encode()[:size].decode(errors="ignore")


def _blocks(*blocks: Iterable[str]) -> str:
    return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks)
