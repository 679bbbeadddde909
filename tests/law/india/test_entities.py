import pytest

from casekin.core.records import Span
from casekin.law import india


def entities(text):
    return india.find_entities(text, Span(0, len(text)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The Constable stabbed him with a dagger", ["police officer", "stabbing", "blade"]),
        ("a stable carpet", []),  # not stab, not car
        ("suspension of sentence", []),  # not from service
        ("grievous injuries", ["grievous injury"]),  # the longest spelling
        ("Rs. 2,50,000/-", ["Rs 1 to 10 lakh"]),
        ("Rs.1.5 crores", ["Rs 1 crore or more"]),
        ("500 rupees", ["under Rs 1,000"]),
        ("2 lakh people", []),
    ],
)
def test_finds_entities(text, names):
    assert [entity.name for entity in entities(text)] == names


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("He had a knife", False),
        ("He did not carry any knife", True),
        ("The knife was never recovered", True),
        ("The prosecution failed to prove the conspiracy", True),
        ("The alibi has been disbelieved", True),
        ("Accused no. 2 had a knife", False),
        ("There is no doubt about the conspiracy", False),
        ("He had not only a knife", False),
        ("He did not run but drew a knife", False),
        ("He did not. The knife fell", False),
    ],
)
def test_tells_what_is_denied(text, denied):
    (entity,) = entities(text)
    assert india.is_denied(text, entity.span) == denied


def test_entities_have_hypernyms():
    above = [india.hypernym(e.kind, e.name) for e in entities("a pistol worth Rs. 900")]
    assert above == ["weapon", "sum of money"]
