"""Fit a `SubjectModel` to the descriptions of all subjects, and to examples of some of them.

Most subjects have no example. So the examples first teach a rule that holds for every subject: how
much a term of its description counts. Only then do they move their own subjects' weights.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from casekin.core.records import KINDS, Analysed, Floats
from casekin.graph import nodes
from casekin.graph.matters import MatterDetector
from casekin.graph.subjects import UNKNOWN_TERM_WEIGHT, Scaling, SubjectModel, terms_of
from casekin.law import LegalSystem
from casekin.law.descriptions import Subject
from casekin.numerics.vocabulary import Bag, Vocabulary, unit_rows

Example = tuple[Bag, Sequence[str]]  # the terms of some facts, and their subjects as graph nodes

_SEED = 0
# These are tuned within the choosing halves, on facts that were left out of the fit.
_COSINE_WEIGHT = 60.0
_MOST_EXAMPLES, _MOST_FOR_THE_RULE = 40, 10  # of one subject
_RULE_STEPS, _RULE_PENALTY = 40, 0.02
_PASSES, _BATCH, _RATE, _KIND_RATE = 3, 128, 8.0, 2.0
_COMMON_TERM = 30  # in this many examples; a commoner term's weights move more slowly
_COUNT_POWER = 1.5  # above 1, a subject with many examples does not drown its neighbours
_LEAST_ERROR, _LEAST_WEIGHT = 0.01, 0.1
# Beside the descriptions' terms, those of statutes are kept if they are in this many examples, and
# others if they are in this share. A masked name, such as 张某, is never kept.
_LEAST_EXAMPLES, _LEAST_SHARE = 3, 0.02
_MASKED = re.compile("[某×x0-9]")
_LEAST_NAME = 3  # characters; a shorter name, such as 侵占 (embezzle), is an ordinary word too
_TEXTS = 10_000  # a term's frequency is stored as a count among this many
# The chance that a subject's first defining provision applies, and each of its next ones, as a
# share of the last. Tuned on civil judgments' citations, and on questions with their articles.
_FIRST_OF_CHARGE, _NEXT_OF_CHARGE = 0.95, 0.3
_FIRST_OF_CAUSE, _NEXT_OF_CAUSE = 0.65, 0.8
_INHERITED, _INHERITED_SHARE = 2, 0.75  # so many are taken from each broader cause
_LEAST_TO_INHERIT = 30_000  # cases a year: a rarer one is a heading, with only principles
_KIND_WORD_WEIGHT = 6.0  # tuned on model-written questions


def bag_of(text: str, law: LegalSystem) -> Counter[str]:
    text = law.normalise(text)
    return terms_of(Analysed(text, law.count_words(text)))


def fit_subject_model(
    law: LegalSystem,
    scalings: Sequence[Scaling],
    examples: Sequence[Example] = (),
    questions: Sequence[Bag] = (),
    statute_terms: Collection[str] = (),
    kind_words: Sequence[str] = (),
    written: Sequence[Example] = (),
) -> SubjectModel:
    """`questions` have no labels. They show which terms any question has, such as 怎么 (how).

    `kind_words` are, for each of `KINDS`, words that tell of that kind and of no one subject.
    `written` examples are short, so the rule does not learn from them. The detector is left unfit.
    """
    subjects = list(law.subjects().values())
    labels = [nodes.find_node(subject.name, law) for subject in subjects]
    kinds = np.array([subject.kind or "" for subject in subjects])
    cases = np.array([subject.yearly_cases for subject in subjects], np.float32)
    parts = [[bag_of(part, law) for part in _parts(subject)] for subject in subjects]
    described = [sum(own, Counter[str]()) for own in parts]
    random = np.random.default_rng(_SEED)
    examples = _at_most([examples[i] for i in random.permutation(len(examples))], _MOST_EXAMPLES)
    kind_bags = [Counter(words.split()) for words in kind_words]
    facts = [bag for bag, _ in examples]
    terms = _vocabulary(
        [*described, *kind_bags, *(bag for bag, _ in written)], facts, questions, statute_terms
    )

    rows = terms.tfidf(described)
    rows.data *= np.sqrt(np.log(len(labels) / np.bincount(rows.indices)[rows.indices]))
    entries = (_COSINE_WEIGHT * unit_rows(rows)).tocoo()
    weights = np.zeros((len(terms.names), len(labels) + len(KINDS)), np.float32)
    biases = np.zeros(len(labels), np.float32)
    if examples:
        traits = _traits(entries, terms, subjects, parts, law)
        few = _matrices(_at_most(examples, _MOST_FOR_THE_RULE), terms, labels)
        entries.data, biases = _fit_rule(entries, traits, *few, kinds == "criminal", cases)
    weights[entries.col, entries.row] = entries.data
    for column, bag in enumerate(kind_bags, start=len(labels)):
        weights[[terms.columns[term] for term in bag], column] = _KIND_WORD_WEIGHT
    if examples:
        _descend(weights, biases, *_matrices([*examples, *written], terms, labels), kinds, random)
    weights[np.abs(weights) < _LEAST_WEIGHT] = 0
    definitions = [_definitions(subject, law) for subject in subjects]
    log_priors = np.log(cases / cases.sum())
    return SubjectModel(
        terms,
        labels,
        kinds,
        sparse.csr_array(weights),
        biases,
        log_priors,
        definitions,
        scalings,
        _names(subjects),
        MatterDetector({}, []),
    )


def _parts(subject: Subject) -> list[str]:
    """A section's name is only its act and number. Facts say 盗窃 (theft), not 盗窃罪."""
    name = "" if subject.name.isascii() else re.sub("(?:罪|纠纷)$", "", subject.name)
    judgments, lawyers, clients = [*subject.wordings, "", ""][:3]
    return [name, ", ".join(subject.other_names), subject.key_words, judgments, lawyers, clients]


def _names(subjects: Sequence[Subject]) -> dict[str, int]:
    """Of charges alone: the facts of a civil case name many a contract that is not its cause."""
    return {
        name: column
        for column, subject in enumerate(subjects)
        if subject.kind == "criminal"
        for name in (_parts(subject)[0], *subject.other_names)
        if len(name) >= _LEAST_NAME and not name.isascii()
    }


def _at_most(examples: Sequence[Example], most: int) -> list[Example]:
    seen: Counter[str] = Counter()
    kept = []
    for bag, labels in examples:
        if min(seen[label] for label in labels) < most:
            kept.append((bag, labels))
            seen.update(labels)
    return kept


def _vocabulary(
    described: Sequence[Bag], facts: Sequence[Bag], questions: Sequence[Bag], legal: Collection[str]
) -> Vocabulary:
    """A term's frequency is the mean of its frequencies in the three sorts of text."""
    sorts = [Vocabulary.of(bags) for bags in (described, facts, questions) if bags]
    counts = Counter(term for bag in facts for term in bag)
    learnt = (
        term
        for term, count in counts.items()
        if count >= (_LEAST_EXAMPLES if term in legal else _LEAST_SHARE * len(facts))
        and not _MASKED.search(term)
    )
    names = sorted({*sorts[0].names, *learnt})
    shares = [
        [own.frequencies[own.columns[n]] / own.cases if n in own.columns else 0 for n in names]
        for own in sorts
    ]
    return Vocabulary(names, np.ceil(_TEXTS * np.mean(shares, axis=0)).astype(np.int32), _TEXTS)


def _matrices(
    examples: Sequence[Example], terms: Vocabulary, labels: Sequence[str]
) -> tuple[sparse.csr_array, Floats]:
    """(examples, terms) and (examples, labels). An example's labels share its row."""
    columns = {label: column for column, label in enumerate(labels)}
    targets = np.zeros((len(examples), len(labels)), np.float32)
    for row, (_, own) in enumerate(examples):
        targets[row, [columns[label] for label in own]] = 1 / len(own)
    return terms.tfidf([bag for bag, _ in examples], UNKNOWN_TERM_WEIGHT), targets


def _traits(
    entries: sparse.coo_array,
    terms: Vocabulary,
    subjects: Sequence[Subject],
    parts: Sequence[Sequence[Counter[str]]],
    law: LegalSystem,
) -> Floats:
    """(entries, traits): what is known of each term in each description, standardised."""
    texts = [" ".join(_parts(subject)) for subject in subjects]
    phrases, words = [set(text.split()) for text in texts], [*map(law.count_words, texts)]
    named = zip(entries.row, (terms.names[column] for column in entries.col), strict=True)
    own = [
        [term in phrases[row], term in words[row], len(term), *(part[term] for part in parts[row])]
        for row, term in named
    ]
    criminal = np.array([subject.kind == "criminal" for subject in subjects])[entries.row]
    in_kind = 2 * entries.col + criminal
    traits = np.column_stack(
        [
            np.log1p(own),
            criminal,
            terms.idf[entries.col],
            np.log(entries.data),
            np.log([subject.yearly_cases for subject in subjects])[entries.row],
            *(np.log(np.bincount(key)[key]) for key in (entries.row, entries.col, in_kind)),
        ]
    )
    scaled = (traits - traits.mean(axis=0)) / traits.std(axis=0)
    return np.column_stack([scaled, np.ones(len(scaled))]).astype(np.float32)


def _fit_rule(
    entries: sparse.coo_array,
    traits: Floats,
    inputs: sparse.csr_array,
    targets: Floats,
    criminal: NDArray[np.bool_],
    cases: Floats,
) -> tuple[Floats, Floats]:
    """Each entry's weight, which is log-linear in its traits, and each label's bias.

    The bias takes back a part of what a description would score for any facts of its kind.
    """
    size, labels = targets.shape
    places = np.arange(entries.nnz)
    used = (inputs @ sparse.csr_array((np.ones(entries.nnz), (entries.col, places)))).tocoo()
    to_logits = sparse.csr_array(
        (used.data, (used.row * labels + entries.row[used.col], used.col)),
        shape=(size * labels, entries.nnz),
    )
    is_criminal = targets @ criminal > 0
    means = np.stack([inputs[is_criminal == kind].mean(axis=0) for kind in (False, True)])
    usual = means[criminal[entries.row].astype(int), entries.col]
    # Leaving each example out of its own label's count treats a lone one as an unseen subject's.
    offsets = np.log(targets.sum(axis=0) - targets + 0.5 * (cases / np.median(cases)) ** 0.3)
    offsets -= 3 * (criminal != is_criminal[:, None])

    def weigh(rule: Floats) -> tuple[Floats, Floats]:
        weights = entries.data * np.exp(traits @ rule[1:])
        return weights, np.bincount(entries.row, weights * usual, labels).astype(np.float32)

    def loss(rule: Floats) -> tuple[float, Floats]:
        weights, common = weigh(rule)
        logits = (to_logits @ weights).reshape(size, labels) + rule[0] * common + offsets
        logs = special.log_softmax(logits, axis=1)
        errors = (np.exp(logs) - targets) / size
        by_label = errors.sum(axis=0)
        by_entry = to_logits.T @ errors.ravel() + rule[0] * usual * by_label[entries.row]
        gradient = np.append(by_label @ common, (by_entry * weights) @ traits)
        penalty = _RULE_PENALTY * rule
        return -(targets * logs).sum() / size + penalty @ rule / 2, gradient + penalty

    start, options = np.zeros(1 + traits.shape[1]), {"maxiter": _RULE_STEPS}
    rule = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    weights, common = weigh(rule)
    return weights, (rule[0] * common).astype(np.float32)


def _descend(
    weights: Floats,
    biases: Floats,
    inputs: sparse.csr_array,
    targets: Floats,
    kinds: NDArray[np.str_],
    random: np.random.Generator,
) -> None:
    """SGD on the cross-entropy. With the examples' counts in the logits, no prior is learnt."""
    size, labels = targets.shape
    members = (kinds == np.array(KINDS)[:, None]).astype(np.float32)
    offsets = biases + _COUNT_POWER * np.log(targets.sum(axis=0) + 0.5)
    rates = _RATE / np.sqrt(1 + np.bincount(inputs.indices, minlength=len(weights)) / _COMMON_TERM)
    for done in range(_PASSES):
        for batch in np.array_split(random.permutation(size), -(-size // _BATCH)):
            rows = inputs[batch]
            own, by_kind = np.split(rows @ weights, [labels], axis=1)
            errors = targets[batch] - special.softmax(own + by_kind @ members + offsets, axis=1)
            weights[:, labels:] += _KIND_RATE * (rows.T @ (errors @ members.T))
            step = (rows.T @ sparse.csr_array(errors * (np.abs(errors) >= _LEAST_ERROR))).tocoo()
            weights[step.row, step.col] += (1 - done / _PASSES) * rates[step.row] * step.data


def _definitions(subject: Subject, law: LegalSystem) -> dict[str, float]:
    """A claim on a lease also rests on the articles for all contracts."""
    criminal = subject.kind == "criminal"
    first = _FIRST_OF_CHARGE if criminal else _FIRST_OF_CAUSE
    decay = _NEXT_OF_CHARGE if criminal else _NEXT_OF_CAUSE
    chances: dict[str, float] = {}
    for name in [subject.name, *law.cause_ancestors(subject.name)]:
        own = law.subjects()[law.current_name(name)]
        if own is not subject and own.yearly_cases < _LEAST_TO_INHERIT:
            continue
        substantive = [p for p in own.provisions if law.role(p) == "substantive"]
        share, most = (1, None) if own is subject else (_INHERITED_SHARE, _INHERITED)
        for place, provision in enumerate(substantive[:most]):
            node = nodes.node(nodes.PROVISION, provision)
            chances[node] = max(chances.get(node, 0), round(share * first * decay**place, 3))
    return chances
