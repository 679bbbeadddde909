"""An article search in memory, for fitting its weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import Floats
from casekin.law import LegalSystem, china
from casekin.law.usage import Usage
from casekin.numerics.vocabulary import Bag, Vocabulary
from casekin.retriever import articles
from casekin.retriever.article_chances import DEPTH
from casekin.retriever.articles import ArticleDocument, ArticleQuery
from casekin.retriever.bm25 import lucene_postings


class _ChinaWith:
    def __init__(self, usage: Usage) -> None:
        self.usage = lambda: usage

    def __getattr__(self, name: str) -> Any:
        return getattr(china, name)


def china_with(usage: Usage) -> LegalSystem:
    """Chinese law with other weights than those that ship."""
    return cast(LegalSystem, _ChinaWith(usage))


@dataclass(frozen=True)
class Field:
    vocabulary: Vocabulary
    postings: sparse.csr_array

    @classmethod
    def of(cls, bags: Sequence[Bag], b: float) -> "Field":
        vocabulary = Vocabulary.of(bags)
        return cls(vocabulary, lucene_postings(vocabulary.counts(bags), b))

    def scores(self, bag: Bag) -> Floats:
        scores: Floats = (self.vocabulary.counts([bag]) @ self.postings).toarray()[0]
        return scores


@dataclass(frozen=True)
class ArticleIndex:
    law: LegalSystem
    documents: Sequence[ArticleDocument]
    fields: dict[str, Field]
    priors: NDArray[np.float32]

    @classmethod
    def of(cls, documents: Sequence[ArticleDocument], law: LegalSystem) -> "ArticleIndex":
        bags = [articles.article_bags(document, law) for document in documents]
        fields = {
            name: Field.of([bag[name] for bag in bags], b) for name, b in articles.FIELDS.items()
        }
        return cls(law, documents, fields, np.array([d.prior for d in documents], np.float32))

    def with_usage(self, usage: Usage) -> "ArticleIndex":
        """Only the priors and the field `asked` depend on it."""
        law = china_with(usage)
        documents = [articles.article_document(d.article, law) for d in self.documents]
        asked = Field.of(
            [articles.asked_bag(d.provision, law) for d in documents], articles.FIELDS["asked"]
        )
        priors = np.array([document.prior for document in documents], np.float32)
        return replace(
            self, law=law, documents=documents, fields=self.fields | {"asked": asked}, priors=priors
        )

    def candidates(self, query: ArticleQuery) -> tuple[list[ArticleDocument], dict[str, Floats]]:
        fields = {name: field.scores(query.bags[name]) for name, field in self.fields.items()}
        scores = articles.first_scores(fields, self.priors)
        best = np.argsort(-scores, kind="stable")[: min(DEPTH, np.isfinite(scores).sum())]
        return [self.documents[i] for i in best], {name: own[best] for name, own in fields.items()}
