"""Find the judgments most like a case, the provisions that probably apply, and the reasons.

The names here are the public API. The submodules are private.
"""

from casekin.core.errors import CasekinError, InputError, LibraryError
from casekin.core.query import Filters, Query
from casekin.core.records import (
    Amendment,
    Article,
    Case,
    Outcome,
    Provision,
    Ranking,
    Sentence,
    Span,
    Status,
)
from casekin.core.results import (
    Comparison,
    History,
    Hit,
    InferredProvision,
    Instance,
    Likeness,
    Links,
    Overlap,
    Passage,
    Reason,
    References,
    SearchResult,
    Stretch,
    Successor,
    TrainingReport,
    Treated,
)
from casekin.core.settings import (
    Cluster,
    DenseTraining,
    Encoding,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    RerankerTraining,
)
from casekin.ingest.columns import Columns
from casekin.library import Library

__all__ = [
    "Amendment",
    "Article",
    "Case",
    "CasekinError",
    "Cluster",
    "Columns",
    "Comparison",
    "DenseTraining",
    "Encoding",
    "Filters",
    "FusionTraining",
    "History",
    "Hit",
    "HypernymTraining",
    "InferredProvision",
    "InputError",
    "Instance",
    "KBertTraining",
    "Library",
    "LibraryError",
    "Likeness",
    "Links",
    "Outcome",
    "Overlap",
    "Passage",
    "Provision",
    "Query",
    "Ranking",
    "Reason",
    "References",
    "RerankerTraining",
    "SearchResult",
    "Sentence",
    "Span",
    "Status",
    "Stretch",
    "Successor",
    "TrainingReport",
    "Treated",
]
