"""No tables of usage ship for Indian law, so its articles are found by their own words."""

from functools import cache

from casekin.law.usage import Usage


@cache
def usage() -> Usage:
    return Usage()
