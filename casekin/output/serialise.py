"""Results as JSON. These fields are a promise: add to them, never change them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import cast

from casekin.core.messages import Language, Message, translate
from casekin.core.records import Case, Defendant, Holding, Outcome, Provision, Sentence, Span
from casekin.core.results import (
    Comparison,
    History,
    Hit,
    InferredProvision,
    Likeness,
    Passage,
    Reason,
    SearchResult,
    Stretch,
    Successor,
    Treated,
)
from casekin.core.statistics import Statistics
from casekin.law.dated import DatedLaw
from casekin.output import schemas
from casekin.output.dossier import Dossier
from casekin.output.statistics import lines
from casekin.output.wording import Wording


@dataclass(frozen=True)
class Serialiser:
    law: DatedLaw
    language: Language = "en"  # of reasons and notes

    def provision(self, provision: Provision) -> schemas.Provision:
        state, day = self.law.status(provision)
        found = schemas.Provision(act=provision.act, article=provision.article, status=state)
        if provision.version:
            found["version"] = provision.version
        if day and state == "repealed":
            found["repealed"] = day.isoformat()
        elif day:
            found["superseded" if state == "superseded" else "begins"] = day.isoformat()
        return found

    def statutes(
        self, query_id: str | None, inferred: Sequence[InferredProvision]
    ) -> schemas.Statutes:
        return {"query_id": query_id, "provisions": [*map(self.inferred, inferred)]}

    def inferred(
        self, own: InferredProvision
    ) -> schemas.NamedProvision | schemas.InferredProvision:
        found: schemas.InferredProvision = {
            **self._placed(own),
            "score": own.score,
            "predecessors": self._successors(own.predecessors),
        }
        if not (references := own.references):
            return found
        named: schemas.NamedProvision = {
            **found,
            "referred_to_by": [*map(self._placed, references.articles)],
            "cases": [*map(self.case, references.cases)],
            "case_count": references.case_count,
        }
        return named

    def case(self, case: Case, about: str = "") -> schemas.Case:
        return {
            "id": case.id,
            "title": case.title,
            "case_number": case.case_number,
            "court": case.court,
            "court_level": case.court_level,
            "region": case.region,
            "date": case.date.isoformat() if case.date else None,
            "kind": case.kind,
            "procedure": case.procedure,
            "authority": case.authority,
            "issuer": case.issuer,
            "guiding_number": case.guiding_number,
            "database_number": case.database_number,
            "charges": case.charges,
            "indicted": case.indicted,
            "cause": case.cause,
            "provisions": [*map(self.provision, case.provisions)],
            "form": case.form,
            "outcome": case.outcome,
            "result": case.result,
            "sentence": _sentence(case.sentence),
            "defendants": [*map(_defendant, case.defendants)],
            "verdict": Wording(self.language, self.law).verdict(case, about),
            "is_ocr": case.is_ocr,
            "issues": [span.of(case.text) for span in case.issues],
        }

    def dossier(self, dossier: Dossier) -> schemas.Dossier:
        case, history, links, applied = dossier
        return {
            **self._standing(case, history),
            "cites": [*map(self.case, links.cites)],
            "cited_by": [*map(self.case, links.cited_by)],
            "claims": [*map(_span, case.claims)],
            "findings": [*map(_span, case.findings)],
            "reviews": [{"case_number": r.case_number, "effect": r.effect} for r in case.reviews],
            "treatments": [
                self._treatment(other if treated.by.id == case.id else case.id, treated)
                for other, treated in links.treatments.items()
            ],
            "successors": [
                self._succeeded(own) for own in applied if own.successors or own.has_no_successor
            ],
            "text": case.text,
            "parties": case.parties,
            "sources": case.sources,
            "sections": {name: _span(span) for name, span in case.sections.items()},
            "mentions": [
                {"field": m.field, "value": m.value, **_span(m.span)} for m in case.mentions
            ],
            "citations": [
                {
                    **self.provision(c.provision),
                    **_span(c.span),
                    "paragraphs": c.paragraphs,
                    "items": c.items,
                }
                for c in case.citations
            ],
            "precedents": [
                {
                    "name": p.name,
                    "treatment": p.treatment.kind if p.treatment else None,
                    **_span(p.span),
                }
                for p in case.precedents
            ],
            "articles": [self._applied(own) for own in applied if own.text],
        }

    def result(self, query_id: str | None, result: SearchResult) -> schemas.SearchResult:
        return {
            **self.statutes(query_id, result.provisions),
            "charges": [{"name": name, "score": score} for name, score in result.charges.items()],
            "causes": [{"name": name, "score": score} for name, score in result.causes.items()],
            "notes": [translate(note, self.language) for note in result.notes],
            "hits": [*map(self._hit, result.hits)],
        }

    def statistics(self, found: Statistics) -> schemas.Statistics:
        return {
            "cases": found.cases,
            "disputes": found.disputes,
            "uncounted": found.uncounted,
            "notes": [translate(note, self.language) for note in found.notes],
            "total": asdict(found.total),
            "by": found.by,
            "groups": [*map(asdict, found.groups)],
            "figures": [
                {"group": group, "measure": measure, "value": value, "n": count, "ids": ids}
                for group, measure, value, count, ids in lines(
                    found, Wording(self.language, self.law)
                )
            ],
            "amount": found.amount,
            "points": [cast(schemas.Point, point._asdict()) for point in found.points],
        }

    def doubtful(self, case: Case, doubts: Sequence[Message]) -> schemas.Doubtful:
        said: list[schemas.Doubt] = [
            {"kind": own.key.removeprefix("doubt_"), "text": translate(own, self.language)}
            for own in doubts
        ]
        return {"id": case.id, "title": case.title, "case_number": case.case_number, "doubts": said}

    def comparison(self, comparison: Comparison) -> schemas.Comparison:
        pairs = {"B": comparison.b, "C": comparison.c}
        return {
            "closer": comparison.closer,
            "pairs": [self._pair(n, own) for n, own in pairs.items() if own],
        }

    def _placed(self, own: InferredProvision) -> schemas.PlacedArticle:
        return {**self._dated(own), **self._succeeded(own), "headings": own.headings}

    def _dated(self, own: InferredProvision) -> schemas.DatedArticle:
        return {
            **self.provision(own.provision),
            "text": own.text,
            "edition": own.edition.isoformat() if own.edition else None,
            "is_of_day": own.is_of_day,
        }

    def _applied(self, own: InferredProvision) -> schemas.AppliedArticle:
        amendments: list[schemas.Amendment] = [
            {"date": day.isoformat(), "note": self._note(note)} for day, note in own.amendments
        ]
        return {
            **self._dated(own),
            "amendments": amendments,
            "difference": _difference(own.difference),
        }

    def _succeeded(self, own: InferredProvision) -> schemas.Succeeded:
        return {
            **self.provision(own.provision),
            "successors": self._successors(own.successors),
            "no_successor": own.has_no_successor,
        }

    def _note(self, note: Mapping[str, str] | None) -> str | None:
        return note[self.language] if note else None

    def _treatment(self, case_id: str, own: Treated) -> schemas.Treatment:
        return {"of": case_id, "by": self.case(own.by), "kind": own.kind, "passage": own.passage}

    def _successors(self, successors: Sequence[Successor]) -> list[schemas.Successor]:
        return [
            {
                **self.provision(s.provision),
                "origin": s.origin,
                "quoted_in": s.case_id,
                "text": s.text,
                "change": s.change,
                "note": self._note(s.note),
                "difference": _difference(s.difference),
            }
            for s in successors
        ]

    def _standing(self, case: Case, history: History, about: str = "") -> schemas.Standing:
        instances: list[schemas.Instance] = [
            {**self.case(other.case), "finality": other.finality} for other in history.instances
        ]
        return {
            **self.case(case, about),
            "dispute": history.dispute,
            "finality": history.finality,
            "instances": instances,
            "overruled": [self._treatment(case.id, own) for own in history.overruled],
        }

    def _hit(self, hit: Hit) -> schemas.Hit:
        return {
            **self._standing(hit.case, hit.history, hit.passage.text),
            "rank": hit.rank,
            "match": hit.match,
            "score": hit.score,
            "signals": hit.signals,
            "passage": _passage(hit.passage),
            "reasons": [*map(self._reason, hit.reasons)],
            "holding": hit.holding and _holding(hit.holding, hit.case),
        }

    def _reason(self, reason: Reason) -> schemas.Reason:
        text = translate(reason.text, self.language)
        return {"kind": reason.kind, "text": text, "about": reason.about, "score": reason.score}

    def _pair(self, other: str, likeness: Likeness) -> schemas.Pair:
        return {
            "other": other,
            "similarity": likeness.similarity,
            "signals": likeness.signals,
            "provisions": {
                where: [self.provision(Provision.parse(name)) for name in names]
                for where, names in likeness.provisions._asdict().items()
            },
            "elements": likeness.elements._asdict(),
            "passages": likeness.passages,
        }


def outcome_json(outcome: Outcome, language: Language = "en") -> dict[str, str | None]:
    fields = vars(outcome).items()
    return {"id": None} | {name: translate(value, language) for name, value in fields if value}


def _difference(stretches: Sequence[Stretch]) -> list[schemas.Stretch]:
    return [{"kind": kind, "text": text} for kind, text in stretches]


def _holding(holding: Holding, case: Case) -> schemas.Holding:
    sentences: list[schemas.Excerpt] = [
        {**_span(s), "text": s.of(case.text)} for s in holding.sentences
    ]
    return {"stance": holding.stance, "sentences": sentences}


def _sentence(sentence: Sentence | None) -> schemas.Sentence | None:
    if sentence is None:
        return None
    return {"kind": sentence.kind, "months": sentence.months, "is_suspended": sentence.is_suspended}


def _defendant(one: Defendant) -> schemas.Defendant:
    return {
        "name": one.name,
        "result": one.result,
        "convictions": [
            {"charge": charge, "sentence": _sentence(sentence), "fine": fine}
            for charge, sentence, fine in one.convictions
        ],
        "acquitted_of": one.acquitted_of,
        "indicted": one.indicted,
        "sentence": _sentence(one.sentence),
        "probation_months": one.probation_months,
        "fine": one.fine,
        "role": one.role,
        "amounts": {kind: value for kind, value, _ in one.amounts},
        "circumstances": [name for name, _ in one.circumstances],
        "is_recited": one.is_recited,
    }


def _span(span: Span) -> schemas.Span:
    return {"start": span.start, "end": span.end}


def _passage(own: Passage) -> schemas.Passage:
    return {
        "text": own.text,
        "start": own.start,
        "end": own.end,
        "section": own.section,
        "voice": own.voice,
    }
