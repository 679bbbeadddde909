"""Find the passage of a judgment that best matches a query."""

import re
from typing import Literal, NamedTuple

from casekin.core.records import Case, Span
from casekin.core.results import Passage
from casekin.law import LegalSystem
from casekin.numerics.vocabulary import Bag, Vocabulary

_KEYWORDS = 24
_LEAST_WEIGHT = 0.1  # of the weightiest word's: the commonest words cost most and tell least
_CONTEXT = 1.5  # by how much of its length a passage grows on each side to reach a sentence's end
# The facts are what a query describes, so a passage elsewhere must be clearly better.
_SECTION_WEIGHTS = {"facts": 1.0, "reasoning": 0.8, "holding": 0.8}
_FOR_AN_ISSUE = {"reasoning": 1.0, "holding": 1.0}


class _Window(NamedTuple):
    score: float
    section: str
    span: Span
    words: list[str]


class PassageFinder:
    def __init__(
        self, terms: Bag, words: Vocabulary, law: LegalSystem, *, in_reasoning: bool = False
    ) -> None:
        self._sections = _FOR_AN_ISSUE if in_reasoning else _SECTION_WEIGHTS
        # A single character also matches inside other words, so it is the last resort.
        weights = {term: words.idf_of(term) for term in [t for t in terms if len(t) > 1] or terms}
        least = _LEAST_WEIGHT * max(weights.values(), default=0.0)
        ranked = sorted(
            (t for t in weights if weights[t] >= least), key=weights.__getitem__, reverse=True
        )
        # The rarest words are mostly names, which must not crowd out the rest.
        known = [term for term in ranked if term in words.columns][:_KEYWORDS]
        rare = [term for term in ranked if term not in words.columns][:_KEYWORDS]
        self._weights = {term: weights[term] for term in known + rare}
        self._find_words = law.word_finder(self._weights)
        self._length = law.PASSAGE_CHARACTERS
        self._break = law.SENTENCE_END

    def find(self, case: Case) -> tuple[Passage, list[str]]:
        """The window with the greatest weight of distinct query words, and those words."""
        sections = case.sections.items()
        windows = [self._best(case.text, *part) for part in sections if part[0] in self._sections]
        if not any(window.score for window in windows):
            windows += [self._best(case.text, *part) for part in sections]
        best = max(windows, key=lambda window: window.score)
        span = self._whole_sentences(case.text, best.span, case.sections[best.section])
        passage = Passage(
            text=span.of(case.text),
            **span._asdict(),
            section=best.section,
            voice=_voice(case, span),
        )
        return passage, best.words

    def _best(self, text: str, section: str, span: Span) -> _Window:
        weights = self._weights
        matches = list(self._find_words(text, span))
        inside = dict.fromkeys(weights, 0)
        score = best = 0.0
        first, found = 0, slice(0)
        for last, (_, end, term) in enumerate(matches):
            inside[term] += 1
            if inside[term] == 1:
                score += weights[term]
            while matches[first][1] < end - self._length:
                left = matches[first][2]
                inside[left] -= 1
                first += 1
                if not inside[left]:
                    score -= weights[left]
            if score > best + 1e-6:
                best, found = score, slice(first, last + 1)
        if not (kept := matches[found]):
            opening = Span(span.start, min(span.end, span.start + self._length))
            return _Window(0.0, section, opening, [])
        written = {term: text[start:end] for start, end, term in kept}
        words = [written[term] for term in sorted(written, key=lambda term: -weights[term])]
        best *= self._sections.get(section, 1.0)
        return _Window(best, section, Span(kept[0][0], kept[-1][1]), words)

    def _whole_sentences(self, text: str, window: Span, section: Span) -> Span:
        context = round(_CONTEXT * self._length)
        floor = max(section.start, window.start - context)
        ceiling = min(section.end, window.end + context)
        openings = self._break.finditer(text, floor, window.start)
        start = max((mark.end() for mark in openings), default=floor)
        closing = self._break.search(text, max(window.end - 1, start), ceiling)
        end = closing.end() if closing else ceiling
        start += text.startswith("”", start, window.start)  # it closes the sentence before
        end += text.startswith("”", end, section.end)
        # Where no sentence ends, a word that is spelt in letters is still left whole.
        while start < window.start and (text[start].isspace() or _splits_a_word(text, start)):
            start += 1
        while end > window.end and (text[end - 1].isspace() or _splits_a_word(text, end)):
            end -= 1
        return Span(start, end)


def _voice(case: Case, passage: Span) -> Literal["claims", "findings"] | None:
    """Of the greater part. A party's words must not be cited as the court's."""
    claims, findings = (
        sum(max(0, min(end, passage.end) - max(start, passage.start)) for start, end in spans)
        for spans in (case.claims, case.findings)
    )
    return "findings" if findings > claims else "claims" if claims else None


def _splits_a_word(text: str, place: int) -> bool:
    return bool(place) and re.fullmatch("[A-Za-z]{2}", text[place - 1 : place + 1]) is not None
