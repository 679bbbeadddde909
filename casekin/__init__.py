"""Find the judgments most like a case, the provisions that probably apply, and the reasons."""

from casekin.errors import CasekinError, InputError, LibraryError
from casekin.ingest.columns import Columns
from casekin.library import Library
from casekin.records import Case, Comparison, Filters, Hit, Provision, SearchResult
from casekin.settings import (
    Cluster,
    DenseTraining,
    Encoding,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    RerankerTraining,
)

__all__ = [
    "Case",
    "CasekinError",
    "Cluster",
    "Columns",
    "Comparison",
    "DenseTraining",
    "Encoding",
    "Filters",
    "FusionTraining",
    "Hit",
    "HypernymTraining",
    "InputError",
    "KBertTraining",
    "Library",
    "LibraryError",
    "Provision",
    "RerankerTraining",
    "SearchResult",
]
