"""Chinese law, as a `LegalSystem`."""

from casekin.law.china.acts import article_in_force, deciding_provisions, role
from casekin.law.china.causes import cause_ancestors, cause_tree
from casekin.law.china.charges import charges_under, defining_provision
from casekin.law.china.citations import cross_references, find_provision
from casekin.law.china.courts import find_court_level, find_value
from casekin.law.china.elements import find_entities, hypernym, is_denied
from casekin.law.china.everyday import (
    current_name,
    everyday_words,
    find_cause,
    find_charge,
    subjects,
)
from casekin.law.china.figures import figures
from casekin.law.china.grammar import components
from casekin.law.china.identity import essence, recognises, split_judgments
from casekin.law.china.judgment import parse_judgment
from casekin.law.china.narrative import key_passages, narrative, summing_up
from casekin.law.china.particulars import particulars, parts
from casekin.law.china.precedents import precedent_keys
from casekin.law.china.statutes import division_kind, parse_statute
from casekin.law.china.succession import known_successors, quotations, repealed_on, successor_act
from casekin.law.china.typography import is_case_number, name_key, normalise
from casekin.law.china.words import (
    PASSAGE_CHARACTERS,
    SENTENCE_END,
    count_words,
    split_words,
    word_finder,
)

NAME = "Chinese law"
LAW_EXAMPLES = "刑法:133-1, 危险驾驶罪 or 民间借贷纠纷"
REGION_ADVICE = "give a province"
ENCODER = "CSHaitao/SAILER_zh"
BERT = "google-bert/bert-base-chinese"
IS_A = "{}是一种{}"
BEHAVIOUR = "行为"
PRECEDENT_BINDS = False

__all__ = [
    "BEHAVIOUR",
    "BERT",
    "ENCODER",
    "IS_A",
    "LAW_EXAMPLES",
    "NAME",
    "PASSAGE_CHARACTERS",
    "PRECEDENT_BINDS",
    "REGION_ADVICE",
    "SENTENCE_END",
    "article_in_force",
    "cause_ancestors",
    "cause_tree",
    "charges_under",
    "components",
    "count_words",
    "cross_references",
    "current_name",
    "deciding_provisions",
    "defining_provision",
    "division_kind",
    "essence",
    "everyday_words",
    "figures",
    "find_cause",
    "find_charge",
    "find_court_level",
    "find_entities",
    "find_provision",
    "find_value",
    "hypernym",
    "is_case_number",
    "is_denied",
    "key_passages",
    "known_successors",
    "name_key",
    "narrative",
    "normalise",
    "parse_judgment",
    "parse_statute",
    "particulars",
    "parts",
    "precedent_keys",
    "quotations",
    "recognises",
    "repealed_on",
    "role",
    "split_judgments",
    "split_words",
    "subjects",
    "successor_act",
    "summing_up",
    "word_finder",
]
