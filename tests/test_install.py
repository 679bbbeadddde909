import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv"]

# What docs/install.md claims.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
)
RESOLVE = ("compile", ROOT / "pyproject.toml", "--extra", "ocr")


def packages(*arguments):
    """Those that `uv pip` chooses, if it may compile nothing."""
    command = [*UV, "pip", *arguments, "--only-binary", ":all:", "--color", "never"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"([\w.-]+)==", done.stdout + done.stderr))


@pytest.fixture(scope="module", params=[(), ("-c", ROOT / "constraints.txt")], ids=["uv", "pip"])
def lock(request, tmp_path_factory):
    """The newest versions, as a user gets them. An older one's wheel would not be taken."""
    file = tmp_path_factory.mktemp("lock") / "pylock.toml"
    everywhere = ("--universal", "--python-version", PYTHONS[0])
    packages(*RESOLVE, "--extra", "faiss", *everywhere, *request.param, "-o", file)
    return file


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("python", PYTHONS)
def test_every_python_and_system_has_wheels(lock, tmp_path, python, system):
    target = ("--python-version", python, "--python-platform", system, "--target", tmp_path)
    found = packages("install", "--dry-run", "--python", sys.executable, "-r", lock, *target)
    assert {"torch", "mcp", "rapidocr"} <= found
    assert ("faiss-cpu" in found) == ("darwin" not in system)
    assert ("gensim" in found) == (python != "3.14")
    assert ("ir-measures" in found) == (system != "aarch64-manylinux_2_28")


def test_the_extras_for_a_gpu_resolve_with_one_faiss():
    target = ("--python-version", "3.12", "--python-platform", "x86_64-manylinux_2_35")
    found = packages(*RESOLVE, "--extra", "vllm", "--extra", "gpu", *target)
    assert {"vllm", "faiss-gpu"} <= found and "faiss-cpu" not in found


def wheel_by_pip(tmp_path, environment):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    venv.create(environment)
    command = [sys.executable, "-m", "pip", "--python", environment, "install", "--no-deps"]
    subprocess.run([*command, *tmp_path.glob("*.whl")], check=True)


def git_url_by_uv(tmp_path, environment):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = (re.match(r"[\w-]+", dependency)[0] for dependency in project["dependencies"])
    (borrowed := tmp_path / "borrowed.txt").write_text("\n".join(names))
    places = {"UV_TOOL_DIR": str(environment.parent), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    command = [*UV, "tool", "install", "--python", sys.executable, "--excludes", borrowed]
    subprocess.run([*command, f"git+{ROOT.as_uri()}"], env=os.environ | places, check=True)
    assert any((tmp_path / "bin").glob("casekin*"))


@pytest.mark.parametrize("install", [wheel_by_pip, git_url_by_uv])
def test_the_installed_command_runs_outside_the_checkout(tmp_path, install):
    environment = tmp_path / "tools" / "casekin"
    install(tmp_path, environment)
    paths = sysconfig.get_paths(vars={"base": environment, "platbase": environment})
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "casekin")
    # Borrow this environment's dependencies. A path file does not bring its editable casekin along.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    # The default path needs none of what some installs lack.
    lacking = "import sys; sys.modules.update(faiss=None, gensim=None, ir_measures=None)"
    Path(paths["purelib"], "lacking.pth").write_text(lacking)
    clean = {
        name: value
        for name, value in os.environ.items()
        if name not in ("CASEKIN_LIBRARY", "PYTHONPATH")
    }

    def output(*arguments):
        return subprocess.check_output(
            arguments, cwd=tmp_path, env=clean | {"PYTHONUTF8": "1"}
        ).decode()

    assert output(python, "-c", "import casekin; print(casekin.__file__)").startswith(
        paths["purelib"]
    )
    assert "危险驾驶罪" in output(command, "demo")
