"""Results as JSON. These fields are a promise: add to them, never change them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from casekin.core.records import Case, Outcome, Provision
from casekin.core.results import (
    Comparison,
    History,
    Hit,
    InferredProvision,
    Likeness,
    Links,
    SearchResult,
    Successor,
)
from casekin.law import repeal_of
from casekin.output.dossier import Dossier

Json = dict[str, Any]


def provision_json(provision: Provision) -> Json:
    day = repeal_of(provision.act, provision.version)
    fields = asdict(provision) | {"repealed": day and day.isoformat()}
    return {name: value for name, value in fields.items() if value is not None}


def successors_json(successors: Sequence[Successor]) -> list[Json]:
    return [
        provision_json(s.provision) | {"origin": s.origin, "quoted_in": s.case_id, "text": s.text}
        for s in successors
    ]


def inferred_json(inferred: InferredProvision) -> Json:
    return provision_json(inferred.provision) | {
        "score": inferred.score,
        "text": inferred.text,
        "successors": successors_json(inferred.successors),
    }


def statutes_json(query_id: str | None, inferred: Sequence[InferredProvision]) -> Json:
    return {"query_id": query_id, "provisions": [*map(inferred_json, inferred)]}


def case_json(case: Case) -> Json:
    return {
        "id": case.id,
        "title": case.title,
        "case_number": case.case_number,
        "court": case.court,
        "court_level": case.court_level,
        "region": case.region,
        "date": case.date and case.date.isoformat(),
        "kind": case.kind,
        "procedure": case.procedure,
        "authority": case.authority,
        "database_number": case.database_number,
        "charges": case.charges,
        "cause": case.cause,
        "provisions": [provision_json(provision) for provision in case.provisions],
        "form": case.form,
        "outcome": case.outcome,
        "sentence": case.sentence and case.sentence._asdict(),
        "issues": [span.of(case.text) for span in case.issues],
    }


def history_json(history: History) -> Json:
    instances = [
        case_json(other.case) | {"finality": other.finality} for other in history.instances
    ]
    return {"dispute": history.dispute, "finality": history.finality, "instances": instances}


def full_case_json(dossier: Dossier, links: Links) -> Json:
    case, history, article_texts, successors = dossier
    return (
        case_json(case)
        | history_json(history)
        | {
            "cites": [*map(case_json, links.cites)],
            "cited_by": [*map(case_json, links.cited_by)],
            "claims": [span._asdict() for span in case.claims],
            "findings": [span._asdict() for span in case.findings],
            "reviews": [{"case_number": r.case_number, "effect": r.effect} for r in case.reviews],
            "successors": [
                provision_json(old) | {"successors": successors_json(own)}
                for old, own in successors.items()
            ],
            "text": case.text,
            "parties": case.parties,
            "sources": case.sources,
            "sections": {name: span._asdict() for name, span in case.sections.items()},
            "mentions": [
                {"field": m.field, "value": m.value} | m.span._asdict() for m in case.mentions
            ],
            "citations": [
                provision_json(c.provision)
                | c.span._asdict()
                | {"paragraphs": c.paragraphs, "items": c.items}
                for c in case.citations
            ],
            "precedents": [{"name": p.name} | p.span._asdict() for p in case.precedents],
            "articles": [provision_json(p) | {"text": text} for p, text in article_texts.items()],
        }
    )


def hit_json(hit: Hit) -> Json:
    return (
        case_json(hit.case)
        | history_json(hit.history)
        | {
            "rank": hit.rank,
            "score": hit.score,
            "signals": hit.signals,
            "passage": asdict(hit.passage),
            "reasons": [asdict(reason) for reason in hit.reasons],
        }
    )


def result_json(query_id: str | None, result: SearchResult) -> Json:
    return statutes_json(query_id, result.provisions) | {
        "charges": [{"name": name, "score": score} for name, score in result.charges.items()],
        "causes": [{"name": name, "score": score} for name, score in result.causes.items()],
        "notes": result.notes,
        "hits": [hit_json(hit) for hit in result.hits],
    }


def comparison_json(comparison: Comparison) -> Json:
    pairs = {"B": comparison.b, "C": comparison.c}
    return {
        "closer": comparison.closer,
        "pairs": [{"other": name} | _likeness_json(own) for name, own in pairs.items() if own],
    }


def _likeness_json(likeness: Likeness) -> Json:
    provisions = likeness.provisions._asdict().items()
    return {
        "similarity": likeness.similarity,
        "signals": likeness.signals,
        "provisions": {
            where: [provision_json(Provision.parse(name)) for name in names]
            for where, names in provisions
        },
        "elements": likeness.elements._asdict(),
        "passages": likeness.passages,
    }


def outcome_json(outcome: Outcome) -> Json:
    fields = asdict(outcome).items()
    return {name: value for name, value in fields if value is not None or name == "id"}
