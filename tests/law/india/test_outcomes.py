import pytest

from casekin.law import india

APPEAL, CRIMINAL = "Civil Appeal No. 9001 of 2012", "Criminal Appeal No. 9001 of 2012"
WRIT, LEAVE = "Writ Petition (Civil) No. 9001 of 2012", "SLP (C) No. 9001 of 2012"


def parse(order, number=APPEAL, title="Anil Varma v State of Goa", court="Supreme Court of India"):
    heading = f"{title}\n{court}\n{number}\nThe Judgment was delivered by : A. Rao, J."
    return india.parse_judgment("a", f"{heading}\n1. A ferry sank in the river.\n2. {order}", {})


@pytest.mark.parametrize(
    ("order", "outcome"),
    [
        # The order decides, and not the reporter.
        ("The appeal is allowed to the aforesaid extent.\nAppeal allowed", "changed"),
        ("We allow the appeal and dismiss the writ petition.\nPetition dismissed.", "reversed"),
        ("We set aside the conviction and acquit him.\nAppeal dismissed.", "reversed"),
        ("The view taken below is right.\nAppeal dismissed.", "affirmed"),
        ("With this modification in the sentence, the appeal is dismissed.", "changed"),
        ("The appeal is without merit and deserves dismissal, which we direct.", "affirmed"),
        ("The appeal is dismissed as withdrawn.", "withdrawn"),
        # A batch.
        ("Civil Appeal No. 1 is allowed and Civil Appeal No. 2 is dismissed.", "changed"),
        ("We allow his appeal. The appeal filed by the State is dismissed.", "reversed"),
        ("We allow Appeal No. 1. Appeal No. 2 is dismissed as infructuous.", "reversed"),
        ("The appeal is dismissed as infructuous.", "affirmed"),
        # Other proceedings.
        ("The appeal is allowed. The second appeal is dismissed.", "reversed"),
        ("The appeal is allowed, and the appeal before the High Court is dismissed.", "reversed"),
        ("The appeal fails. The application for impleadment is allowed.", "affirmed"),
        ("The appeals would be allowed and the writ petitions would stand dismissed.", "reversed"),
        # `Disposed of`.
        ("The impugned order is set aside. The appeal is disposed of.", "reversed"),
        ("The award is reduced to Rs. 500. The appeal is disposed of.", "changed"),
        ("We see no reason to interfere. The appeal is disposed of.", "affirmed"),
        ("The suit is restored to the file of the trial court.\nOrder accordingly", "remanded"),
        ("The parties shall keep the peace. The appeal is disposed of.", None),
        # What is not ordered.
        ("The High Court allowed the appeal and set aside the decree. List it in May.", None),
        ("Counsel submitted that the appeal should be allowed. List it in May.", None),
        (
            "The appeal is allowed. If he fails to pay, the appeal shall stand dismissed.",
            "reversed",
        ),
        ("The appeal is allowed. We do not think it necessary to remit the case.", "reversed"),
        ("The papers shall be placed before the Chief Justice for a larger Bench.", None),
        # A dissent.
        ("I regret that I must differ. I would allow the appeal.", None),
        ("I regret that I must differ. I would allow the appeal.\nAppeal dismissed.", "affirmed"),
        ("I would allow the appeal.\nBy the majority, the appeal is dismissed.", "affirmed"),
    ],
)
def test_reads_what_became_of_an_appeal(order, outcome):
    assert parse(order).outcome == outcome


@pytest.mark.parametrize(
    ("number", "order", "outcome", "result", "procedure"),
    [
        (WRIT, "The petition fails and is dismissed.", "dismissed", "dismissed", "first instance"),
        (
            WRIT,
            "We quash the notice and make the rule absolute.",
            "upheld",
            "upheld",
            "first instance",
        ),
        (
            WRIT,
            "The petition is partly allowed.",
            "partly upheld",
            "partly upheld",
            "first instance",
        ),
        (
            "CS(COMM) 91/2023",
            "The suit is decreed with costs.",
            "upheld",
            "upheld",
            "first instance",
        ),
        ("BAIL APPLN. 91/2023", "The application is dismissed.", "dismissed", None, None),
        (
            WRIT,
            "The petition is allowed. Pending applications are dismissed.",
            "upheld",
            "upheld",
            "first instance",
        ),
        (
            WRIT,
            "The writ petition is disposed of. The contempt petition fails.",
            None,
            None,
            "first instance",
        ),
        (LEAVE, "We allow the appeal. The writ petition is dismissed.", "reversed", None, None),
        ("CRL.REV.P. 91/2023", "The revision petition is dismissed.", "affirmed", None, None),
        ("CRL.REV.P. 91/2023", "The petition is dismissed.", "affirmed", None, None),
        ("RSA 91/2023", "The second appeal is allowed.", "reversed", None, "second instance"),
    ],
)
def test_reads_other_proceedings(number, order, outcome, result, procedure):
    case = parse(order, number, court="Delhi High Court")
    assert (case.outcome, case.result, case.procedure) == (outcome, result, procedure)


@pytest.mark.parametrize(
    ("title", "outcome"),
    [("Commissioner of Income Tax v Om Traders", "dismissed"), ("Om Traders v CIT", "upheld")],
)
def test_a_reference_is_won_by_the_side_that_it_is_answered_for(title, outcome):
    order = "The question is answered in favour of the assessee and against the Revenue."
    assert parse(order, "Tax Reference No. 91 of 2001", title).outcome == outcome


@pytest.mark.parametrize(
    ("order", "result"),
    [
        ("We allow the appeal and acquit the appellant.", "acquitted"),
        ("The appeal is allowed. The order affirming the conviction is set aside.", "acquitted"),
        (
            "It is unsafe to maintain the conviction. We allow the appeal and acquit him.",
            "acquitted",
        ),
        ("The appeal is dismissed, and the acquittal is affirmed.", "acquitted"),
        ("We acquit him of murder and instead convict him under s. 304.", "convicted"),
        ("We allow the appeal, set aside the acquittal and restore the conviction.", "convicted"),
        ("The appeal is dismissed. He shall surrender to serve the sentence.", "convicted"),
        ("A-1 is acquitted. The conviction of A-2 is upheld.", "convicted"),
        ("The conviction is set aside and the case is remanded for a fresh trial.", None),
        ("The appeal is allowed and the FIR is quashed.", None),
        ("The appeal is dismissed.", None),
    ],
)
def test_reads_what_became_of_the_accused(order, result):
    assert parse(order, CRIMINAL).result == result
