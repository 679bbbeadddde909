import re
import subprocess
import sys

import pytest

from tests.web.serving import served

pytestmark = pytest.mark.web


def test_generated_requests_cause_no_server_error(folder, tmp_path):
    with served(folder) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}openapi.json"]
        options = "--checks not_a_server_error --max-examples 10 --seed 1 --phases examples,coverage,fuzzing"
        done = subprocess.run(
            [*command, *options.split(), "--header", f"Authorization: Bearer {server.token}"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    print(done.stdout[-1500:])
    assert done.returncode == 0 and re.search(r"Tested: 3\d", done.stdout), (
        done.stdout + done.stderr + server.log
    )
    assert "Traceback" not in server.log and "File " not in server.log
