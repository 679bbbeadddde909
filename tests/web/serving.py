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
def served(folder, **environment):
    """Gives the server's `url`; and after it has stopped, its `log`."""
    command = [sys.executable, "-m", "casekin", "serve", "--port", "0", "--library", str(folder)]
    with TemporaryFile("a+", encoding="utf-8") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
        server = SimpleNamespace(url=None, log="")
        try:
            while not (found := re.search(r"http://\S+/ ", server.log)):
                assert process.poll() is None, server.log
                time.sleep(0.05)
                log.seek(0)
                server.log = log.read()
            server.url = found[0].strip()
            yield server
        finally:
            process.terminate()
            process.wait(30)
            log.seek(0)
            server.log = log.read()
