"""Rebuild the models that ship: `python -m scripts.subject_weights $CASEKIN_DATA`."""

import argparse
import json
from pathlib import Path

from casekin.eval.selfcheck import half_of
from casekin.graph.subjects import WEIGHTS_FILE, Scaling, SubjectModel
from casekin.law import china, india
from scripts.subject_examples import read_examples
from scripts.subject_fitting import bag_of, fit_subject_model

# Tuned for calibration: on facts of the choosing halves that were left out of the fit, and on
# STARD's and model-written questions.
CHINA = (
    Scaling(evidence=2.7, prior=0.8, threshold=2.4, slope=0.9, intercept=0.0, crime=-1.5),
    Scaling(evidence=3.4, prior=0.35, threshold=0.5, slope=0.55, intercept=-0.4),
)
INDIA = (
    Scaling(evidence=2.0, prior=0.7, threshold=5.0, slope=0.8, intercept=0.0),
    Scaling(evidence=2.0, prior=0.7, threshold=1.0, slope=0.6, intercept=0.0),
)
# Model-written: terms that tell of criminal, of civil and of administrative matters.
_ANY_KIND = "违法 合法 犯法 法律 律师 法院 责任 维权 被告 证据"
KIND_WORDS = (
    f"{_ANY_KIND} 判刑 判几 判多 会判 几年 坐牢 刑拘 刑事 犯罪 罪名 量刑 缓刑 取保 "
    "自首 立案 被抓 逮捕 案底 构成 定罪 报案 看守所 检察院",
    f"{_ANY_KIND} 起诉 索赔 赔偿 赔钱 能赔 要赔 谁赔 要回 能退 退钱 违约 民事 "
    "合同 协议 有效 无效 纠纷",
    f"{_ANY_KIND} 行政 复议 不服 政府 机关 罚款 处罚 执法 部门",
)


def fit_china(data: Path) -> SubjectModel:
    examples = [(bag_of(one.text, china), one.subjects) for one in read_examples(data)]
    asked = [
        one["问题"] for one in json.loads((data / "questions/stard/queries.json").read_bytes())
    ]
    questions = [bag_of(text, china) for text in asked if half_of(text) == "choose"]
    statute_terms: set[str] = set()
    for file in (data / "laws-zh").rglob("*.md"):
        for article in china.parse_statute(china.normalise(file.read_text("utf-8")), file.name):
            statute_terms.update(bag_of(article.text, china))
    return fit_subject_model(china, CHINA, examples, questions, statute_terms, KIND_WORDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    data = parser.parse_args().data
    for law, model in ((india, fit_subject_model(india, INDIA)), (china, fit_china(data))):
        path = Path(law.__path__[0], WEIGHTS_FILE)
        with path.open("wb") as file:
            model.save(file)
        sizes = f"{len(model.labels):,} subjects, {len(model.terms.names):,} terms"
        print(f"{path}: {sizes}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
