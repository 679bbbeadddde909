"""Derive the heaviest penalty of each offence in the Criminal Law, in any edition that is given.

python -m scripts.maximums $CASEKIN_DATA/laws-official
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from casekin.core.records import Provision
from casekin.law import china
from casekin.law.china.numerals import NUMBER, read_number

TABLE = Path(__file__).parents[1] / "casekin/law/china/maximums.txt"
DEATH, LIFE, LONGEST_TERM, DETENTION = 1000, 900, 180, 6  # the last two are months
_HEADER = """# An article of the Criminal Law, and its heaviest penalty or most months.
# Written by scripts/maximums.py from the official texts.
"""
# Where one article defines an offence, and another gives its penalty or its graver form.
_PUNISHED_UNDER = {"114": "115", "382": "383", "385": "383", "389": "390"}
_PUNISHED_UNDER |= dict.fromkeys(("116", "117", "118"), "119")
_REFERS = re.compile(rf"依照(?:本[法节])?第({NUMBER})条(?:第.款)?的规定(?:从重)?处罚")


def heaviest(text: str) -> int:
    if "死刑" in text or "无期徒刑" in text:
        return DEATH if "死刑" in text else LIFE
    if re.search("年以上有期徒刑|十五年有期徒刑", text):
        return LONGEST_TERM
    years = (read_number(n) or 0 for n in re.findall(f"({NUMBER})年以下有期徒刑", text))
    return 12 * max(years, default=0) or (DETENTION if "拘役" in text else 0)


def main(laws: Path) -> None:
    texts: defaultdict[str, str] = defaultdict(str)
    for file in laws.rglob("*.md"):
        text = file.read_text("utf-8")
        if re.search("^title: ['\"]?中华人民共和国刑法['\"]?$", text, re.MULTILINE):
            for article in china.parse_statute(text, file.stem):
                texts[article.article] += article.text
    for offence, penalty in _PUNISHED_UNDER.items():
        texts[offence] += texts[penalty]
    lines = []
    for number, text in texts.items():
        referred = "".join(texts.get(str(read_number(n)), "") for n in _REFERS.findall(text))
        if (most := heaviest(text + referred)) and china.charges_under(Provision("刑法", number)):
            lines.append(f"{number} {({DEATH: 'death', LIFE: 'life'}).get(most, most)}\n")
    TABLE.write_text(_HEADER + "".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
