import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    return Path(os.environ["CASEKIN_DATA"])
