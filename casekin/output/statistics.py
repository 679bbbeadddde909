"""Statistics as rows of words, a workbook, and a chart of sentence against amount."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from casekin.core.messages import translate
from casekin.core.records import DEATH, LIFE, Case
from casekin.core.statistics import Group, Quartiles, Rate, Statistics
from casekin.graph.drawing import fonts_for
from casekin.output.tables import write_workbook
from casekin.output.wording import Wording, figure

ChartForm = Literal["png", "svg", "pdf"]


class Line(NamedTuple):
    """One figure. `n` is what it rests on."""

    group: str
    measure: str
    value: str
    n: int
    ids: Sequence[str]


def lines(found: Statistics, say: Wording) -> Iterator[Line]:
    for group in (found.total, *found.groups):
        name = say("all") if group is found.total else group_name(group, found.amount, say)
        for measure, value, count, ids in _figures(group, say, is_total=group is found.total):
            yield Line(name, say(measure), value, count, ids)


def group_name(group: Group, kind: str | None, say: Wording) -> str:
    if not group.band:
        return say.value(group.name)
    low, high = (own and say.amount(kind or "", own) for own in group.band)
    return say("band_between" if low and high else "band_from" if low else "band_below", low, high)


def _figures(
    group: Group, say: Wording, *, is_total: bool
) -> Iterator[tuple[str, str, int, Sequence[str]]]:
    rates: dict[str, Rate] = {}
    if people := group.defendants:
        yield (
            "defendants",
            f"{people.count:,}{say('few') * people.is_few}",
            people.count,
            people.ids,
        )
        if own := people.months:
            yield (
                "custody",
                _spread(own, [_custody(m, say) for m in _three(own)], say),
                own.count,
                own.ids,
            )
        if own := people.fine:
            yield (
                "fines",
                _spread(own, [say.amount("money", v) for v in _three(own)], say),
                own.count,
                own.ids,
            )
        rates = {"suspended": people.suspended, "acquitted": people.acquitted}
        yield from _rates(rates | dict(people.penalties if is_total else {}))
    if claims := group.claims:
        yield (
            "cases" if "convicted" in claims.results else "claim_count",
            f"{claims.count:,}{say('few') * claims.is_few}",
            claims.count,
            claims.ids,
        )
        rates = {f"claim_{name}": rate for name, rate in claims.results.items()}
        yield from _rates(rates | {"changed_on_appeal": claims.changed})
        others = {n: rate for n, rate in claims.outcomes.items() if n not in claims.results}
        yield from _rates(others if is_total else {})


def _rates(rates: Mapping[str, Rate]) -> Iterator[tuple[str, str, int, Sequence[str]]]:
    for name, rate in rates.items():
        if rate.of:
            yield name, f"{rate.count / rate.of:.1%} ({rate.count:,})", rate.of, rate.ids


def _three(own: Quartiles) -> tuple[float, float, float]:
    return own.median, own.lower, own.upper


def _spread(own: Quartiles, words: Sequence[str], say: Wording) -> str:
    return words[0] if own.count == 1 else say("spread", *words)


def _custody(months: float, say: Wording) -> str:
    return (
        say("life" if months == LIFE else "death")
        if months >= LIFE
        else say.length(int(months)).strip()
    )


def workbook(found: Statistics, get: Callable[[str], Case], say: Wording) -> bytes:
    """A sheet of figures, and one with the cases of each."""
    each = [*lines(found, say)]
    cases = {own: get(own) for own in {own for line in each for own in line.ids}}
    head = [say("group"), say("measure")]
    figures: list[Sequence[str | float]] = [
        [*head, say("value"), "n"],
        *(line[:4] for line in each),
    ]
    figures += [[translate(note, say.language)] for note in found.notes]
    named: list[Sequence[str | float]] = [[*head, *map(say, ("case_number", "title", "id"))]]
    named += [
        [*line[:2], cases[own].case_number or "", cases[own].title, own]
        for line in each
        for own in line.ids
    ]
    return write_workbook(
        {say("statistics"): (figures, (24, 24, 48, 8)), say("cases"): (named, (24, 24, 30, 50, 16))}
    )


def chart(found: Statistics, form: ChartForm, say: Wording) -> bytes:
    """Life and death stand in rows of their own above the terms."""
    import matplotlib  # slow to import
    from matplotlib.figure import Figure

    longest = max((point.months for point in found.points if point.months < LIFE), default=12)
    heights = {LIFE: 1.15 * longest, DEATH: 1.3 * longest}
    across = say(f"axis_{found.amount or 'money'}")
    title = say("chart_of", len(found.points))
    said = [across, title, *map(say, ("axis_months", "served", "suspended", "life", "death"))]
    settings = {
        "font.family": fonts_for("".join(said), required=form != "svg"),
        "svg.fonttype": "none",
    }
    with matplotlib.rc_context(settings):  # type: ignore[arg-type]
        picture = Figure(figsize=(8, 5), layout="constrained")
        axes = picture.subplots()
        for is_suspended, label, marker in ((False, "served", "o"), (True, "suspended", "^")):
            own = [p for p in found.points if (p.is_suspended and p.months < LIFE) == is_suspended]
            places = [p.amount for p in own], [heights.get(p.months, p.months) for p in own]
            axes.scatter(*places, marker=marker, alpha=0.55, s=22, label=say(label))
        if found.points and found.amount in ("money", "drugs"):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(lambda value, _: figure(value))
        step = 1 if longest <= 12 else 12 if longest <= 120 else 24
        ticks = {float(months): str(months) for months in range(0, longest + 1, step)}
        reached = {point.months for point in found.points}
        ticks |= {height: _custody(own, say) for own, height in heights.items() if own in reached}
        axes.set_yticks([*ticks], [*ticks.values()])
        axes.set(xlabel=across, ylabel=say("axis_months"), title=title)
        axes.legend()
        picture.savefig(buffer := io.BytesIO(), format=form, dpi=150)
    return buffer.getvalue()
