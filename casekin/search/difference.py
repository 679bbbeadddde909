"""What changed between two wordings of a provision."""

import re
from difflib import SequenceMatcher

from casekin.core.results import Stretch

_TOKEN = re.compile(r"[A-Za-z0-9]+\s*|.\s*", re.DOTALL)  # a word, or one Chinese character
_SHORTEST_KEPT = 3  # tokens: fewer between two changes are alike by chance, and hinder reading


def is_same_wording(old: str, new: str) -> bool:
    return [*filter(str.isalnum, old.casefold())] == [*filter(str.isalnum, new.casefold())]


def difference(old: str, new: str) -> tuple[Stretch, ...]:
    """The kept and removed stretches make up `old`, and the kept and added ones `new`."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    stretches = []
    done = 0, 0
    for a, b, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        if size < _SHORTEST_KEPT and a + size < len(before):
            continue
        stretches += [
            Stretch("removed", "".join(before[done[0] : a])),
            Stretch("added", "".join(after[done[1] : b])),
            Stretch("kept", "".join(before[a : a + size])),
        ]
        done = a + size, b + size
    return tuple(stretch for stretch in stretches if stretch.text)
