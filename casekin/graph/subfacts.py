"""Cut facts into stretches that each describe one offence or claim at most."""

from itertools import pairwise

from casekin.law import LegalSystem

_LEAST_PASSAGES = 0.6  # the length of a stretch. Tuned on held-out cases with several charges.
_MOST_STRETCHES = 12


def sub_facts(text: str, law: LegalSystem) -> list[str]:
    """Whole sentences. Facts that are short enough for one stretch give none."""
    least = max(_LEAST_PASSAGES * law.PASSAGE_CHARACTERS, len(text) / _MOST_STRETCHES)
    starts = [0]
    for mark in law.SENTENCE_END.finditer(text):
        if mark.end() - starts[-1] >= least and len(text) - mark.end() >= least / 2:
            starts.append(mark.end())
    return [text[start:end] for start, end in pairwise([*starts, len(text)])] if starts[1:] else []
