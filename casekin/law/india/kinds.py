"""What the name of an act tells of it."""

import re

from casekin.core.records import Provision

_CRIMINAL = re.compile("Penal|Criminal|Nyaya|Nagarik|Narcotic|Corruption|Offences|Terrorist")


def is_criminal(provision: Provision) -> bool | None:
    """Most other acts have offences beside their civil rules."""
    return True if _CRIMINAL.search(provision.act) else None
