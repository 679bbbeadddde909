"""What the API takes. Facts travel only in bodies, so no address holds them."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from casekin.core import limits
from casekin.core.messages import Language
from casekin.core.query import Filters, Grouping, Order, Query
from casekin.index import fields
from casekin.index.expressions import MOST_CHARACTERS
from casekin.output.draft import MOST_CASES
from casekin.output.request import Remarks, Report
from casekin.output.tables import Form

_FACTS = "被告人酒后驾车追尾前车"
Text = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS, examples=[_FACTS])]
Name = Annotated[str, Field(max_length=500)]
Expression = Annotated[str, Field(max_length=MOST_CHARACTERS, examples=["自首 NOT 累犯"])]
Names = Annotated[list[Name], Field(max_length=50)]
Count = Annotated[int, Field(ge=1, le=MOST_CASES)]
AsOf = Annotated[datetime.date | None, Field(description="The day whose law is meant: today.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _filter(field: fields.Field, own: fields.Filter) -> Any:
    one = datetime.date if field.type == "date" else Expression if own.name == "where" else Name
    kind = Names if own.flag else one | None
    return kind, Field([] if own.flag else None, description=own.help)


FiltersBody = create_model(
    "FiltersBody", __base__=Body, **{own.name: _filter(field, own) for field, own in fields.FILTERS}
)


class QueryBody(Body):
    """The facts as `text`, or a case's id as `like`; an `issue` may go with either, or alone."""

    text: Text | None = None
    like: Name | None = None
    issue: Text | None = None
    k: Count | None = None
    assume: Names = []
    exclude: Names = []
    filters: FiltersBody = FiltersBody()  # type: ignore[valid-type]
    rerank: bool | None = None
    as_of: AsOf = None

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if self.text is not None and self.like is not None:
            raise ValueError("give `text` or `like`, not both")
        return self

    def query(self) -> Query:
        given = self.model_dump(include=set(Query.__annotations__))
        return Query(filters=Filters(**given.pop("filters")), **given)


class SearchBody(QueryBody):
    within: Annotated[list[Name], Field(max_length=MOST_CASES)] | None = None


class FacetsBody(Body):
    filters: FiltersBody = FiltersBody()  # type: ignore[valid-type]

    def given(self) -> Filters:
        return Filters(**self.model_dump()["filters"])


class ListBody(FacetsBody):
    sort: Order = "id"
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=0, le=200)] = 50


class StatisticsBody(QueryBody):
    """Without facts or an issue, all the cases that pass the filters are counted."""

    by: Grouping | None = None


class StatisticsFileBody(StatisticsBody):
    format: Literal["xlsx", "png"] = "xlsx"
    language: Language | None = None


class ExportBody(QueryBody):
    format: Form = "xlsx"
    language: Language | None = None


class StatutesBody(Body):
    text: Text
    k: Count | None = None
    kind: Name | None = None
    as_of: AsOf = None


class LawBody(Body):
    name: Annotated[Name, Field(examples=["刑法第264条"])]


class LabelsBody(Body):
    provisions: Annotated[list[Name], Field(max_length=10_000)]
    as_of: AsOf = None


class ById(Body):
    id: Name


class ByText(Body):
    text: Text


class CompareBody(Body):
    a: ById | ByText
    b: ById | ByText
    c: ById | ByText | None = None
    rerank: bool | None = None


class Picked(QueryBody):
    ids: Annotated[list[Name], Field(max_length=MOST_CASES)]


class RemarksBody(Body):
    name: Text = ""
    facts: Text | None = None
    holding: Text | None = None
    note: Text = ""


class ReportBody(Body):
    searches: Annotated[list[Picked], Field(max_length=2 * MOST_CASES)]
    basis: QueryBody | None = None
    facts: Text | None = None
    issues: Text | None = None
    matter: Name = ""
    author: Name = ""
    forum: Name | None = None
    higher_court: Name | None = None
    conclusion: Text = ""
    remarks: dict[Name, RemarksBody] = {}
    full_texts: bool = False
    statistics: bool = True
    language: Language | None = None

    def report(self) -> Report:
        return Report(
            [(picked.query(), picked.ids) for picked in self.searches],
            basis=self.basis.query() if self.basis else None,
            remarks={name: Remarks(**own.model_dump()) for name, own in self.remarks.items()},
            **self.model_dump(exclude={"searches", "basis", "remarks"}),
        )


class IdsBody(Body):
    ids: Annotated[list[Name], Field(min_length=1, max_length=MOST_CASES)]


class ForumBody(Body):
    typed: Name


class CorrectionBody(Body):
    id: Name
    text: Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS)]
    stated: dict[Literal["title", "court", "case_number", "date", "cause"], Name] = {}
