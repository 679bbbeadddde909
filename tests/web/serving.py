"""A real `casekin serve`, in a process of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from tempfile import TemporaryFile
from types import SimpleNamespace


@contextmanager
def served(folder, port=0, **environment):
    """Gives its `process`, `url`, `token` and clients' `headers`; and once stopped, its `log`."""
    command = [sys.executable, "-m", "casekin", "serve", f"--port={port}", f"--library={folder}"]
    environment = os.environ | environment
    given = environment.get("CASEKIN_TOKEN")
    announcement = r"(?s)(http://\S+/) " + ("" if given else r".*#token=(\w+) ")
    with TemporaryFile("a+", encoding="utf-8") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        server = SimpleNamespace(process=process, log="")
        try:
            while not (found := re.search(announcement, server.log)):
                assert process.poll() is None, server.log
                time.sleep(0.05)
                log.seek(0)
                server.log = log.read()
            server.url, server.token = found[1], given or found[2]
            server.headers = {"Authorization": f"Bearer {server.token}"}
            yield server
        finally:
            process.terminate()
            process.wait(30)
            log.seek(0)
            server.log = log.read()
