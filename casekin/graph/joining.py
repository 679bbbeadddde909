"""Infer the law of a query: the shipped model's answer, refined by the library's own cases."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from casekin.core.errors import InputError
from casekin.core.records import KINDS, Analysed, Floats
from casekin.graph import nodes
from casekin.graph.inference import (
    NO_LAW,
    SUREST,
    UNKNOWN_WORD_WEIGHT,
    WHOLE_FACTS_WORDS,
    LawModel,
    likeliest,
    platt,
    softmax,
    with_parts,
)
from casekin.graph.subfacts import sub_facts
from casekin.graph.subjects import SubjectModel, shipped_model
from casekin.law import LegalSystem, legal_system
from casekin.numerics.vocabulary import squared_lengths

# All are tuned on the choosing halves, in libraries of 60, 100, 2,000 and 9,000 cases.
# With this many cases of a subject, the library's vote for it has half its full weight, and half of
# the doubt that the shipped calibration adds is taken back.
_HALF_FAMILIAR = 100.0
# At this evidence the library's vote equals the whole shipped model's. A few words need more.
_LIKE_ITS_CASES, _FOR_FEW_WORDS, _VOTE_SLOPE, _MOST_LIKENESS = 8.0, 4.0, 0.5, 30.0
# With this many cases of a subject, the provisions that they cite have half their full chances.
_HALF_TRUSTED = 3.0
_LIKE_ITS_LAW = 3.0  # the evidence for a provision at which a claim is half familiar
# What a cause's cited provisions lose for facts unlike the library's cases, and what its defining
# ones lose for facts like them.
_CITED_DISCOUNT, _DEFINING_DISCOUNT = 0.5, 0.5
# A question asks about one point of its cause, so the defining provisions lose this for few words.
# STARD's questions would have twice as much, but few of them tell of a dispute.
_QUESTION_DISCOUNT = 0.3
# Where cases have no charge or cause: the library's weight in the provisions, for a few words and
# for whole facts. It has half with this many cases. Tuned on held-out Indian judgments.
_LIBRARY_SHARE, _HALF_TRUSTED_LIBRARY = (0.15, 0.97), 50
_AGAINST_UNCITED = 0.5  # how much of that weight counts against a provision that no case cites
# For a provision that only the library knows: the evidence at which it has most of its weight, and
# what full support adds to the logit of a legal matter. Set on model-written Indian queries.
_TELLING_EVIDENCE, _SUPPORT_LOGIT = 2.0, 7.0
# With this many criminal cases a library's own model has half its full weight. Set, and not tuned.
_HALF_EXPERT, _LEAST_WEIGHT = 1000.0, 0.01
# The shipped model's power in the geometric mean with such a library's. Tuned on held-out cases
# that neither has seen.
_ADVICE = 0.4
_SURELY_NO_MATTER = 0.98  # above this no law is given, however unlikely
_LEAST_CHANCE = 1e-6
_TINY = 1e-30


@dataclass(frozen=True)
class InferredLaw:
    chances: dict[str, float]  # graph nodes: the likeliest provisions, then charges and causes
    kinds: dict[str, float]  # of criminal, civil and administrative
    no_matter: float  # the chance that the text tells of no legal matter that is described


class _Joined(NamedTuple):
    """Each array has a row for the whole text, and one for each of its parts."""

    labels: Sequence[str]
    chances: Floats
    defining: Floats  # the labels' chances as they count towards their defining provisions
    cited: Floats  # the chances of the library's provisions
    familiar: float = 0.0  # how far the text is a claim like those that the library has decided


def infer_law(
    text: Analysed, most: int, kind: str | None, law: LegalSystem, library: LawModel | None
) -> InferredLaw:
    """At most `most` provisions and as many subjects. A `kind` rules the other kinds out."""
    if kind not in (None, *KINDS):
        raise InputError(f"{kind!r} is no kind of matter; give one of {', '.join(KINDS)}")
    shipped = shipped_model(law)
    fullness = min(1, len(text.terms) / WHOLE_FACTS_WORDS)
    texts = [text]
    shares = shipped.shares(texts, fullness, kind)
    kinds = {own: float(shares[0, shipped.kinds == own].sum()) for own in KINDS}
    no_matter = max(0.0, 1 - float(shares.sum()))
    local: dict[str, float] = {}
    if library and not library.cases_of_subjects.any():
        local, no_matter = _undescribed(text, most, shipped, shares[0], library, fullness)
    if no_matter > _SURELY_NO_MATTER:
        return InferredLaw({}, kinds, no_matter)
    # The main offence drowns a second one. A civil case has one cause, and its parts only mislead.
    if kinds["criminal"] > 1 / 2 and shipped.has_charges:
        texts += [Analysed(part, law.count_words(part)) for part in sub_facts(text.text, law)]
    if texts[1:]:
        shares = np.vstack([shares, shipped.shares(texts[1:], fullness, "criminal")])
        shares[1:] *= kinds["criminal"]

    chances = shipped.chances(shares, fullness)
    joined = _Joined(shipped.labels, chances, chances, chances[:, :0])
    cited: dict[str, float] = {}
    own: dict[str, float] = {}
    weight = 0.0
    bags = [own.terms for own in texts]
    if library and (rows := library.words.tfidf(bags, UNKNOWN_WORD_WEIGHT)).nnz:
        if library.cases_of_subjects.any():
            evidence = library.evidence(rows)
            heads = library.shares(evidence, fullness)
            joined = _refine(shipped, shares, library, evidence, heads, fullness)
            weight = _expertise(shipped, shares[0], library) * fullness**2
            if weight + joined.familiar * fullness**2 > _LEAST_WEIGHT:
                advised = _advised(shipped, shares, library, heads, _ADVICE * kinds["criminal"])
                own = library.calibrated(advised, most)
        else:
            joined = _mix(shipped, chances, library, rows, fullness, kind, float(shares[0].sum()))
        cited = _best(library.heads[0][1:], with_parts(joined.cited)[1:], most)
    inferred = _best(joined.labels, with_parts(joined.chances), most)
    is_cause = (shipped.kinds != "criminal") & shipped.has_charges
    defining = joined.defining[:, : len(shipped.labels)].copy()
    defining[:, is_cause] *= 1 - _QUESTION_DISCOUNT * (1 - fullness)
    defined = _best(shipped.provisions, with_parts(shipped.defined(defining)), most)
    defined = {_in_latest_edition(n, law.JURISDICTION): chance for n, chance in defined.items()}
    for provision, chance in [*defined.items(), *cited.items(), *local.items()]:
        inferred[provision] = max(inferred.get(provision, 0.0), chance)
    # For a familiar claim, the library knows the very articles better than its cause tells them.
    for_provisions = min(1.0, weight + joined.familiar * fullness**2)
    for node in inferred | own if own else ():
        share = for_provisions if nodes.kind_of(node) == nodes.PROVISION else weight
        inferred[node] = share * own.get(node, 0) + (1 - share) * inferred.get(node, 0)
    best = {node: min(chance, SUREST) for node, chance in likeliest(inferred, most).items()}
    return InferredLaw(best, kinds, no_matter)


class _Links(NamedTuple):
    """From the shipped model's labels to a library's."""

    subjects: NDArray[np.intp]  # for each of the library's, the shipped column, or -1
    provisions: NDArray[np.intp]  # the same, among the provisions that define subjects


_LINKS: WeakKeyDictionary[LawModel, _Links] = WeakKeyDictionary()


def _links(shipped: SubjectModel, library: LawModel) -> _Links:
    if (links := _LINKS.get(library)) is None:
        defining = {node: column for column, node in enumerate(shipped.provisions)}
        links = _LINKS[library] = _Links(
            np.array([shipped.columns.get(node, -1) for node in library.heads[1]]),
            np.array([defining.get(node, -1) for node in library.heads[0]]),
        )
    return links


def _advised(
    shipped: SubjectModel,
    shares: Floats,
    library: LawModel,
    heads: tuple[Floats, Floats],
    power: float,
) -> list[Floats]:
    """The library's shares, moved towards the shipped model's. That knows rare offences better."""
    links = _links(shipped, library)
    subjects = np.where(links.subjects < 0, heads[1], shares[:, links.subjects])
    defined = shipped.defined(shares)[:, links.provisions] * (links.provisions >= 0)
    provisions = np.maximum(defined, _product(subjects, library.usual_provisions))
    return [
        softmax((1 - power) * np.log(own + _TINY) + power * np.log(advice + _LEAST_CHANCE))
        for own, advice in zip(heads, (provisions, subjects), strict=True)
    ]


def _expertise(shipped: SubjectModel, shares: Floats, library: LawModel) -> float:
    """How far a large criminal library's own model stands in for the joined one, on whole facts.

    It is better at the second and third offence of a case, but knows only its own charges.
    """
    columns = _links(shipped, library).subjects
    is_charge = (columns >= 0) & (shipped.kinds[columns] == "criminal")
    cases = library.cases_of_subjects[is_charge]
    known = shares[columns[is_charge]] @ (cases > 0)
    return float(known * cases.sum() ** 2 / (cases.sum() ** 2 + _HALF_EXPERT**2))


def _undescribed(
    text: Analysed,
    most: int,
    shipped: SubjectModel,
    shares: Floats,
    library: LawModel,
    fullness: float,
) -> tuple[dict[str, float], float]:
    """The chances of provisions that only the library's cases tell of, and that of no matter.

    The shipped model has never seen the words of a local act, and takes them for small talk.
    """
    rows = library.words.tfidf([text.terms], UNKNOWN_WORD_WEIGHT)
    evidence, provisions = library.evidence(rows), library.heads[0]
    support = library.shares(evidence, fullness)[0][0] * squared_lengths(rows)[0]
    support *= np.tanh(np.maximum(evidence[0, : len(provisions)], 0) / _TELLING_EVIDENCE)
    support *= [node != NO_LAW and node not in shipped.columns for node in provisions]
    described = min(1.0, float(shares.sum()))
    raised = described * float(np.exp(_SUPPORT_LOGIT * support.max()))
    is_legal = raised / (raised + 1 - described)
    return _best(provisions, is_legal * (1 - shares.max()) * support, most), 1 - is_legal


def _refine(
    shipped: SubjectModel,
    shares: Floats,
    library: LawModel,
    evidence: Floats,
    heads: tuple[Floats, Floats],
    fullness: float,
) -> _Joined:
    """The library votes for its subjects, by how like their cases the facts are.

    Its own shares would not do, since they sum to one for any text. Its evidence does not.
    """
    own_provisions, own_subjects = heads
    filed = np.flatnonzero(library.cases_of_subjects)
    cases = library.cases_of_subjects[filed]
    familiarity = cases / (cases + _HALF_FAMILIAR)
    likeness = evidence[:, len(library.heads[0]) + filed] - _LIKE_ITS_CASES
    likeness = _VOTE_SLOPE * (likeness - _FOR_FEW_WORDS * (1 - fullness))
    votes = familiarity * own_subjects[:, filed] * np.exp(np.minimum(likeness, _MOST_LIKENESS))

    # A case keeps the cause that its file states, even one that the courts' tree lacks.
    names = [library.heads[1][place] for place in filed.tolist()]
    labels = [*shipped.labels, *(name for name in names if name not in shipped.columns)]
    columns = np.array([shipped.columns.get(name) or labels.index(name) for name in names])
    kinds = np.append(shipped.kinds, ["civil"] * (len(labels) - len(shipped.labels)))
    before = np.pad(shares, ((0, 0), (0, len(labels) - len(shipped.labels))))
    shares = before.copy()
    shares[:, columns] += votes
    voted = votes / (shares[:, columns] + _TINY)
    # The kind of matter is settled: a library of one kind would draw every text to it.
    for own in (kinds == kind for kind in KINDS):
        totals = [side[:, own].sum(axis=1, keepdims=True) for side in (before, shares)]
        shares[:, own] *= totals[0] / (totals[1] + _TINY)
    chances = shipped.chances(shares, fullness)
    chances[:, columns] += familiarity * (shares - chances)[:, columns]

    # Courts cite many articles for one cause, and a library's are those of its own sort of case.
    is_cause = kinds[columns] != "criminal"
    trust = cases / (cases + _HALF_TRUSTED) * (1 - is_cause * _CITED_DISCOUNT * (1 - voted))
    cited = _cited(library, filed, trust * shares[:, columns], own_provisions, own_subjects)
    defining = chances.copy()
    defining[:, columns] *= 1 - is_cause * _DEFINING_DISCOUNT * voted
    decided = shares[0, columns] @ (is_cause * cases / (cases + _HALF_TRUSTED))
    familiar = decided * special.expit(evidence[0, : len(library.heads[0])].max() - _LIKE_ITS_LAW)
    return _Joined(labels, chances, defining, cited, float(familiar))


def _cited(
    library: LawModel,
    filed: NDArray[np.intp],
    weights: Floats,
    provisions: Floats,
    subjects: Floats,
) -> Floats:
    """The chances of the library's provisions, given these weights on its `filed` subjects.

    Within each subject, the facts move the provisions as they do in the library's own model.
    """
    usual = library.usual_provisions[filed]
    lift = provisions / (_product(subjects, library.usual_provisions) + _LEAST_CHANCE)
    shares = lift * _product(weights / (_product(lift, usual.T) + _TINY), usual)
    total = weights.sum(axis=1, keepdims=True) + _TINY
    chances: Floats = total * platt(shares / total, library.calibration[0])
    return chances


def _mix(
    shipped: SubjectModel,
    chances: Floats,
    library: LawModel,
    rows: sparse.csr_array,
    fullness: float,
    kind: str | None,
    is_legal: float,
) -> _Joined:
    """Where no case names a charge or cause, as in India, the two models' chances are averaged."""
    size = library.cases_without_subject
    trust = float(np.interp(fullness**2, (0, 1), _LIBRARY_SHARE))
    trust *= size / (size + _HALF_TRUSTED_LIBRARY)
    own = platt(library.shares(library.evidence(rows), fullness)[0], library.calibration[0])
    cited: Floats = np.float32(trust * is_legal) * own
    places = [place for place, node in enumerate(library.heads[0]) if node in shipped.columns]
    columns = [shipped.columns[library.heads[0][place]] for place in places]
    if kind:
        cited[:, places] *= np.isin(shipped.kinds[columns], ["", kind])
    cited[:, places] += (1 - trust) * chances[:, columns]
    uncited: Floats = np.float32(1 - trust * _AGAINST_UNCITED) * chances
    uncited[:, columns] = 0
    return _Joined(shipped.labels, uncited, uncited, cited)


def _product(left: Floats, right: Floats) -> Floats:
    """Not `@`, whose threads take longer to wake than this takes to run."""
    product: Floats = np.einsum("ij,jk->ik", left.astype(np.float32), right)
    return product


def _best(labels: Sequence[str], chances: Floats, most: int) -> dict[str, float]:
    likely = np.flatnonzero(chances >= _LEAST_CHANCE)
    places = likely[np.argsort(-chances[likely], kind="stable")[:most]].tolist()
    return dict(zip((labels[place] for place in places), chances[places].tolist(), strict=True))


@cache
def _in_latest_edition(node: str, jurisdiction: str) -> str:
    """The shipped tables give today's articles, and need not name the edition."""
    latest = legal_system(jurisdiction).in_edition(nodes.provision_of(node), datetime.date.max)
    return nodes.node(nodes.PROVISION, latest)
