"""Tell each word's part in its clause, from its part of speech and its place. Nothing is parsed."""

from casekin.core.records import Component

_NOUNS, _VERBS = ("n", "r", "s", "eng", "vn", "j", "l"), ("v",)
_ADVERBS, _MODIFIERS = ("d", "p", "t", "ad"), ("a", "b", "m", "q")


def components(text: str) -> dict[str, Component]:
    import rjieba

    found: dict[str, Component] = {}
    tagged = [("", "x"), *rjieba.tag(text.lower()), ("", "x")]
    after_verb = False
    for (before, _), (word, tag), (after, _) in zip(tagged, tagged[1:], tagged[2:], strict=False):
        if tag == "x":
            after_verb = False
        elif before == "得":
            found.setdefault(word, "complement")
        elif after == "地" or tag.startswith(_ADVERBS):
            found.setdefault(word, "adverbial")
        elif after == "的" or tag.startswith(_MODIFIERS):
            found.setdefault(word, "attribute")
        elif tag.startswith(_NOUNS):
            found.setdefault(word, "object" if after_verb else "subject")
        elif tag.startswith(_VERBS):
            found.setdefault(word, "predicate")
            after_verb = True
    return found
