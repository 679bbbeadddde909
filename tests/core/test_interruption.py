import os
import subprocess
import sys

import pytest

from tests.samples import write

PROGRAM = """
import signal, sys, time
from casekin.core.interruption import run_interruptibly

def press():
    signal.raise_signal(signal.SIGINT)

class Finalised:
    def __del__(self):
        press()

def wrapped():
    try:
        press()
    except KeyboardInterrupt as error:
        raise RuntimeError from error

def main():
    try:
        exec(sys.argv[1])
        while True:
            time.sleep(0.01)
    finally:
        print("tidied", "numpy" in sys.modules, "slow" in sys.modules)

run_interruptibly(main)
"""


@pytest.mark.parametrize("moment", ["press()", "Finalised()", "wrapped()", "import slow"])
def test_ctrl_c_unwinds_quietly(tmp_path, moment):
    write(tmp_path, "slow.py", "import __main__; __main__.press()")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-c", PROGRAM, moment]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60)
    assert (done.returncode, done.stderr) == (130, "")
    assert done.stdout == f"tidied False {moment == 'import slow'}\n"
