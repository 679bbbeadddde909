"""Rebuild the models that ship: `python -m scripts.subject_weights $CASEKIN_DATA`."""

import argparse
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from casekin.eval.selfcheck import half_of
from casekin.graph import nodes
from casekin.graph.subjects import WEIGHTS_FILE, Scaling, SubjectModel
from casekin.law import LegalSystem, china, india
from casekin.law.tables import table_lines
from casekin.numerics.vocabulary import Bag
from scripts.subject_detecting import Judged, fit_detector
from scripts.subject_examples import read_examples
from scripts.subject_fitting import Example, bag_of, fit_subject_model

# Tuned for calibration: on facts of the choosing halves that were left out of the fit, and on
# STARD's and model-written questions.
CHINA = (
    Scaling(evidence=2.7, prior=0.8, slope=0.9, intercept=0.0, crime=-1.5, naming=3.0),
    Scaling(evidence=3.4, prior=0.45, slope=0.55, intercept=-0.4, naming=2.0, ceiling=-4.6),
)
INDIA = (
    Scaling(evidence=2.0, prior=0.7, slope=0.8, intercept=0.0),
    Scaling(evidence=2.0, prior=0.7, slope=0.6, intercept=0.0),
)
_ANY, _NONE = "+", "-"  # in place of a written text's subject: any legal matter, and none
_LEAST_TO_HINT = 1000  # cases a year: a rarer subject's words mostly occur in other senses
# Model-written: terms that tell of criminal, of civil and of administrative matters.
_ANY_KIND = "违法 合法 犯法 法律 律师 法院 责任 维权 被告 证据"
KIND_WORDS = (
    f"{_ANY_KIND} 判刑 判几 判多 会判 几年 坐牢 刑拘 刑事 犯罪 罪名 量刑 缓刑 取保 "
    "自首 立案 被抓 逮捕 案底 构成 定罪 报案 看守所 检察院",
    f"{_ANY_KIND} 起诉 索赔 赔偿 赔钱 能赔 要赔 谁赔 要回 能退 退钱 违约 民事 "
    "合同 协议 有效 无效 纠纷",
    f"{_ANY_KIND} 行政 复议 不服 政府 机关 罚款 处罚 执法 部门",
)


def fit_china(
    examples: Sequence[Example], questions: Sequence[Bag], statute_terms: Collection[str]
) -> SubjectModel:
    written = [(bag_of(text, china), name) for name, text in read_written("matters_china.txt")]
    labelled = [
        (bag, [nodes.find_node(name, china)]) for bag, name in written if name not in (_ANY, _NONE)
    ]
    model = fit_subject_model(
        china, CHINA, examples, questions, statute_terms, KIND_WORDS, labelled
    )
    texts = [(bag, name != _NONE) for bag, name in written]
    texts += [(bag_of(line, china), False) for line in table_lines("scripts", "small_talk.txt")]
    hints = [*_descriptions(china), *((bag_of(words, china), True) for words in KIND_WORDS)]
    return replace(model, detector=fit_detector(model, texts, hints, questions))


def fit_india() -> SubjectModel:
    model = fit_subject_model(india, INDIA)
    texts = [(bag_of(t, india), name != _NONE) for name, t in read_written("matters_india.txt")]
    hints = _descriptions(india)
    for name, words in read_written("matter_words.txt"):
        hints += [(bag_of(word, india), name != _NONE) for word in words.split()]
    return replace(model, detector=fit_detector(model, texts, hints, []))


def read_written(table: str) -> list[tuple[str, str]]:
    """Each model-written text, after its subject."""
    rows = (line.split(" | ") for line in table_lines("scripts", table))
    return [(name, text) for name, *texts in rows for text in texts]


def _descriptions(law: LegalSystem) -> list[Judged]:
    common = (one for one in law.subjects().values() if one.yearly_cases >= _LEAST_TO_HINT)
    return [
        (bag_of(text, law), True) for one in common for text in (*one.wordings, *one.other_names)
    ]


def _questions(data: Path) -> list[Bag]:
    asked = json.loads((data / "questions/stard/queries.json").read_bytes())
    return [bag_of(one["问题"], china) for one in asked if half_of(one["问题"]) == "choose"]


def _statute_terms(data: Path) -> set[str]:
    terms: set[str] = set()
    for file in (data / "laws-zh").rglob("*.md"):
        for article in china.parse_statute(china.normalise(file.read_text("utf-8")), file.name):
            terms.update(bag_of(article.text, china))
    return terms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    data = parser.parse_args().data
    examples = [(bag_of(one.text, china), one.subjects) for one in read_examples(data)]
    chinese = fit_china(examples, _questions(data), _statute_terms(data))
    for law, model in ((india, fit_india()), (china, chinese)):
        path = Path(law.__path__[0], WEIGHTS_FILE)
        with path.open("wb") as file:
            model.save(file)
        sizes = f"{len(model.labels):,} subjects, {len(model.terms.names):,} terms"
        print(f"{path}: {sizes}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
