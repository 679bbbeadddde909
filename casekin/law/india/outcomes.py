"""Read what an appeal did."""

import re

_RESULTS = {
    "remanded": r"\bremand(?:ed)?\b|\bremit(?:ted)?\b",
    "changed": r"partly allowed|allowed in part|allowed to th(?:e|at|is) extent|\bmodified\b",
    "reversed": r"(?<!not )\ballow(?:ed)?\b",
    "affirmed": r"\bdismiss(?:ed)?\b",
}
_LAST_WORDS = 300


def outcome(verdict: str) -> str | None:
    """By the last sentence that disposes of an appeal."""
    for sentence in reversed(verdict[-_LAST_WORDS:].lower().split(".")):
        found = next((name for name, cue in _RESULTS.items() if re.search(cue, sentence)), None)
        if found and ("appeal" in sentence or found == "remanded"):
            return found
    return None
