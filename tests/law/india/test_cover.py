"""Fictional covers, in the layouts of the Supreme Court and nine High Courts."""

from datetime import date

import pytest

from casekin.law import india, jurisdiction_of

BODY = """1. The appellant let a godown to the respondent, who stopped paying the rent
after the roof gave way in the monsoon. The trial court decreed eviction, and
the order was upheld on 02.01.2020
by the learned judge, who relied on Tara Naik v. Om Traders, 2023:DHC:9001-DB.
2. There is nothing more to be said."""
COVERS = {
    "supreme, a batch": (
        """2024 INSC 9001 REPORTABLE
IN THE SUPREME COURT OF INDIA
CIVIL APPELLATE JURISDICTION
CIVIL APPEAL NO(S). 9001-9002 OF 2024
(@ SPECIAL LEAVE PETITION (CIVIL) NOS. 901-902 OF
2023)
M/S. VELMORA GRAIN …APPELLANT(S)
STORAGE PVT. LTD.
-VERSUS-
TARVIK MELLANI (DEAD)
THROUGH LRS. & ORS. …RESPONDENT(S)
WITH
CIVIL APPEAL NO. 9003 OF 2024
J U D G M E N T
A.B. RAO, J.
BODY
……………J.
(A.B. RAO)
New Delhi;
4th March, 2024.""",
        "M/S. VELMORA GRAIN STORAGE PVT. LTD v. TARVIK MELLANI (DEAD) THROUGH LRS. & ORS",
        "Supreme Court of India",
        "CIVIL APPEAL NO(S). 9001-9002 OF 2024",
    ),
    "supreme, a number left blank": (
        """NON-REPORTABLE
IN THE SUPREME COURT OF INDIA
CRIMINAL APPELLATE JURISDICTION
CRIMINAL APPEAL NO. OF 2024
[Arising out of SLP (Crl.) No. 901 of 2023]
A. V. MELLANI
...Appellant (s)
Versus
STATE
(NCT OF DELHI) ...Respondent (s)
O R D E R
BODY
NEW DELHI
MARCH 04, 2024""",
        "A. V. MELLANI v. STATE (NCT OF DELHI)",
        "Supreme Court of India",
        "SLP (Crl.) No. 901 of 2023",
    ),
    "supreme, from Indian Kanoon": (
        """Velmora Grain Storage Private Limited vs Tarvik Mellani
on 4 March, 2024
Bench: A. B. Rao
IN THE SUPREME COURT OF INDIA
CIVIL APPEAL NO. 9001 OF 2024
VELMORA GRAIN STORAGE ...APPELLANT(S)
VERSUS
TARVIK MELLANI ...RESPONDENT(S)
JUDGMENT
BODY""",
        "Velmora Grain Storage Private Limited vs Tarvik Mellani",
        "Supreme Court of India",
        "CIVIL APPEAL NO. 9001 OF 2024",
    ),
    "delhi": (
        """2024:DHC:9002-DB
$~31 & 32
* IN THE HIGH COURT OF DELHI AT NEW DELHI
% Judgment reserved on: 10 January 2024
Judgment pronounced on: 04 March 2024
+ W.P.(C) 9001/2023, CM APPL. 901/2023 (stay) & CM APPL.
902/2023
VELMORA TELECOMMUNICATIONS
(INDIA) COMPANY PVT. LTD. ..... Petitioner
Through: Mr. P. Example, Sr. Adv. with Ms. Q.
Example and Mr. R. Example,
Advs. in W.P.(C) 9002/2023.
versus
ASSISTANT COMMISSIONER OF INCOME
TAX, CIRCLE-9, DELHI & ANR. ..... Respondents
Through Mr. S. Example, SSC.
+ W.P.(C) 9002/2023
ORVAN TEXTILES ..... Petitioner
versus
UNION OF INDIA ..... Respondent
CORAM:
HON'BLE MR. JUSTICE A. B. EXAMPLE
J U D G M E N T
A. B. EXAMPLE, J.
BODY""",
        "VELMORA TELECOMMUNICATIONS (INDIA) COMPANY PVT. LTD v. ASSISTANT COMMISSIONER OF INCOME TAX, CIRCLE-9, DELHI & ANR",
        "High Court of Delhi at New Delhi",
        "W.P.(C) 9001/2023",
    ),
    "delhi, an order": (
        """$~7
* IN THE HIGH COURT OF DELHI AT NEW DELHI
+ O.M.P.(I) (COMM.) 91/2024 & I.A. 901/2024
TARVIK MELLANI .....Petitioner
Through:
Mr. P. Example
versus
ORVAN TEXTILES .....Respondent
Through: None.
CORAM:
HON'BLE MS. JUSTICE A. B. EXAMPLE
O R D E R
% 04.03.2024
BODY""",
        "TARVIK MELLANI v. ORVAN TEXTILES",
        "High Court of Delhi at New Delhi",
        "O.M.P.(I) (COMM.) 91/2024",
    ),
    "delhi, counsel listed below": (
        """IN THE HIGH COURT OF DELHI AT NEW DELHI
% Reserved on : 10.01.2024
Date of Decision: 4th March, 2024
+ BAIL APPLN. 901/2024
TARVIK MELLANI ..... Applicant
versus
THE STATE GOVT. OF NCT OF
DELHI ..... Respondent
Advocates who appeared in this case:
For the Applicant : Mr. P. Example, Adv.
CORAM
HON'BLE MR JUSTICE A. B. EXAMPLE
A. B. EXAMPLE, J. (Oral)
BODY""",
        "TARVIK MELLANI v. THE STATE GOVT. OF NCT OF DELHI",
        "High Court of Delhi at New Delhi",
        "BAIL APPLN. 901/2024",
    ),
    "bombay": (
        """2024:BHC-AS:9001
IN THE HIGH COURT OF JUDICATURE AT BOMBAY
CIVIL APPELLATE JURISDICTION
WRIT PETITION NO.9001 OF 2023
1. Tarvik Mellani,
Age: 45 years, Occ: Business,
R/o. 9, Ferry Road, Nirvapur.
2. Miravi Tansol .. Petitioners
V/s.
1. The State of Maharashtra
Through its Secretary, Mantralaya
2. Orvan Textiles .. Respondents
Mr. P. Example for the Petitioners.
CORAM : A. B. EXAMPLE, J.
RESERVED ON : 10th JANUARY, 2024
PRONOUNCED ON : 4th MARCH, 2024.
JUDGMENT :-
BODY""",
        "Tarvik Mellani v. The State of Maharashtra",
        "High Court of Judicature at Bombay",
        "WRIT PETITION NO.9001 OF 2023",
    ),
    "madras": (
        """IN THE HIGH COURT OF JUDICATURE AT MADRAS
DATED : 04.03.2024
CORAM
THE HONOURABLE MR.JUSTICE A.B.EXAMPLE
Crl.O.P.No.9001 of 2024
and
Crl.M.P.No.901 of 2024
T.Mellani ... Petitioner/Accused No.1
Vs.
The Inspector of Police,
Ferry Road Police Station,
Nirvapur. ... Respondent/Complainant
PRAYER: Petition filed to call for the records and quash the same as illegal.
For Petitioner : Mr.P.Example
ORDER
BODY""",
        "T.Mellani v. The Inspector of Police",
        "High Court of Judicature at Madras",
        "Crl.O.P.No.9001 of 2024",
    ),
    "karnataka": (
        """NC: 2024:KHC:9001
IN THE HIGH COURT OF KARNATAKA AT BENGALURU
DATED THIS THE 4TH DAY OF MARCH, 2024
BEFORE
THE HON'BLE MR. JUSTICE A B EXAMPLE
WRIT PETITION NO. 9001 OF 2023 (GM-RES)
BETWEEN:
1. SRI TARVIK MELLANI
S/O ANVEL MELLANI
AGED ABOUT 45 YEARS
…PETITIONER
(BY SRI. P. EXAMPLE, ADVOCATE)
AND:
THE STATE OF KARNATAKA
REPRESENTED BY ITS SECRETARY
…RESPONDENT
ORDER
BODY""",
        "SRI TARVIK MELLANI v. THE STATE OF KARNATAKA",
        "High Court of Karnataka at Bengaluru",
        "WRIT PETITION NO. 9001 OF 2023",
    ),
    "kerala": (
        """IN THE HIGH COURT OF KERALA AT ERNAKULAM
PRESENT
THE HONOURABLE MR.JUSTICE A.B.EXAMPLE
MONDAY, THE 4TH DAY OF MARCH 2024 / 14TH PHALGUNA, 1945
WP(C) NO. 9001 OF 2023
PETITIONER/S:
TARVIK MELLANI, AGED 45 YEARS
FERRY HOUSE, NIRVAPUR
BY ADV P.EXAMPLE
RESPONDENT/S:
1 STATE OF KERALA,
REPRESENTED BY ITS SECRETARY
JUDGMENT
BODY
APPENDIX OF WP(C) 9001/2023
Exhibit P1 TRUE COPY OF THE ORDER
DATED 01.02.2020""",
        "TARVIK MELLANI v. STATE OF KERALA",
        "High Court of Kerala at Ernakulam",
        "WP(C) NO. 9001 OF 2023",
    ),
    "allahabad": (
        """Neutral Citation No. - 2024:AHC:9001
Court No. - 99
Case :- APPLICATION U/S 482 No. - 9001 of 2023
Applicant :- Tarvik Mellani And Another
Opposite Party :- State Of U.P.
Counsel for Applicant :- P. Example
Hon'ble A. B. Example,J.
BODY
Order Date :- 4.3.2024
xy""",
        "Tarvik Mellani And Another v. State Of U.P",
        "High Court of Judicature at Allahabad",
        "APPLICATION U/S 482 No. - 9001 of 2023",
    ),
    "punjab": (
        """IN THE HIGH COURT OF PUNJAB AND HARYANA
AT CHANDIGARH
CRM-M-9001-2024 (O&M)
Date of decision: 04.03.2024
Tarvik Mellani ....Petitioner
Versus
State of Punjab ....Respondent
CORAM: HON'BLE MR. JUSTICE A. B. EXAMPLE
Present: Mr. P. Example, Advocate, for the petitioner.
A. B. EXAMPLE, J. (ORAL)
BODY""",
        "Tarvik Mellani v. State of Punjab",
        "High Court of Punjab and Haryana at Chandigarh",
        "CRM-M-9001-2024",
    ),
    "rajasthan": (
        """[2024:RJ-JP:9001]
HIGH COURT OF JUDICATURE FOR RAJASTHAN
BENCH AT JAIPUR
S.B. Criminal Miscellaneous Bail Application No. 901/2024
Tarvik Mellani S/o Anvel, Aged About 45 Years, R/o
Ferry Road, Nirvapur.
----Petitioner
Versus
State Of Rajasthan, Through PP
----Respondent
For Petitioner(s) : Mr. P. Example
HON'BLE MR. JUSTICE A. B. EXAMPLE
Order
04/03/2024
BODY""",
        "Tarvik Mellani v. State Of Rajasthan",
        "High Court of Judicature for Rajasthan Bench at Jaipur",
        "S.B. Criminal Miscellaneous Bail Application No. 901/2024",
    ),
    "calcutta": (
        """IN THE HIGH COURT AT CALCUTTA
Constitutional Writ Jurisdiction
Appellate Side
Present:
The Hon'ble Justice A. B. Example
WPA 9001 of 2023
Velmora Teachers Training Institute
-Vs-
State of West Bengal & Ors.
For the petitioner : Mr. P. Example
Heard on : 10.01.2024
Judgment on : 04.03.2024
A. B. Example, J.:-
BODY""",
        "Velmora Teachers Training Institute v. State of West Bengal & Ors",
        "High Court at Calcutta",
        "WPA 9001 of 2023",
    ),
    "jharkhand": (
        """IN THE HIGH COURT OF JHARKHAND AT RANCHI
A. B. A. No. 9001 of 2024
Tarvik Mellani
--- Petitioner
Versus
The State of Jharkhand
--- Opposite Party
CORAM: HON'BLE MR. JUSTICE A. B. EXAMPLE
Dated: 04.03.2024
BODY""",
        "Tarvik Mellani v. The State of Jharkhand",
        "High Court of Jharkhand at Ranchi",
        "A. B. A. No. 9001 of 2024",
    ),
}


def parse(name):
    return india.parse_judgment("a", india.normalise(COVERS[name][0].replace("BODY", BODY)), {})


@pytest.mark.parametrize("name", COVERS)
def test_reads_a_cover(name):
    case = parse(name)
    assert (case.title, case.court, case.case_number) == COVERS[name][1:]
    assert case.date == date(2024, 3, 4)
    assert case.section("facts").startswith("1. The appellant let a godown")
    assert [precedent.keys[0] for precedent in case.precedents] == ["2023 DHC 9001"]
    assert jurisdiction_of(case.text) == "india"
    assert india.normalise(case.text) == case.text


@pytest.mark.parametrize(
    ("name", "citation", "key", "connected"),
    [
        ("supreme, a batch", "2024 INSC 9001", "2024 INSC 9001", "CIVIL APPEAL NO. 9003 OF 2024"),
        ("delhi", "2024:DHC:9002-DB", "2024 DHC 9002", "W.P.(C) 9002/2023"),
    ],
)
def test_reads_the_neutral_citation_and_the_connected_cases(name, citation, key, connected):
    case = parse(name)
    assert (case.database_number, india.precedent_keys(case)[0]) == (citation, key)
    assert [m.value for m in case.mentions if m.field == "connected_number"] == [connected]


def test_a_signature_stamp_is_no_part_of_a_sentence():
    stamp = "Signature Not Verified\nDigitally signed by\nP EXAMPLE\nDate: 2024.03.05\n16:28:38 IST\nReason:"
    assert india.normalise(BODY.replace("\nafter", f"\n{stamp}\nafter")) == india.normalise(BODY)
