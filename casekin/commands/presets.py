"""The papers' whole system: what `ingest --preset paper` trains once the cases are in."""

from dataclasses import dataclass, replace

from casekin.core.records import Progress
from casekin.core.results import TrainingReport
from casekin.core.settings import DenseTraining, RerankerTraining
from casekin.law import legal_system
from casekin.library import Library


@dataclass(frozen=True)
class PaperPreset:
    dense: DenseTraining
    reranker: RerankerTraining

    def train(self, library: Library, *, again: bool, progress: Progress) -> list[TrainingReport]:
        """A stage that has finished is skipped, unless `again`, and a broken one resumes."""
        info = library.info()
        if not (models := info["models"]):
            return []
        base = self.dense.base or legal_system(info["jurisdiction"]).ENCODER
        reports = []
        if again or models["encoder_tuned_from"] != base:
            dense = replace(self.dense, base=base, use=True, validate=False)
            reports.append(library.fine_tune(dense, progress=progress))
        if again or models["reranker"] != "paper":
            reports.append(
                library.fine_tune(replace(self.reranker, preset="paper"), progress=progress)
            )
        return reports
