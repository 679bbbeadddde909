"""Check a draft's citations. What the library cannot tell is unverified, and never wrong."""

import re

from casekin.core import limits
from casekin.core.checks import Check
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Citation
from casekin.search.checked_cases import CaseChecker
from casekin.search.checked_provisions import ProvisionChecker
from casekin.search.provisions import Provisions

# Assistants write Markdown, whose marks would part an act from its number.
_MARKDOWN = re.compile(r"(?<!\*)\*{1,2}(?=[^\s*])([^*\n]{2,1000})\*{1,2}(?!\*)|^ {0,3}>", re.M)


def check(draft: str, provisions: Provisions) -> Check:
    if not isinstance(draft, str):
        raise InputError(f"a draft must be a string, not {type(draft).__name__}")
    limits.check_characters(len(draft), limits.QUERY_CHARACTERS, "the_draft")
    law, day = provisions.snapshot.law, provisions.dated.day
    if not (text := law.normalise(_MARKDOWN.sub(r"\1", draft))).strip():
        raise InputError(Message("empty_draft"))
    references = sorted(law.draft_references(text, day), key=lambda own: own.cited.span)
    articles = ProvisionChecker(provisions, text)
    cases = CaseChecker(provisions.snapshot, day, text, references)
    checked = (
        articles.check(own.cited, own)
        if isinstance(own.cited, Citation)
        else cases.check(own.cited, own)
        for own in references
    )
    return Check(text=text, as_of=day, citations=tuple(checked))
