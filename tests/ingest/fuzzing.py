"""Seeded hostile input for the readers and parsers. `benchmarks/fuzz.py` runs it at length."""

import io
import json
import random
import re
import zipfile
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

from casekin.core.errors import InputError
from casekin.core.records import Document
from casekin.index.analysis import analyse
from casekin.ingest.columns import Columns
from casekin.ingest.files import File, unpacked
from casekin.ingest.reading import read_documents
from casekin.law import legal_system
from tests.ingest import files as made
from tests.samples import CRIMINAL_LAW, DIGEST, judgment

INDIAN_JUDGMENT = """IN THE SUPREME COURT OF INDIA
CRIMINAL APPEAL NO. 12 OF 2015
Anil Varma ...Appellant
Versus
State of Goa ...Respondent
JUDGMENT
1. The appellant was convicted under Sections 302 and 34 of the Indian Penal Code, 1860 ("the Code").
2. We follow Mira Dessai v. State of Goa, (2010) 3 SCC 41, and Article 21 of the Constitution.
3. The appeal is allowed, and the conviction is set aside.
New Delhi, March 2, 2015"""
INDIAN_ACT = """The Goa Ferries Act, 1962
CHAPTER I
PRELIMINARY
1. Short title.- This Act may be called the Goa Ferries Act, 1962.
2. Overloading.- No boatman shall overload a ferry, save under section 1."""
AKOMA_NTOSO = """<akomaNtoso><act><meta><FRBRalias value="The Goa Ferries Act, 1962"/></meta><body>
<section id="section-1"><num>1.</num><heading>Overloading</heading><content><p>No.</p></content></section>
</body></act></akomaNtoso>"""
APPEAL = judgment(verdict="一、撤销（2020）示0102刑初7号刑事判决；\n二、上诉人王某无罪。").replace(
    "刑初1", "刑终1"
)
CIVIL = (files("casekin.datasets.demo") / "judgments/private-lending-1.txt").read_text("utf-8")
FRONT_MATTER = "---\ntitle: 示例法\ndate: 2020-01-02\n---\n"

_MARKS = [
    *" \n\t.,;:()[]-/'\"*#<>&0189aAIV，。、；：（）《》“”【】一十百〇第条年",
    "\u0301\u0316",
    "\ud800",
]
_TAGS = "<div> <p> <li> <a> <td> <tr> <table> </b> </li> <!-- &amp; title: content: --- \\par { }".split()


def parse_judgment(law, text):
    law.recognises(text)
    normal = law.normalise(text)
    for part in law.split_judgments(normal):
        if any(map(str.isalpha, part)):
            case = analyse("x", part, Document("x", text), law).case
            law.narrative(case), law.summing_up(case), [*law.quotations(case)]


def parse_statute(law, text):
    for article in law.parse_statute(text, "Act"):
        law.cross_references(article)


def parse_query(law, text):
    law.is_case_number(text), law.find_provision(text), law.name_key(text)
    normal = law.normalise(text)
    law.count_words(normal), law.particulars(normal), law.figures(normal)
    [[*provisions] for provisions in law.possible_provisions(normal)]


def read(name, content):
    data = content if isinstance(content, bytes) else content.encode(errors="replace")
    for file in unpacked(File(name, len(data), lambda: io.BytesIO(data)), None):
        if not file.is_zip:
            [*read_documents(file, Columns())]


def _of_law(function, jurisdiction, text):
    function(legal_system(jurisdiction), text)


_TABLE = [["案号", "date", "全文"], ["", "25/03/2021", judgment()]]
# Each target's function, the folder whose words it knows, and its samples.
TARGETS = {
    **{
        f"{jurisdiction} {function.__name__}": (
            partial(_of_law, function, jurisdiction),
            f"law/{jurisdiction}",
            samples,
        )
        for jurisdiction, function, samples in [
            ("china", parse_judgment, [judgment(), APPEAL, CIVIL, DIGEST]),
            ("china", parse_statute, [CRIMINAL_LAW, FRONT_MATTER + CRIMINAL_LAW]),
            ("china", parse_query, ["《刑法》第二百六十四条", "借款3万元，月息2%"]),
            ("india", parse_judgment, [INDIAN_JUDGMENT]),
            ("india", parse_statute, [INDIAN_ACT, AKOMA_NTOSO]),
            ("india", parse_query, ["Section 302 IPC", "a loan of Rs. 5,000 at 12% per annum"]),
        ]
    },
    **{
        name: (partial(read, name), "ingest", [sample])
        for name, sample in {
            "a.txt": f"category:刑事\ntitle:甲\npublictime:2022-01-01\ncontent:{judgment()}",
            "a.md": FRONT_MATTER + judgment(),
            "a.html": made.as_html(judgment()),
            "a.mht": made.as_web_archive(made.as_html(judgment())).decode(),
            "a.rtf": made.as_rtf(judgment()),
            "a.xls": made.as_html_table(_TABLE),
            "a.csv": made.as_csv(_TABLE),
            "a.json": json.dumps({"data": [dict(zip(*_TABLE, strict=True))]}, ensure_ascii=False),
        }.items()
    },
}


class Pump(NamedTuple):
    """A sample with a piece repeated in it. `end` stands in for its rest, unless it is None."""

    target: str
    sample: int
    at: int
    piece: str
    end: str | None

    def text(self, length):
        sample = TARGETS[self.target][2][self.sample]
        rest = sample[self.at :] if self.end is None else self.end
        return sample[: self.at] + self.piece * max(1, length // len(self.piece)) + rest

    def run(self, length):
        with suppress(InputError):
            TARGETS[self.target][0](self.text(length))


@cache
def _words(folder):
    """Those that a package's source spells out, in its regexes above all."""
    sources = sorted((files("casekin") / folder).glob("*.py"))
    text = "\n".join(source.read_text("utf-8") for source in sources)
    return sorted({*re.findall(r"[一-鿿]{1,6}|(?<=[|:])[A-Za-z]{1,12}(?=[|)\\?])", text)})


def pump(target, seed):
    chance = random.Random(f"{target} {seed}")
    _, folder, samples = TARGETS[target]
    sample = samples[number := chance.randrange(len(samples))]

    def token():
        start = chance.randrange(len(sample))
        word = chance.choice(_TAGS if folder == "ingest" else _words(folder))
        stretch = sample[start : start + chance.choice([1, 2, 4, 8, 16, 40])]
        return chance.choice([chance.choice(_MARKS), word + " " * word.isascii(), stretch])

    at = chance.choice([0, *(chance.randrange(len(sample)) for _ in range(5))])
    piece = "".join(token() for _ in range(chance.choice([1, 1, 2, 3])))
    if chance.random() < 0.3:  # what stands there already
        piece = sample[at : at + chance.choice([1, 2, 3, 5, 8, 13, 21])]
    return Pump(target, number, at, piece, chance.choice([None, None, token()]))


@cache
def containers():
    faults = files("tests.ingest") / "faults"
    return {
        **{path.name: path.read_bytes() for path in sorted(faults.glob("*.docx"))},
        "a.xlsx": made.as_xlsx(_TABLE),
        "a.zip": made.as_zip({"a.txt": judgment(), "b.zip": made.as_zip({"c.txt": judgment()})}),
    }


def damaged(seed):
    """The name and bytes of a zip that is spoilt, or one of whose parts is."""
    chance = random.Random(seed)
    name, data = chance.choice([*containers().items()])

    def spoilt(content):
        for _ in range(chance.choice([1, 1, 3, 10])):
            at, other = (chance.randrange(len(content) + 1) for _ in range(2))
            size = chance.choice([1, 2, 8, 60])
            piece = chance.choice(
                [chance.randbytes(size), content[other : other + size], b"9" * size]
            )
            content = content[:at] + piece + content[at + chance.choice([0, len(piece)]) :]
        return content

    if chance.random() < 0.3:
        return name, spoilt(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = {part: archive.read(part) for part in archive.namelist() if "Effects" not in part}
    part = chance.choice([p for p in parts if re.search("document|numbering|chunk|sheet|^[ab]", p)])
    values = [*re.finditer(rb'(?<==")[^"]*', parts[part])]
    if values and chance.random() < 0.6:  # it stays well formed
        start, end = chance.choice(values[-60:]).span()
        value = chance.choice(["", "-1", "0", "9" * 30, "99999", "²", "%9%1", "..", "XFD9", "90"])
        parts[part] = parts[part][:start] + value.encode() + parts[part][end:]
    else:
        parts[part] = spoilt(parts[part])
    return name, made.as_zip(parts, zipfile.ZIP_STORED)


def read_damaged(seed):
    read(*damaged(seed))
