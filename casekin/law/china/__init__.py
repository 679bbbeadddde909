"""Chinese law, as a `LegalSystem`."""

from casekin.core.messages import Language, Message
from casekin.law.china.acts import deciding_provisions, role
from casekin.law.china.amounts import deciding_amounts
from casekin.law.china.bands import (
    band_floors,
    stated_amounts,
    stated_circumstances,
    stated_years,
    tells_of_several,
)
from casekin.law.china.causes import cause_ancestors, cause_tree
from casekin.law.china.charges import charges_under, defining_provision
from casekin.law.china.citations import (
    cross_references,
    find_provision,
    possible_provisions,
    write_provision,
)
from casekin.law.china.courts import find_court_level, find_value
from casekin.law.china.directory import court_names
from casekin.law.china.doubts import doubts
from casekin.law.china.drafts import (
    draft_references,
    has_article,
    is_cited_as,
    is_decisive,
    is_withdrawn,
    missing_part,
    quoted_words,
)
from casekin.law.china.editions import article_in_force, in_edition, is_of_day, status, version_of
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
from casekin.law.china.holdings import holding
from casekin.law.china.identity import essence, recognises, split_judgments
from casekin.law.china.judgment import parse_judgment
from casekin.law.china.kinds import is_criminal
from casekin.law.china.narrative import key_passages, narrative, summing_up
from casekin.law.china.particulars import particulars, parts
from casekin.law.china.precedents import has_unique_keys, precedent_keys
from casekin.law.china.questions import asks_procedure, is_procedural, is_question, point_asked
from casekin.law.china.quotations import quotations
from casekin.law.china.register import register_date
from casekin.law.china.reports import account, finding_start, is_claimed, treatment
from casekin.law.china.statutes import division_kind, parse_statute
from casekin.law.china.succession import (
    amendments,
    counterparts,
    predecessors,
    standing_for,
    successor_acts,
)
from casekin.law.china.tiers import find_forum
from casekin.law.china.typography import is_case_number, name_key, normalise
from casekin.law.china.usage import usage
from casekin.law.china.words import (
    PASSAGE_CHARACTERS,
    SENTENCE_END,
    count_words,
    is_telling,
    split_words,
    word_finder,
)
from casekin.law.system import FusionWeights

JURISDICTION = "china"
LANGUAGE: Language = "zh"
LAW_EXAMPLES: str = Message("china_examples")
READS_TABLES = False
READS_DEFENDANTS = True
QUOTED_CHARACTERS = 400
ENCODER = "CSHaitao/SAILER_zh"
BERT = "google-bert/bert-base-chinese"
QUESTION_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CROSS_ENCODER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
IS_A = "{}是一种{}"
BEHAVIOUR = "行为"
# Tuned on same-offence@10 and known-item. Law that is inferred from whole facts weighs so much that
# a case which the query quotes would be lost, were that law wrong; `verbatim` saves it. Criminal
# judgments are worded more alike than civil ones.
WEIGHTS = FusionWeights(
    bm25=1.0,
    dense=0.5,
    graph=0.25,
    full_facts_graph=0.75,
    verbatim=20.0,
    passage=4.0,
    amounts=1.0,
    civil_quotation=0.4,
    criminal_quotation=0.48,
)
