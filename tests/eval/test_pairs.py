import json
import random

import pytest

from casekin.eval import scm
from casekin.training.examples import Triplet
from tests.samples import lines, write

TOPICS = [
    "被告借款后出具借条，约定月息2%，由他人提供担保",
    "被告以房屋抵押，通过银行转账借得款项，未约定利息",
    "二被告系夫妻关系，收到现金后写下欠条，未到庭",
]


def triplets(count, documents):
    seeded = random.Random(0)

    def document(topic):
        return f"{TOPICS[topic % 3]}。编号{seeded.randrange(documents)}"

    return [Triplet(document(n), document(n), document(n + 1)) for n in range(count)]


def as_file(folder, name, found):
    return write(
        folder, name, "\n".join(json.dumps(dict(zip("ABC", t, strict=True))) for t in found)
    )


def test_no_fold_is_taught_its_own_documents_and_b_and_c_are_shuffled():
    groups = scm.groups_of(triplets(60, 20))
    assert 20 < sum(group.gains[0] for group in groups) < 40
    folds = scm.cross_validation(groups, 6)
    tested = [next(iter(fold.tested.values())) for fold in folds]
    assert sorted(id(group) for own in tested for group in own) == sorted(map(id, groups))
    for fold, own in zip(folds, tested, strict=True):
        texts = {other.text for group in own for other in group.others}
        assert texts.isdisjoint(other.text for group in fold.taught for other in group.others)
        assert texts.intersection(other.text for group in fold.naive for other in group.others)


@pytest.mark.slow
def test_eval_scm_on_one_file(run, tmp_path):
    file = as_file(tmp_path, "sample.jsonl", triplets(12, 1000))
    status, out, err = run(
        "eval", "scm", file, "--folds", 2, "--steps", 1, "--pretraining", 1, "--json"
    )
    assert status == 0 and "law branch is left out" in err
    rows = {row["system"]: row for row in lines(out)}
    assert {"plain capsules", "without position", "nonlinear fusion", "TF-IDF"} <= set(rows)
    assert rows["default"]["metrics"] == rows["bigram Jaccard"]["metrics"] == {"accuracy": 1}
    assert rows["counting wins"]["metrics"] == {"accuracy": 0.5}
    assert rows["default"]["details"]["training triplets, on average"] == 6


def test_eval_scm_on_the_official_files(run, tmp_path, folder):
    law = "中华人民共和国民法典\n\n第六百六十七条 借款合同是借款人向贷款人借款，到期返还借款并支付利息的合同。"
    run("ingest", "--statutes", write(tmp_path, "民法典.txt", law), "--library", folder)
    as_file(tmp_path, "scm/train.json", triplets(6, 1000))
    assert "lacks one of" in run("eval", "scm", "scm")[2]
    as_file(tmp_path, "scm/dev.json", triplets(3, 9))
    as_file(tmp_path, "scm/test.json", [Triplet(a, c, b) for a, b, c in triplets(3, 9)])
    status, out, err = run("eval", "scm", "scm", "--no-ablations", "--library", folder, "--json")
    assert status == 0 and "left out" not in err
    found = {
        r["protocol"]: r["metrics"]["accuracy"] for r in lines(out) if r["system"] == "default"
    }
    assert found == {"valid": 1, "test": 0}


@pytest.mark.parametrize("model", ["fusion", "reranker"])
def test_eval_pairs_with_classes(run, tmp_path, model):
    rows = [
        f"{a}\t{b if n % 4 == 0 else c}\t{int(n % 4 == 0)}"
        for n, (a, b, c) in enumerate(triplets(200, 1000))
    ]
    file = write(tmp_path, "pairs.csv", "\n".join(rows))
    out = run("eval", "pairs", file, "--model", model, "--steps", 3, "--json")[1]
    found = {row["system"]: row["metrics"] for row in lines(out)}
    assert found["default"]["F1"] > 0.9
    assert found["majority class"]["F1"] == 0 and 0.6 < found["majority class"]["accuracy"] < 0.9


def test_eval_pairs_scores_each_year_by_the_others(run, tmp_path):
    seeded, words = random.Random(0), [f"word{n}" for n in range(100)]
    for year in ("2014", "2031"):
        drawn = [(n % 6, seeded.sample(words, 10)) for n in range(30)]
        rows = [f"{n}\t{' '.join(w[:5])}\t{' '.join(w[5 - n : 10 - n])}" for n, w in drawn]
        write(tmp_path, f"sts/{year}/part.tsv", "\n".join(rows))
    rows = lines(run("eval", "pairs", "sts", "--steps", 3, "--json")[1])
    ours = [row for row in rows if row["system"] == "default"]
    assert [row["protocol"] for row in ours] == ["2014", "2031"]
    assert all(row["metrics"]["spearman"] > 0.8 for row in ours)
    assert ours[0]["details"] == {"training pairs": 30, "test pairs": 30}
    assert [row["protocol"] for row in rows if row["published"]] == ["2014"]
