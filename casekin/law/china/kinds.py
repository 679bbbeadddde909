"""What the name of an act tells of it."""

import re

from casekin.core.records import Provision

_CRIMINAL = re.compile("刑法|刑事|犯罪|量刑|罪名|减刑|缓刑|死刑|财产刑")
_ANY_KIND = re.compile("^宪法|道路交通安全法|治安管理处罚法|律师法|法律援助法|国家赔偿法")
_NAME = re.compile(
    "[^，。；？！]{1,12}(?:法|典|则|条例)|(?:关于|.*纪要)[^，。；？！]*|[^，。；？！]*(?:解释|规定|办法)(?:（.）)?"
)
_SENTENCE = re.compile("违反|依据|根据|适用(?!.*(?:解释|规定|意见|问题))|是否|怎么|什么")


def is_act_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and (name.startswith("关于") or not _SENTENCE.search(name))


def is_criminal(provision: Provision) -> bool | None:
    return None if _ANY_KIND.search(provision.act) else bool(_CRIMINAL.search(provision.act))
