"""Find the provisions that a text cites: 《中华人民共和国刑法》第二百六十四条、第六十七条第三款."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from casekin.core.messages import Language
from casekin.core.records import Article, Citation, Provision, Span
from casekin.law.china import acts, editions
from casekin.law.china.numerals import NUMBER, YEAR, read_number
from casekin.law.china.register import registered, respelt

_BRACKETED = rf"[（〈﹤]{NUMBER}[）〉﹥]"
_SUBDIVISION = (
    rf"(?:第?(?:{NUMBER}|{_BRACKETED})(?:[、，和及]?第?(?:{NUMBER}|{_BRACKETED})){{0,8}}?[款项])"
)
# A slip puts a 条 within a number: 第五百条零九条 for 509, 第六十条七条 for 67.
_STRAY = "(?:(?<=[百千])条(?=零|.十)|(?<=十)条(?=[一二三四五六七八九]条))"
_ARTICLES = re.compile(
    rf"""(?P<ordinal>第)?(?P<numbers>{NUMBER}(?:、第?{NUMBER}){{0,12}}(?:{_STRAY}{NUMBER})?)条
    (?:之(?P<insert>[一二三四五六七八九])(?![款项]))?
    (?P<parts>(?:[、，和及之的与]?{_SUBDIVISION}){{0,12}})""",
    re.VERBOSE,
)
_TITLE_ENDS, _DIGITS, _LONGEST_TYPED = "法典则例定释见要》）", "[0-9]{1,4}(?:-[0-9])?", 50
_TYPED_NUMBER = re.compile(
    rf"(?<=[{_TITLE_ENDS}]) ?(?:第?{NUMBER}条(?:之[一二三四五六七八九])?"
    rf"|[:：]?{_DIGITS}(?![0-9年月日天元万%个次]))"
)
_NUMERAL_RUN = "第零〇一二两三四五六七八九十百千0123456789、"

_TITLE = re.compile(r"《((?:[^《》。]|《[^《》。]{1,60}》){1,120})》")
_NAMES_A_LAW = re.compile(
    r"(?:法|法典|刑罚|条例|解释|规定|意见|通则|总则|规则|细则|决定|批复|答复|纪要|通知|修正案|标准)"
    r"[〉﹥＞>》]?(?:（[^（）]{1,14}）|[一二三四五六]){0,2}$"
)
_SHORT_NAME = re.compile(
    r"(?:（[^（）]{1,25}）)?（[^（）]{0,20}?(?:简称|下称)为?：?[《“]?([^《》“”（）]{1,30}(?:（.）)?)[》”]?）"
)
# What may stand between an act's name and its article: notes in brackets, 的, a chapter.
_NOTES = r"(?P<notes>(?:（[^（）]{1,40}(?:（.）[》”]?)?）){0,3})"
_LINK = rf"{_NOTES}(?:[的中之，、：\n]|分则|总则|第{NUMBER}[编章节]){{0,3}}$"
_AFTER_TITLE = re.compile(_LINK)
_FAMILIAR = "|".join(sorted(acts.FAMILIAR_NAMES, key=len, reverse=True))
_BARE_NAME = re.compile(
    rf"""(?:(?P<same>[该本同](?:法|条例|解释|规定|办法)|[上前]述(?:司法)?(?:法律|解释|规定)|该司法解释)
    | (?P<name>(?:中华人民共和国[一-鿿]{{1,18}}?法|{_FAMILIAR})
               (?:实施条例)?
      | 关于(?:适用|审理|办理|处理|执行|贯彻|民事|人民法院)[一-鿿、《》〈〉﹤﹥<>]{{2,56}}?
        (?:解释|规定|意见)(?:（.）|（试行）)?))[》〉”]?{_LINK}""",
    re.VERBOSE,
)
_TOLD_NAME = re.compile(".*(?:根据|依据|依照|按照|违反了?|参见|适用)(?P<name>.{3,30}(?:法|条例))")
_EDITION_BEFORE = re.compile(
    rf"""(?:(?P<year>{YEAR}|(?<![0-9])(?:79|9[0-9])(?=年))年?)
    (?:(?:.{{1,2}}月(?:.{{1,3}}日)?)?起?(?:修[正订改]|颁布|施行|通过|制定)(?P<earlier>以?前)?)?的?$""",
    re.VERBOSE,
)
_EDITION_NOTE = re.compile(
    "（((?:19|20)[0-9]{2})(?:年[0-9月日]{0,6})?(?:第.次)?(?:修[正订改]|版|）)"
)
_BRACKETS = str.maketrans("()", "（）")
_ASIDE = re.compile(r"“[^“”]*”|\"[^\"]*\"|（[^（）]*）|【[^【】]*】|［[^［］]*］|\[[^\[\]]*\]")
_ENDS_A_LIST = re.compile(
    r"[。《]|修正案|(?:合同|协议|章程|条款|约定|规程|意见|解释|纪要|法|条例)书?》?的?$"
)
_THIS_ACT = re.compile("本(?:法|条例|解释|规定|办法|[编章节])(?=第)")
# Sites take <民事诉讼法> in this title for an HTML tag. The judgment's kind tells which law.
_LOST_INNER_TITLE = re.compile("关于适用的解释$")
_KIND = re.compile("(民事|刑事|行政)(?:判决|裁定)书")
_HEADER = 200  # characters
# A suit that began under the lending rules of 2015 stays under them, and its court seldom says so.
# Their cap of 24% tells, unless the judgment also speaks of the rate that replaced it.
_LENDING = "关于审理民间借贷案件适用法律若干问题的规定"
_NEW_CAP = re.compile("报价利率|LPR")
_LONGEST_LIST_GAP = 30
_LONGEST_RANGE = 30


def find_citations(
    text: str, end: int, on: datetime.date | None, *, is_draft: bool = False
) -> list[Citation]:
    """The citations in `text[:end]`, in the numbering in force on the judgment's date.

    A draft may name any act without title marks, and a judgment only the familiar ones.
    """
    acts_named = _ActsNamed(text, on, is_draft)
    citations: list[Citation] = []
    previous: re.Match[str] | None = None
    act: tuple[str, str | None] | None = None
    own: list[Citation] = []  # those of `previous`: none, if its numeral is malformed
    for match in _article_matches(text, end):
        gap = text[previous.end() if previous else 0 : match.start()]
        if act and gap.count("“") > gap.count("”") and len(gap) < 600 and "《" not in gap:
            continue  # a cross-reference inside a quoted article
        named = acts_named.before(match.start())
        listed = act if previous and _continues_list(gap, bool(match["ordinal"])) else None
        act, previous = named or listed, match
        first = own[-1].provision.article if own and listed and gap in ("至", "到", "-") else None
        own = list(_read(match, *act, after=first)) if act else []
        citations += own
    return citations


def titles(text: str, on: datetime.date) -> Iterator[tuple[str, Span]]:
    """The acts that are named in title marks."""
    for title in _TITLE.finditer(text):
        if _NAMES_A_LAW.search(title[1]):
            yield _act_named(title[1], on), Span(*title.span())


def cross_references(article: Article) -> list[Provision]:
    """本法第二百三十四条 (article 234 of this act), and articles of acts that are named."""
    if "条" not in article.text:
        return []
    text = _THIS_ACT.sub(lambda _: f"《{article.act}》", article.text)
    return [citation.provision for citation in find_citations(text, len(text), article.in_force)]


def find_provision(name: str) -> Provision | None:
    """Read `刑法:133-1`, `民事诉讼法@2012:200` or `刑法第一百三十三条之一`."""
    name = re.sub(f"(?<=[{_TITLE_ENDS}]) ?(?={_DIGITS}$)", ":", name)
    if short := re.fullmatch(r"([^@:：]+)(?:@([^:：]+))?[:：]\s*([0-9]{1,4}(?:-[0-9])?)", name):
        act, version = _act_named(short[1]), short[2]
        if version and version != editions.UNKNOWN_VERSION:
            version = editions.version_adopted(act, version)
        return Provision(act, short[3], version)
    match = _ARTICLES.search(name)
    if match and match.start() and match.end() == len(name):
        title = name[: match.start()].rstrip("：")
        act, year = _act_named(title), _EDITION_NOTE.search(title.translate(_BRACKETS))
        version = editions.version_adopted(act, year[1]) if year else None
        cited = next(_read(match, act, version), None)
        return cited.provision if cited else None
    return None


def possible_provisions(text: str) -> Iterator[Iterator[Provision]]:
    """A question has no title marks to say where an act's name starts: 请问劳动合同法第38条."""
    for number in _TYPED_NUMBER.finditer(text):
        lead = re.split(
            "[，。；？！\n]", text[max(0, number.start() - _LONGEST_TYPED) : number.start()]
        )[-1]
        names = [lead[start:] + number[0] for start in range(len(lead) - 1)]
        yield filter(None, map(find_provision, names))


def _act_named(title: str, on: datetime.date | None = None) -> str:
    return respelt(acts.act_name(title), on)


def _article_matches(text: str, end: int) -> Iterator[re.Match[str]]:
    """Like `_ARTICLES.finditer`, and many times faster: it looks only where 条 (article) stands."""
    done = 0
    while (mark := text.find("条", done, end)) >= 0:
        before = text[max(done, mark - 80) : mark]
        numerals = len(before) - len(before.rstrip(_NUMERAL_RUN))
        match = _ARTICLES.search(text, mark - numerals, min(end, mark + 150)) if numerals else None
        if match and match.start() < mark:
            yield match
            done = match.end()
        else:
            done = mark + 1


def _continues_list(gap: str, has_ordinal: bool) -> bool:
    if not has_ordinal:  # 三条 alone is as likely three cartons of cigarettes
        return gap in ("、", "，", "和", "及", "至", "")
    plain = _ASIDE.sub("", gap)
    return len(plain) <= _LONGEST_LIST_GAP and not _ENDS_A_LIST.search(plain)


def _read(
    match: re.Match[str], act: str, version: str | None, after: str | None = None
) -> Iterator[Citation]:
    """The citations of one match. `after` is the article before it, where they form a range."""
    numerals = re.findall(NUMBER, match["numbers"].replace("条", ""))
    numbers = [n for n in map(read_number, numerals) if n]
    if not numbers:
        return
    if after and after.isdigit() and numbers[0] - int(after) <= _LONGEST_RANGE:
        numbers[:0] = range(int(after) + 1, numbers[0])
    span = Span(*match.span())
    for number in numbers[:-1]:
        yield Citation(Provision(act, str(number), version), span)
    insert = f"-{read_number(match['insert'])}" if match["insert"] else ""
    provision = Provision(act, f"{numbers[-1]}{insert}", version)
    yield Citation(provision, span, _parts(match["parts"], "款"), _parts(match["parts"], "项"))


def _parts(text: str, unit: str) -> tuple[int, ...]:
    """The numbers of the paragraphs (款) or items (项) in 第一、二款第（三）项."""
    numerals = re.findall(NUMBER, " ".join(re.findall(f"([^款项]*){unit}", text)))
    return tuple(dict.fromkeys(filter(None, map(read_number, numerals))))


@dataclass
class _ActsNamed:
    """Tells which act is named just before a position; positions are asked for in order."""

    text: str
    on: datetime.date | None
    is_draft: bool = False
    short_names: dict[str, str] = field(default_factory=dict)
    recent: list[str] = field(default_factory=list)
    versions: dict[str, str | None] = field(default_factory=dict)
    title: re.Match[str] | None = None
    read_to: int = 0

    def before(self, position: int) -> tuple[str, str | None] | None:
        self._read_titles(position)
        if self.title and (link := _AFTER_TITLE.match(self.text, self.title.end(), position)):
            act = self._act(self.title[1])
            return self._dated(act, self.title.start(), self.title[1] + link["notes"])
        lead = self.text[max(0, position - 70) : position]
        if short := max(filter(lead.endswith, self.short_names), key=len, default=None):
            return self._dated(self.short_names[short], position - len(short), "")
        if self.is_draft and (name := self._unmarked(lead)):
            self.recent.append(_act_named(name, self.on))
            return self._dated(self.recent[-1], position - len(name), "")
        bare = _BARE_NAME.search(lead) if re.search("[法典则例释定见]", lead[-20:]) else None
        if not bare:
            return None
        if bare["same"]:
            same = self._recent(bare["same"][-2:].lstrip("该本同"))
            if same and same in self.versions:
                return same, self.versions[same]
            return self._dated(same, position, "")
        self.recent.append(_act_named(bare["name"], self.on))
        return self._dated(self.recent[-1], position - len(lead) + bare.start(), bare["notes"])

    def _unmarked(self, lead: str) -> str | None:
        """The longest registered name at the end; or else one that a verb sets off."""
        run = re.split("[^一-鿿（）]", lead)[-1]
        if not _NAMES_A_LAW.search(run) and not re.search("解释.$", run):
            return None
        names = (run[start:] for start in range(len(run) - 1))
        known = next((name for name in names if registered(_act_named(name, self.on))), None)
        told = _TOLD_NAME.fullmatch(run)
        return known or (told["name"] if told and not _BARE_NAME.search(lead) else None)

    def _read_titles(self, position: int) -> None:
        for title in _TITLE.finditer(self.text, self.read_to, position):
            if self.title and title.start() < self.read_to:
                continue
            self.title, self.read_to = title, title.end()
            if act := self._act(title[1]):
                self.recent.append(act)
                if short := _SHORT_NAME.match(self.text, title.end(), position):
                    self.short_names[short[1]] = act
                    self.read_to = short.end()
        self.read_to = max(self.read_to, position - 200)

    def _act(self, title: str) -> str | None:
        """None for a title that is no law, such as a contract's."""
        if title in self.short_names:
            return self.short_names[title]
        if title in ("解释", "规定", "意见", "条例", "办法", "纪要", "司法解释"):
            return self._recent(title[-2:]) or title
        if _LOST_INNER_TITLE.search(title) and (kind := _KIND.search(self.text, 0, _HEADER)):
            return _act_named(f"关于适用{kind[1]}诉讼法的解释", self.on)
        return _act_named(title, self.on) if _NAMES_A_LAW.search(title.replace("\n", "")) else None

    def _recent(self, ending: str) -> str | None:
        ending = "法" if ending == "法律" else ending
        named = (
            act for act in reversed(self.recent[-50:]) if re.search(f"{ending}典?(?:（.）)?$", act)
        )
        return next(named, None)

    @cached_property
    def _has_old_cap(self) -> bool:
        return "24%" in self.text and not _NEW_CAP.search(self.text)

    def _dated(self, act: str | None, start: int, notes: str) -> tuple[str, str | None] | None:
        """An older edition is named as such: 1979年《刑法》, 《公司法》（2005年修订）."""
        if not act:
            return None
        lead = self.text[max(0, start - 24) : start]
        version = editions.version_in_force(act, self.on)
        if before := _EDITION_BEFORE.search(lead):
            year = read_number(before["year"]) or 0
            year += 1900 if year < 100 else 0
            version = editions.version_adopted(act, str(year - bool(before["earlier"])))
        elif note := _EDITION_NOTE.search(notes):
            version = editions.version_adopted(act, note[1])
        elif version and re.search("(?:修[正订改]前的?|原|旧)$", lead):
            version = editions.UNKNOWN_VERSION
        elif act == _LENDING and version != editions.UNKNOWN_VERSION and self._has_old_cap:
            version = editions.version_adopted(act, "2015")
        self.versions[act] = version
        return act, version


def write_provision(provision: Provision, language: Language) -> str:
    """133-1 is 第133条之一, an article that was inserted after 133."""
    number = re.fullmatch("([0-9]+)(?:-([1-9]))?", provision.article)
    if language != "zh" or not number:
        return str(provision)
    year, _, month = (provision.version or "").partition("-")
    version = f"（{year}年{int(month)}月）" if month else f"（{year}年）" if year else ""
    if year == editions.UNKNOWN_VERSION:
        version = "（版本不详）"
    inserted = f"之{'一二三四五六七八九'[int(number[2]) - 1]}" if number[2] else ""
    return f"《{provision.act}》{version}第{number[1]}条{inserted}"
