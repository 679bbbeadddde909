import pytest

from casekin import Filters, InputError
from casekin.index.fields import FILTERS, Reader, conditions_of, values_of
from casekin.law import china, india
from tests.samples import civil, judgment, parse

REPRIEVED = parse(judgment(verdict="被告人王某犯故意杀人罪，判处死刑，缓期二年执行。"))
ON_PROBATION = parse(judgment(verdict="被告人王某犯盗窃罪，判处拘役三个月，缓刑六个月。"))
UNLISTED = parse(civil().replace("买卖合同纠纷", ""), cause="其他民事纠纷(示例)")


@pytest.mark.parametrize(
    ("case", "filters", "matches"),
    [
        (ON_PROBATION, Filters(outcome="缓刑"), True),
        (REPRIEVED, Filters(outcome="缓刑"), False),
        (REPRIEVED, Filters(outcome="死刑"), True),
        (UNLISTED, Filters(cause=UNLISTED.cause), True),  # as its facet names it
        (UNLISTED, Filters(cause="其他民事纠纷(示例)"), True),  # as its table does
        (UNLISTED, Filters(cause="买卖合同纠纷"), False),
    ],
)
def test_a_filter_asks_for_a_cases_own_tag(case, filters, matches):
    tags = values_of(case, china)["tags"]
    [condition] = conditions_of(filters, Reader(china, tags.__contains__))
    assert (condition.field, condition.values[0] in tags) == ("tags", matches)


@pytest.mark.parametrize(
    ("law", "filters", "advice"),
    [
        (china, Filters(region="示例"), "give a province"),
        (china, Filters(cause="民间借货纠纷"), "民间借贷纠纷"),
        (india, Filters(region="Delhi"), "filter by its court"),
        (india, Filters(cause="rent"), "IPC:302"),
    ],
)
def test_a_refusal_advises_what_can_work(law, filters, advice):
    with pytest.raises(InputError, match=advice):
        [*conditions_of(filters, Reader(law, lambda tag: False))]


def test_the_table_has_every_filter_of_the_api():
    assert sorted(own.name for _, own in FILTERS) == sorted(vars(Filters()))
