"""Packages that have no wheel for some Pythons or systems, and are left out there."""

from importlib.util import find_spec
from typing import Literal

from casekin.core.errors import InputError
from casekin.core.messages import Message


def require(package: Literal["gensim", "ir_measures"]) -> None:
    if find_spec(package):
        return
    raise InputError(Message("needs_gensim") if package == "gensim" else Message("needs_trec_eval"))
