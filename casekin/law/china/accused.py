"""Find the names of a criminal judgment's defendants, and the charges brought against each."""

import re
from collections.abc import Collection, Mapping

from casekin.core.records import Span
from casekin.law.china.charges import named_charges
from casekin.law.china.sentences import name_pattern

_ROLE = r"(?:被告单位|被告人?|上诉人|上诉单位|申诉人|罪犯)(?:（[^（）]{1,40}）)?：?"
_NAME = (
    r"(?:(?!被告|上诉|原审|[犯的])[^，。；：、（）\n“”]"
    r"|（[^（）]{1,8}）(?=[^，。；犯]{0,20}公司)){1,40}?"
)
_ALIAS = "(?:（[^（）]{1,60}）)?"
_LISTED = re.compile(
    rf"""(?:^|(?<=。))(?P<role>(?:原审|一审|再审)?{_ROLE}|(?:被上诉人|被申诉人|再审申请人)（[^（）]{{1,40}}）)
    (?:暨附带民事诉讼被告人|自[报称]：?)?(?P<name>{_NAME})(?=[，。；（\n])""",
    re.VERBOSE | re.MULTILINE,
)
_NO_DEFENDANT = re.compile(
    r"原告|自诉|被害|^[^）]*（(?:原审)?附带民事诉讼被告[人单位]*）|代理人|之[父母妻夫子女]"
)
_NO_NAME = re.compile(
    "案$|及其|辩护|情节|一案|到庭|[诉辩]称|不服|请求|本院|涉嫌|提出|供述|罪|执行|分别|^[人其在对因均被与及]|[因被]"
)
_OF_A_BODY = re.compile(r"[·•.a-zA-Z]|[司厂社行店院会心部所局站场队处校馆室团府村组]$")
_LONGEST_PERSON = 6
_NAMES = rf"(?P<names>{_NAME}(?:、{_NAME}){{0,30}}){_ALIAS}"
_SENTENCED = re.compile(
    rf"""{_ROLE}{_NAMES}(?=，?均?(?:犯(?!罪)|无罪|不负刑事|不构成|构成|以[^，。；]{{2,30}}罪|[的之]?行为|判处|免[予于除]
      |等|有期徒刑|无期徒刑|死刑|拘役|管制))""",
    re.VERBOSE,
)
_WITHOUT_ROLE = re.compile(
    r"(?:^|(?<=[、：；。])|(?<=判处)|(?<=宣告)|(?<=改判))(?P<names>[一-鿿×]{2,4}?)(?=犯(?!罪)|无罪|有期徒刑|无期徒刑|死刑|拘役)",
    re.MULTILINE,
)
_A_WORD = re.compile("[判处执行犯罪与原前其被告人合并决定又另所因总罚期刑]")
_INDICTS = re.compile(
    r"(?:指控|控诉|起诉书认为|自诉人[^，。；]{0,30}?以)(?=[^。；]{0,200}?[犯构涉])"
)
_INDICTMENT_ENDS = re.compile(
    r"[。\n]|一案|于[0-9二]|向[^，。]{1,30}提起|提起|的事实|，(?:并|本院|依法)"
)
_CONCLUDES = re.compile(r"(?:公诉机关|检察院|检察机关|该院)(?:据此)?(?:认为|认定)[^。]{0,400}")
_AMENDS = re.compile(r"(?:变更|追加|补充)(?:起诉|指控)[^。]{0,200}")


def defendants_listed(text: str, sections: Mapping[str, Span]) -> list[str]:
    """Above the facts. Two may have the same masked name."""
    listed = _LISTED.finditer(text, *sections.get("parties", Span(0, 0)))
    return [
        one["name"]
        for one in listed
        if not _NO_DEFENDANT.search(one["role"]) and _is_name(one["name"])
    ]


def defendants_named(text: str, span: Span, listed: Collection[str]) -> list[str]:
    """In a verdict, which may spell a name in another way, or name one who is not listed."""
    lists = (found["names"] for found in _SENTENCED.finditer(text, *span))
    names = [name for each in lists if "罪" not in each for name in each.split("、")]
    if not listed:
        bare = (found["names"] for found in _WITHOUT_ROLE.finditer(text, *span))
        names += [name for name in bare if not _A_WORD.search(name)]
    # Where 犯 is left out, a listed name runs on into its charge.
    known = name_pattern(listed)
    rests = {name: name[found.end() :] for name in names if (found := known.match(name))}
    return [n for n in names if _is_name(n) and re.fullmatch("[^系]?", rests.get(n, ""))]


def _is_name(name: str) -> bool:
    return not _NO_NAME.search(name) and (
        len(name) <= _LONGEST_PERSON or bool(_OF_A_BODY.search(name))
    )


def indictment(
    text: str, sections: Mapping[str, Span], names: Collection[str]
) -> dict[str, list[str]]:
    """The charges under each name; under the empty one, those against nobody in particular."""
    parties, facts = (sections.get(name, Span(0, 0)) for name in ("parties", "facts"))
    start = parties.start or facts.start
    found: dict[str, list[str]] = {}
    for cue in _INDICTS.finditer(text, start, max(parties.end, min(facts.end, facts.start + 300))):
        if not found:
            end = _INDICTMENT_ENDS.search(text, cue.end(), cue.end() + 2000)
            _share(text, Span(cue.end(), end.start() if end else cue.end() + 200), names, found)
    for amended in _AMENDS.finditer(text, *parties):
        _share(text, Span(*amended.span()), names, found)
    if not found and (concluded := _CONCLUDES.search(text, *facts)):
        _share(text, Span(*concluded.span()), names, found)
    return found


def _share(text: str, span: Span, names: Collection[str], found: dict[str, list[str]]) -> None:
    """指控甲、乙犯盗窃罪，丙犯掩饰、隐瞒犯罪所得罪: a charge is of those last named."""
    people = [(name.start(), name[0], True) for name in name_pattern(names).finditer(text, *span)]
    charges = [(charge.span.start, charge.value, False) for charge in named_charges(text, span)]
    named, was_name = [""], False
    for _, value, is_name in sorted(people + charges):
        if is_name:
            named = [*named, value] if was_name else [value]
        else:
            for name in named:
                found.setdefault(name, []).append(value)
        was_name = is_name
