"""What the name of an act tells of it."""

import re

from casekin.core.records import Provision

_CRIMINAL = re.compile("刑法|刑事|犯罪|量刑|罪名|减刑|缓刑|死刑|财产刑")
_ANY_KIND = re.compile("^宪法|道路交通安全法|治安管理处罚法|律师法|法律援助法|国家赔偿法")


def is_criminal(provision: Provision) -> bool | None:
    return None if _ANY_KIND.search(provision.act) else bool(_CRIMINAL.search(provision.act))
