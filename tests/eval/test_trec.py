import json

import pytest

from casekin.eval.trec import read_run
from tests.samples import write


@pytest.mark.parametrize("step", [1, -1], ids=["as published", "reversed already"])
def test_lecards_own_run_is_read_best_first(tmp_path, step):
    run = {"5156": [16478, 7, 33568][::step], "1": [3, 2, 1][::step]}
    read = read_run(write(tmp_path, "bm25_top100.json", json.dumps(run)))
    assert read == {"5156": ["33568", "7", "16478"], "1": ["1", "2", "3"]}
