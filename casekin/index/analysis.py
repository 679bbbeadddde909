"""All that the rules make of one judgment, before any model sees it."""

import hashlib
from dataclasses import replace

from casekin.backend.interfaces import Stored
from casekin.core.records import Analysed, Document
from casekin.law import LegalSystem, rules


def analyse(case_id: str, text: str, document: Document, law: LegalSystem) -> Stored:
    """`text` is the document's, normalised."""
    case = law.parse_judgment(case_id, text, document.stated)
    if document.stated.get("ocr"):
        case = replace(case, is_ocr=True)
    found = rules.extract(text, law.key_passages(case), law)
    analysed = Analysed(text, law.count_words(text), found)
    return Stored(case, hash_of(law.essence(text)), document, analysed)


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-16-le", "surrogatepass")).hexdigest()
