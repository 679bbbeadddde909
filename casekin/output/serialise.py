"""Results as JSON. These fields are a promise: add to them, never change them."""

from collections.abc import Sequence
from dataclasses import dataclass

from casekin.core.messages import Language, translate
from casekin.core.records import Case, Outcome, Provision, Span
from casekin.core.results import (
    Comparison,
    History,
    Hit,
    InferredProvision,
    Likeness,
    Passage,
    Reason,
    SearchResult,
    Successor,
)
from casekin.law import LegalSystem
from casekin.output import schemas
from casekin.output.dossier import Dossier


@dataclass(frozen=True)
class Serialiser:
    law: LegalSystem
    language: Language = "en"  # of reasons and notes

    def provision(self, provision: Provision) -> schemas.Provision:
        found = schemas.Provision(act=provision.act, article=provision.article)
        if provision.version:
            found["version"] = provision.version
        if day := self.law.repealed_on(provision.act, provision.version):
            found["repealed"] = day.isoformat()
        return found

    def statutes(
        self, query_id: str | None, inferred: Sequence[InferredProvision]
    ) -> schemas.Statutes:
        return {"query_id": query_id, "provisions": [*map(self.inferred, inferred)]}

    def inferred(
        self, own: InferredProvision
    ) -> schemas.NamedProvision | schemas.InferredProvision:
        if not (references := own.references):
            return {**self._placed(own), "score": own.score}
        named: schemas.NamedProvision = {
            **self._placed(own),
            "score": own.score,
            "referred_to_by": [*map(self._placed, references.articles)],
            "cases": [*map(self.case, references.cases)],
            "case_count": references.case_count,
        }
        return named

    def case(self, case: Case) -> schemas.Case:
        sentence = case.sentence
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
            "database_number": case.database_number,
            "charges": case.charges,
            "cause": case.cause,
            "provisions": [*map(self.provision, case.provisions)],
            "form": case.form,
            "outcome": case.outcome,
            "sentence": sentence
            and {
                "kind": sentence.kind,
                "months": sentence.months,
                "is_suspended": sentence.is_suspended,
            },
            "issues": [span.of(case.text) for span in case.issues],
        }

    def dossier(self, dossier: Dossier) -> schemas.Dossier:
        case, history, links, texts, successors = dossier
        return {
            **self._standing(case, history),
            "cites": [*map(self.case, links.cites)],
            "cited_by": [*map(self.case, links.cited_by)],
            "claims": [*map(_span, case.claims)],
            "findings": [*map(_span, case.findings)],
            "reviews": [{"case_number": r.case_number, "effect": r.effect} for r in case.reviews],
            "successors": [
                {**self.provision(old), "successors": self._successors(own)}
                for old, own in successors.items()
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
            "precedents": [{"name": p.name, **_span(p.span)} for p in case.precedents],
            "articles": [{**self.provision(p), "text": text} for p, text in texts.items()],
        }

    def result(self, query_id: str | None, result: SearchResult) -> schemas.SearchResult:
        return {
            **self.statutes(query_id, result.provisions),
            "charges": [{"name": name, "score": score} for name, score in result.charges.items()],
            "causes": [{"name": name, "score": score} for name, score in result.causes.items()],
            "notes": [translate(note, self.language) for note in result.notes],
            "hits": [*map(self._hit, result.hits)],
        }

    def comparison(self, comparison: Comparison) -> schemas.Comparison:
        pairs = {"B": comparison.b, "C": comparison.c}
        return {
            "closer": comparison.closer,
            "pairs": [self._pair(n, own) for n, own in pairs.items() if own],
        }

    def _placed(self, own: InferredProvision) -> schemas.PlacedArticle:
        return {
            **self.provision(own.provision),
            "text": own.text,
            "headings": own.headings,
            "successors": self._successors(own.successors),
        }

    def _successors(self, successors: Sequence[Successor]) -> list[schemas.Successor]:
        return [
            {
                **self.provision(s.provision),
                "origin": s.origin,
                "quoted_in": s.case_id,
                "text": s.text,
            }
            for s in successors
        ]

    def _standing(self, case: Case, history: History) -> schemas.Standing:
        instances: list[schemas.Instance] = [
            {**self.case(other.case), "finality": other.finality} for other in history.instances
        ]
        return {
            **self.case(case),
            "dispute": history.dispute,
            "finality": history.finality,
            "instances": instances,
        }

    def _hit(self, hit: Hit) -> schemas.Hit:
        return {
            **self._standing(hit.case, hit.history),
            "rank": hit.rank,
            "match": hit.match,
            "score": hit.score,
            "signals": hit.signals,
            "passage": _passage(hit.passage),
            "reasons": [*map(self._reason, hit.reasons)],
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
