"""Indian law, as a `LegalSystem`."""

from casekin.core.messages import Language, Message
from casekin.law.india.acts import article_in_force, deciding_provisions, role, version_of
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
from casekin.law.india.citations import cross_references, possible_provisions, write_provision
from casekin.law.india.courts import find_court_level, find_value
from casekin.law.india.drafts import (
    draft_references,
    has_article,
    is_cited_as,
    is_decisive,
    is_withdrawn,
    missing_part,
    quoted_words,
)
from casekin.law.india.entities import find_entities, hypernym, is_denied
from casekin.law.india.fates import in_edition, status
from casekin.law.india.grammar import components
from casekin.law.india.identity import essence, recognises, split_judgments
from casekin.law.india.judgment import parse_judgment
from casekin.law.india.kinds import is_criminal
from casekin.law.india.names import is_case_number, name_key
from casekin.law.india.narrative import key_passages, narrative, summing_up
from casekin.law.india.particulars import figures, particulars, parts
from casekin.law.india.precedents import has_unique_keys, precedent_keys
from casekin.law.india.reports import (
    account,
    court_names,
    find_forum,
    finding_start,
    is_claimed,
    treatment,
)
from casekin.law.india.research import (
    asks_procedure,
    band_floors,
    deciding_amounts,
    doubts,
    holding,
    is_procedural,
    is_question,
    point_asked,
    stated_amounts,
    stated_circumstances,
    stated_years,
    tells_of_several,
)
from casekin.law.india.statutes import division_kind, parse_statute
from casekin.law.india.succession import (
    amendments,
    counterparts,
    is_of_day,
    predecessors,
    quotations,
    register_date,
    standing_for,
    successor_acts,
)
from casekin.law.india.typography import SENTENCE_END, normalise
from casekin.law.india.usage import usage
from casekin.law.india.words import count_words, is_telling, split_words, word_finder
from casekin.law.system import FusionWeights

JURISDICTION = "india"
LANGUAGE: Language = "en"
LAW_EXAMPLES: str = Message("india_examples")
PASSAGE_CHARACTERS = 400
READS_TABLES = True
READS_DEFENDANTS = False
QUOTED_CHARACTERS = 1200
ENCODER = BERT = "nlpaueb/legal-bert-base-uncased"
QUESTION_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
IS_A = "{} is a {}"
BEHAVIOUR = "conduct"
# Precedent binds, so what the closest cases cite is wanted too. Tuned on finding the precedents
# that held-out judgments cite, from their facts, in benchmarks/citing_tasks.py.
WEIGHTS = FusionWeights(bm25=1.0, dense=0.1, graph=0.1, cited=0.1, static_share=0.1)
