"""Find a judgment's disputed issues (争议焦点), and tell the parties' claims from the findings."""

import re
from collections.abc import Iterator, Mapping

from casekin.core.records import Span

_ORDINAL = "[一二三四五六七八九]"
_FRAMED = re.compile(
    rf"""(?<!不是)(?<!不是本案)(?<!不是本案争议)(?:焦点(?:问题)?|争点|争议的?(?:主要|核心|关键)?问题|(?:核心|关键)问题
      | (?:审查|审理)的(?:重点|主要问题)(?:问题)?|主要争议|本案的?争议)
    (?:之?{_ORDINAL}(?![是、])|之{_ORDINAL})?，?(?:主要|集中|可|归纳|应|仍|就|评析){{0,3}}
    (?:(?:是(?!否)|为|系|在于|在|即|有|包括)(?:(?:以下|如下)?[一二两三四五六几]?[个点项]?(?:方面|问题)?(?=[：，]))?
      | (?=：|一[是、])|如下)[：，]?\n?(?!本院认为|不)""",
    re.VERBOSE,
)
# These two are quick to look for, and the patterns that need them are not.
_MAY_FRAME = re.compile("焦点|争点|争议|问题|重点")
_MAY_ANNOUNCE = re.compile("称|请求|理由|提出|指控|辩护|抗诉|查明|另查|认|判决|事实|围绕|组织|确定")
_ITEM = re.compile(
    rf"\n?(?:（(?:{_ORDINAL}|[1-9])）|(?:第|其|焦点){_ORDINAL}[，、：是]|{_ORDINAL}[、是，]|[1-9][、.，](?![0-9]{{1,2}}[^0-9年]))"
)
_FIRST = re.compile("[一1]")
_BODY = re.compile(r"[^。；？?\n]{4,200}")
# Where the court frames none, it often heads each part of its reasoning with one.
_HEADED = re.compile(
    rf"""(?:^|(?<=[。：])|(?<=认为，))(?:（{_ORDINAL}）|{_ORDINAL}、|[1-9][、.]|首先，|其次，|最后，)?
    关于(?!(?:争议)?焦点)
    (?P<issue>[^。；，\n]{{2,80}}?(?:是否|能否|应否|如何|有无)[^。；，\n]{{1,60}}?
      | [^。；，\n]{{2,80}}?(?=的?问题))
    (?:的?问题(?=[。，：？\n])|(?=[。？\n]))""",
    re.VERBOSE | re.MULTILINE,
)
_ASKS = re.compile(
    "是否|能否|应否|如何|有无|可否|何[种时人]|哪|多少|问题|效力|性质|责任|认定|还是|数额"
)
_ANSWERS = re.compile("[依根]据|对此|本院|经查|首先")

_SENTENCE = re.compile(r"[^。\n]+[。\n；]*")
_COURT_SPEAKS = re.compile(
    r"[^，：]{0,30}?(?:查明|另查|法院(?:经审[理查])?(?:认[为定]|判决)|(?:原审|一审|二审|原判决?)认[为定])"
    r"|.{0,60}?(?:本院|[复审]核)[^，。]{0,12}(?:[认确][定认]|组织)|(?:上述|以上)事实|当事人围绕|.{0,30}?认定(?:事实|如下)"
)
_PARTY_SPEAKS = re.compile(
    r"[^：]{0,60}?(?:[诉辩述审见]称|诉讼请求[：，为]|(?:上诉|再审|起诉)(?:请求|理由|提出)|指控[：，称]|事实[和与及]理由"
    r"|辩护(?:人提出|意见)|抗诉(?:认为|提出))"
)
_COURT_RULES = re.compile(
    r"""经(?:庭?审|本院审?)?查(?![阅询看找验])|(?<![^，；])(?:本院|合议庭)(?:经审[理查])?认为
    | (?<![^，；])(?![^，；]{0,20}(?:[请恳]求|应当?|[原一二]审|原判))[^，；]{0,24}(?:不予|予以
      |可予?)(?:采[纳信]|支持)[。；]
    | (?<=规定，)(?:[遂故]|作出)?(?:如下)?(?:判决|裁定)(?:如下)?[：，]
      | (?<=规定)判决(?:如下)?[：，]""",
    re.VERBOSE,
)
_RESTATES = re.compile("辩[护解称]|意见|理由|提出")
_HEADS_A_RULING = re.compile(
    r".{0,6}?(?:关于|对于?|针对).{4,400}(?:意见|理由|辩解|问题|观点)(?:，[^，]{0,6}如下)?[。：\n]"
)


def find_issues(text: str, sections: Mapping[str, Span], is_first_instance: bool) -> list[Span]:
    """The deciding court's own. An appeal's facts report those of the court below."""
    reasoning = sections.get("reasoning", Span(0, 0))
    facts = sections.get("facts", Span(0, 0))
    before = facts.start if is_first_instance else max(facts.start, facts.end - 300)
    found = [*_framed(text, reasoning)] or [*_framed(text, Span(before, facts.end))]
    found = found or [
        Span(*heading.span("issue")) for heading in _HEADED.finditer(text, *reasoning)
    ]
    return list({span.of(text): span for span in reversed(found)}.values())[::-1]


def voices(text: str, facts: Span) -> tuple[list[Span], list[Span]]:
    """The claims and the findings. A sentence is in the voice that was last announced."""
    spoken: dict[re.Pattern[str], list[Span]] = {_PARTY_SPEAKS: [], _COURT_SPEAKS: []}
    previous = None
    for voice, span in _turns(text, facts):
        start = spoken[voice].pop().start if voice is previous else span.start
        spoken[voice].append(Span(start, span.end))
        previous = voice
    return spoken[_PARTY_SPEAKS], spoken[_COURT_SPEAKS]


def _turns(text: str, facts: Span) -> Iterator[tuple[re.Pattern[str], Span]]:
    voice = None
    for sentence in _SENTENCE.finditer(text, *facts):
        (start, end), words = sentence.span(), sentence[0]
        speakers = (_PARTY_SPEAKS, _COURT_SPEAKS) if _MAY_ANNOUNCE.search(words) else ()
        cues = [(cue.end(), who) for who in speakers if (cue := who.match(words))]
        voice = min(cues, key=lambda cue: cue[0])[1] if cues else voice
        # A court may report a plea and rule on it in one breath, among the facts.
        if voice is _PARTY_SPEAKS and (ruling := _COURT_RULES.search(words)):
            if cut := ruling.start() if cues or _RESTATES.search(words, 0, ruling.start()) else 0:
                yield voice, Span(start, start + cut)
            voice, start = _COURT_SPEAKS, start + cut
        if voice:
            yield voice, Span(start, end)
        if voice is _PARTY_SPEAKS and _HEADS_A_RULING.match(words):
            voice = _COURT_SPEAKS


def _framed(text: str, span: Span) -> Iterator[Span]:
    for cue in _FRAMED.finditer(text, *span) if _MAY_FRAME.search(text, *span) else ():
        listed = [*_items(text, cue.end(), span.end)]
        yield from listed
        if len(listed) > 1:  # each comes up again as the court turns to it
            return


def _items(text: str, place: int, end: int) -> Iterator[Span]:
    """A list runs until its numbering starts again, or, without numbers, to its full stop."""
    is_first = True
    while True:
        item = _ITEM.match(text, place, end)
        goes_on = not _FIRST.search(item[0]) if item else text[place - 1] in "；？?"
        body = _BODY.match(text, item.end() if item else place, end)
        if not (is_first or goes_on) or not body or not (item or _ASKS.search(body[0])):
            return
        if _ANSWERS.match(body[0]) and not is_first:
            return
        yield Span(body.start() + 2 * body[0].startswith("关于"), body.end())
        place, is_first = body.end() + 1, False
