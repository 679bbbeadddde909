import io
import os
import shutil
import signal
import string
import sys
from contextlib import contextmanager

import pytest
from hypothesis import settings

from casekin import Library, cli
from casekin.datasets.demo import JUDGMENTS
from tests.backend import opensearch
from tests.samples import CIVIL_PROCEDURE_2023, CRIMINAL_LAW, write

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """A script's background job ignores Ctrl-C, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--cluster", action="store_true", help="Keep the libraries' cases in a cluster."
    )


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """So that no test reads or writes the user's own token and addresses."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CASEKIN_HOME", str(folder := tmp_path_factory.mktemp("user") / "home"))
        patch.delenv("CASEKIN_TOKEN", raising=False)
        yield folder


@pytest.fixture(scope="session")
def server_url():
    if url := os.environ.get("CASEKIN_TEST_SERVER"):
        yield url
    else:
        with opensearch.cluster(brief=True) as [node]:
            yield node.url


@contextmanager
def _placing(request):
    """Under `--cluster`, moves a library to the server, whose indices are deleted afterwards."""
    url = request.config.getoption("cluster") and request.getfixturevalue("server_url")
    names = []

    def place(folder):
        if url:
            with Library.open(folder, create=True) as library:
                library.push(url)
                names.append(library.info()["storage"]["index"])
        return folder

    yield place
    for name in names:
        opensearch.delete_indices(url, name)


@pytest.fixture
def place(request):
    with _placing(request) as function:
        yield function


@pytest.fixture(scope="session")
def embedded_demo(tmp_path_factory):
    """The demo's judgments with two made-up statutes. Tests only read it."""
    root = tmp_path_factory.mktemp("demo")
    write(root, "laws/刑法.md", CRIMINAL_LAW)
    write(root, "laws/民事诉讼法.md", CIVIL_PROCEDURE_2023)
    with Library.open(root / "案例库", create=True) as library:
        library.add(JUDGMENTS, statutes=root / "laws")
    return root / "案例库"


@pytest.fixture(scope="session")
def demo_folder(request, embedded_demo, tmp_path_factory):
    with _placing(request) as place:
        yield place(shutil.copytree(embedded_demo, tmp_path_factory.mktemp("placed") / "案例库"))


@pytest.fixture
def demo(demo_folder):
    with Library.open(demo_folder) as library:
        yield library


@pytest.fixture
def folder(embedded_demo, place, tmp_path):
    """A copy of the demo library, to change."""
    return place(shutil.copytree(embedded_demo, tmp_path / "copy"))


@pytest.fixture
def library(folder):
    with Library.open(folder) as opened:
        yield opened


@pytest.fixture
def empty(place, tmp_path):
    with Library.open(place(tmp_path / "empty"), create=True) as opened:
        yield opened


@pytest.fixture
def run(monkeypatch, capsys, demo_folder, tmp_path):
    """Run the command in this process, on the demo by default: (status, stdout, stderr)."""
    monkeypatch.setenv("CASEKIN_LIBRARY", str(demo_folder))
    monkeypatch.delenv("CASEKIN_DATA", raising=False)
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["casekin", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return (stopped.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A real BERT of two small layers, with random weights and the demo's characters."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-bert")
    texts = "".join(file.read_text("utf-8") for file in JUDGMENTS.iterdir())
    characters = sorted(set(texts + "一种是" + string.ascii_lowercase + string.punctuation))
    pieces = [f"##{character}" for character in string.ascii_lowercase + string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *pieces]
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes))
    torch.nn.init.normal_(model.embeddings.word_embeddings.weight)
    model.save_pretrained(folder)
    return str(folder)
