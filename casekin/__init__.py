"""Find the judgments most like a case, the provisions that probably apply, and the reasons.

The names here are the public API. The submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from casekin.core.checks import Check, CheckedCitation, CheckedQuotation
    from casekin.core.errors import CasekinError, InputError, LibraryError
    from casekin.core.query import Filters, Query
    from casekin.core.records import (
        Amendment,
        Article,
        Case,
        Conviction,
        Defendant,
        Holding,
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
        Listing,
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
        CrossEncoderTraining,
        DenseTraining,
        Encoding,
        FusionTraining,
        HypernymTraining,
        KBertTraining,
        QuestionTraining,
        RerankerTraining,
        SimilarityTraining,
        VerdictTraining,
    )
    from casekin.core.statistics import Statistics
    from casekin.index.erasure import Removal
    from casekin.ingest.columns import Columns
    from casekin.library import Library

__all__ = [
    "Amendment",
    "Article",
    "Case",
    "CasekinError",
    "Check",
    "CheckedCitation",
    "CheckedQuotation",
    "Cluster",
    "Columns",
    "Comparison",
    "Conviction",
    "CrossEncoderTraining",
    "Defendant",
    "DenseTraining",
    "Encoding",
    "Filters",
    "FusionTraining",
    "History",
    "Hit",
    "Holding",
    "HypernymTraining",
    "InferredProvision",
    "InputError",
    "Instance",
    "KBertTraining",
    "Library",
    "LibraryError",
    "Likeness",
    "Links",
    "Listing",
    "Outcome",
    "Overlap",
    "Passage",
    "Provision",
    "Query",
    "QuestionTraining",
    "Ranking",
    "Reason",
    "References",
    "Removal",
    "RerankerTraining",
    "SearchResult",
    "Sentence",
    "SimilarityTraining",
    "Span",
    "Statistics",
    "Status",
    "Stretch",
    "Successor",
    "TrainingReport",
    "Treated",
    "VerdictTraining",
]

_MODULES = (
    *(
        f"core.{name}"
        for name in ("checks", "errors", "query", "records", "results", "settings", "statistics")
    ),
    "ingest.columns",
    "library",
)


def __getattr__(name: str) -> object:
    """Imported on first use, so that the program can take Ctrl-C before numpy is loaded."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"casekin.{module}"), name, None):
            return globals().setdefault(name, found)
    raise AttributeError(f"module 'casekin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
