"""Whether a library of 60 cases of one cause knows its own subject from other matters.

python -m benchmarks.small_library $CASEKIN_DATA [choose]

Each library takes C3RD's or CLCR's judgments of one cause. The queries are CJRC's facts and clients'
questions, of the reporting half. A question's topic says whether it is on the library's subject.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from casekin import Library
from casekin.eval.selfcheck import Half, half_of
from casekin.eval.subjects import read_labelled_facts
from casekin.graph import nodes
from casekin.law import china

SIZE, _OTHERS = 60, 150
