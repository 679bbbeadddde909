"""Indian law, as a `LegalSystem`."""

from casekin.law.india.acts import article_in_force, deciding_provisions, role
from casekin.law.india.charges import (
    cause_ancestors,
    cause_tree,
    charges_under,
    current_name,
    defining_provision,
    everyday_words,
    find_cause,
    find_charge,
    find_provision,
    subjects,
)
from casekin.law.india.citations import cross_references
from casekin.law.india.courts import find_court_level, find_value
from casekin.law.india.entities import find_entities, hypernym, is_denied
from casekin.law.india.grammar import components
from casekin.law.india.identity import essence, recognises, split_judgments
from casekin.law.india.judgment import parse_judgment
from casekin.law.india.names import is_case_number, name_key
from casekin.law.india.narrative import key_passages, narrative, summing_up
from casekin.law.india.particulars import figures, particulars, parts
from casekin.law.india.precedents import precedent_keys
from casekin.law.india.statutes import division_kind, parse_statute
from casekin.law.india.succession import known_successors, quotations, repealed_on, successor_act
from casekin.law.india.typography import SENTENCE_END, normalise
from casekin.law.india.words import count_words, split_words, word_finder

NAME = "Indian law"
LAW_EXAMPLES = "IPC:302, 's. 138 NI Act' or 'Article 21'"
REGION_ADVICE = "an Indian case has no region, so filter by its court"
PASSAGE_CHARACTERS = 400
ENCODER = BERT = "nlpaueb/legal-bert-base-uncased"
IS_A = "{} is a {}"
BEHAVIOUR = "conduct"
PRECEDENT_BINDS = True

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
