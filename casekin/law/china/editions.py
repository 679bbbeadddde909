"""Which numbering a citation means, whether it is law on some day, and which loaded text it has."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from casekin.core.records import Article, Provision, Status
from casekin.law.china.links import amended_articles
from casekin.law.china.register import Act, Edition, register_date, registered

UNKNOWN_VERSION = "unknown"
# An amended act seldom says when the amendment took effect; none has waited longer than this.
LONGEST_WAIT = datetime.timedelta(days=366)
# The national database's Criminal Law of 2009 is the text of 1997, without seven amendments.
MISDATED = {("刑法", datetime.date(2009, 8, 27)): datetime.date(1997, 3, 14)}
# A file may be dated by its adoption, and a court takes up to this long to publish what it adopts.
_UNTIL_PUBLISHED = datetime.timedelta(days=120)
_UNKNOWN = Status("unknown")


def version_in_force(act: str, on: datetime.date | None) -> str | None:
    """The numbering that a court used on that day; None for a present one that needs no name."""
    if not (known := registered(act)) or not known.editions:
        return None
    if on is None:
        return UNKNOWN_VERSION if known.editions[-1].version else None
    first = known.editions[0]
    edition = known.on(on) or (first if first.published <= on else None)
    return edition.version if edition else UNKNOWN_VERSION


def version_adopted(act: str, by: str) -> str | None:
    """The numbering of the edition of that year or month (ISO)."""
    if not (known := registered(act)) or not known.editions:
        return None
    adopted = [
        own
        for own in known.editions
        if own.version == by or own.published.isoformat()[: len(by)] <= by
    ]
    if adopted:
        return by if known.numbered(by) else adopted[-1].version
    first = known.editions[0]
    is_meant = (first.published - _UNTIL_PUBLISHED).isoformat()[: len(by)] <= by
    return first.version if is_meant else UNKNOWN_VERSION


def version_of(article: Article) -> str | None:
    """The numbering of an article's edition, as a `Provision` names it."""
    if edition := _edition_of(article):
        return edition.version
    return version_in_force(article.act, article.edition)


@lru_cache(maxsize=20_000)
def in_edition(provision: Provision, on: datetime.date) -> Provision:
    """Before an act's first day, its name means its first numbering."""
    if provision.version or not (act := registered(provision.act)) or not act.editions:
        return provision
    return replace(provision, version=(act.on(on) or act.editions[0]).version)


@lru_cache(maxsize=20_000)
def status(provision: Provision, on: datetime.date) -> Status:
    """Of a whole act, if the provision's article is empty."""
    if not (act := registered(provision.act)):
        return _UNKNOWN
    if act.end and act.has_ended(on):
        return act.end
    editions = act.numbered(provision.version) or act.numbered(in_edition(provision, on).version)
    if not editions or not _may_have(editions, provision.article):
        return _UNKNOWN
    if on < editions[0].start:
        return Status("not yet in force", editions[0].start)
    if later := [own for own in act.editions if editions[-1].start < own.start <= on]:
        return Status("superseded", later[0].start)
    for edition in editions:
        amended = amended_articles(provision.act, edition.start) or ()
        if f"+{provision.article}" in amended and on < edition.start:
            return Status("not yet in force", edition.start)
        if f"-{provision.article}" in amended and edition.start <= on:
            return Status("repealed", edition.start)
    # An act that ended on a day which is not known may have done so by this one.
    return _UNKNOWN if act.end and not act.end.day else Status("in force")


def amended_on(
    provision: Provision, since: datetime.date, until: datetime.date
) -> list[datetime.date]:
    """The days after `since` on which an article's words changed while it kept its number."""
    act = registered(provision.act)
    return [
        edition.start
        for edition in (act.numbered(provision.version) if act else ())
        if since < edition.start <= until
        and provision.article in (amended_articles(provision.act, edition.start) or ())
    ]


def article_in_force(
    provision: Provision, on: datetime.date | None, editions: Sequence[Article]
) -> Article | None:
    """Rather no text than another article's.

    Within its numbering, the wording of that day; or else the last before it, or the first after.
    """
    act = registered(provision.act)
    if provision.version == UNKNOWN_VERSION:
        return None
    if not act or not act.editions:
        return None if provision.version else _by_its_own_dates(on, editions)
    fitting = sorted(
        (
            article
            for article in editions
            if version_of(article) == provision.version and not _is_later(article, act)
        ),
        key=_start_of,
    )
    later = _by_its_own_dates(on, [own for own in editions if _is_later(own, act)])
    if later and provision.version == act.editions[-1].version:
        return later
    if on is None:
        return next(reversed(fitting), None)
    begun = [article for article in fitting if _start_of(article) <= on][::-1]
    ordered = [*begun, *fitting[len(begun) :]]
    return next((own for own in ordered if is_of_day(own, on)), next(iter(ordered), None))


def is_of_day(article: Article, on: datetime.date | None) -> bool:
    """Whether an article surely had this wording on that day, or on its numbering's last."""
    act, edition = registered(article.act), _edition_of(article)
    if not act or not edition:
        return bool(on and article.in_force and article.in_force <= on)
    own = act.numbered(edition.version)
    begun = [other for other in own if on and other.start <= on] or own[:1]
    first, last = sorted((edition.start, begun[-1].start)) if on else (own[0].start, own[-1].start)
    between = (amended_articles(article.act, e.start) for e in own if first < e.start <= last)
    return all(amended is not None and article.article not in amended for amended in between)


def _may_have(editions: Sequence[Edition], article: str) -> bool:
    lasts = [edition.last_article for edition in editions if edition.last_article]
    number = article.partition("-")[0]
    return not lasts or not number.isdigit() or int(number) <= max(lasts)


def _edition_of(article: Article) -> Edition | None:
    """Files are dated by an edition's adoption, its publication or its first day."""
    act = registered(article.act)
    if not act or not article.edition or _is_later(article, act):
        return None
    day = MISDATED.get((article.act, article.edition), article.edition)
    near = [own for own in act.editions if own.published - _UNTIL_PUBLISHED <= day <= own.start]
    return min(near, key=lambda own: min(abs(own.published - day), own.start - day), default=None)


def _is_later(article: Article, act: Act) -> bool:
    """Than the register, which therefore cannot tell whether it kept the numbers."""
    known = max([register_date(), *(edition.start for edition in act.editions)])
    return article.edition is not None and article.edition > known


def _start_of(article: Article) -> datetime.date:
    edition = _edition_of(article)
    return edition.start if edition else article.in_force or datetime.date.min


def _by_its_own_dates(on: datetime.date | None, editions: Sequence[Article]) -> Article | None:
    """Of editions that the register lacks, only that day's is sure to be numbered alike."""
    begun = [own for own in editions if not own.in_force or (on and own.in_force <= on)]
    found = max(begun, key=lambda article: article.edition or datetime.date.min, default=None)
    doubtful = (article for article in editions if on and _may_have_taken_effect(article, on))
    return None if found and any(other.text != found.text for other in doubtful) else found


def _may_have_taken_effect(article: Article, on: datetime.date) -> bool:
    """For an edition whose file does not give the day."""
    adopted, in_force = article.edition, article.in_force
    return bool(adopted and in_force == adopted + LONGEST_WAIT and adopted <= on < in_force)
