"""Take a point of law apart, and find where a clause affirms or denies it.

A point is a proposition, asked or stated. 违约金是否过高 (is the penalty too high) has the subject
违约金 and the predicate 过高.
"""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, Self

ASKS = re.compile("是否|能否|可否|应否|有无|是不是|能不能|算不算|要不要")

# Words that any point may have between its subject and what is said of it.
_LINKS = re.compile(
    "^(?:应当|应该|需要|必须|能够|可以|已经|依法|仍然|构成|属于|存在|具有|具备|认定为?|视为|得到|获得|予以|法院|因此"
    "|[应可需能已仍属是系为算予的，]|有(?![效权误])|享有)+(?=..)"
)
_TO_WHOM = re.compile(
    "^(?:[向对就为在因与由]|基于)[^，]{1,30}?(?=承担|支付|赔偿|返还|主张|行使|退还|履行|进行|享有|给付|偿还|而)而?"
)
_ANOTHER_POINT = re.compile(
    "，|以及|及(?=[应如其承违利责])|并(?=[应承支赔])|或(?=...)|如何|的?问题$|处理$|的(?:行为|情形|情节)$"
)
_ANYONE = re.compile(
    "[原被]告人?|被?上诉人|被?申请人|第三人|[甲乙丙]|[一-鿿]{2}公司|本案|涉案|案涉|讼争|诉争|行为|请问|问题"
)
# With these, the subject is a claim or a decision, and the court's ruling on it is the answer.
_OF_A_RULING = re.compile("支持|正确|适当|恰当|妥当|准许|采纳|有?(?:事实|和|与|及|法律)*依据")
_A_PLEA = re.compile("(?:的?(?:诉讼)?(?:请求|主张|理由|抗辩|意见))$")
_SAME = {
    "过高": "过分高于|(?:予以|应予?|依法|酌情|进行)调[整低减]|调整为|[调酌]减",
    "超过诉讼时效": "[已未]过诉讼时效|超[出过]了?[^，]{0,8}时效|时效(?:期间)?[^，]{0,3}届满",
    "优先受偿权": "优先受偿",
    "债务加入": "债的加入",
    "十倍赔偿": "(?:十|10)倍",
    "三倍赔偿": "[三3]倍",
    "有效": "具有法律效力",
}
_OPPOSITES = {
    "有效": "无效",
    "无效": "有效",
    "合法": "违法",
    "违法": "合法",
    "有权": "无权",
    "无权": "有权",
    "既遂": "未遂",
    "未遂": "既遂",
}
_NEGATION = re.compile(
    "(?<!不得)不(?![当动良仅但论管同特正安知]|得不|合[格理]|符合食品)|未(?![遂成来经])|[无没](?![论效偿证限期权])|并非|非(?=属)|难也|而非|难以|缺乏|否认"
)
_LEAST_SHARE = 0.65  # of a predicate's pairs of characters


class Use(NamedTuple):
    start: int
    end: int
    is_affirmed: bool


class Point(NamedTuple):
    subject: set[str]  # as pairs of characters
    predicate: str
    is_negative: bool  # as in 不构成自首
    is_of_a_ruling: bool

    @classmethod
    def of(cls, words: str, parties: Collection[str]) -> Self:
        for name in sorted(parties, key=len, reverse=True):
            words = words.replace(name, "甲")
        words = re.sub("[^一-鿿，]|吗$", "", words.strip("？?。"))
        subject, *rest = ASKS.split(words, maxsplit=1)
        if not rest and (link := re.search("不?(?:构成|属于|应当?|系|具有|存在)(?=..)", words)):
            subject, rest = words[: link.start()], [words[link.start() :]]
        predicate = (
            rest[0] if rest and len(rest[0]) > 1 else words if len(words) <= 6 else words[-2:]
        )
        is_negative = predicate.startswith("不") and len(predicate) > 3
        predicate = _core(predicate[is_negative:])
        is_plea = predicate == "成立" and bool(_A_PLEA.search(subject))
        if is_of_a_ruling := is_plea or bool(_OF_A_RULING.fullmatch(predicate)):
            claim = re.split("要求|主张|请求(?=..)|关于|裁定|判决|认定", _A_PLEA.sub("", subject))[
                -1
            ]
            subject, predicate = "", _core(claim)
        return cls(pairs(_ANYONE.sub("，", subject)), predicate, is_negative, is_of_a_ruling)

    def in_clause(self, clause: str) -> Use | None:
        """Where it speaks of the predicate, and whether it affirms it."""
        wordings = [(self.predicate, True)]
        wordings += [
            (self.predicate.replace(a, b), False)
            for a, b in _OPPOSITES.items()
            if a in self.predicate
        ]
        words, is_same = max(wordings, key=lambda own: share(pairs(own[0]), clause))
        wanted, place = pairs(words), clause.rfind(words)
        end = place + len(words)
        if place < 0 and wanted and share(wanted, clause) >= _LEAST_SHARE:
            places = [clause.rfind(pair) for pair in wanted if pair in clause]
            end = max(places) + 2
            place = min(own for own in places if own >= end - 2 * len(words))
            is_together = share(wanted, clause[place:end]) >= _LEAST_SHARE
            place = place if is_together and words[-2:] in clause[place:] else -1
        if place < 0 and (other := re.search(_SAME.get(self.predicate, "(?!)"), clause)):
            place, end, is_same = other.start() + other[0].startswith("未"), len(clause), True
        if place < 0 or not words:
            return None
        is_prefixed = bool(re.search("(?<![并而])非$", clause[:place]))  # 非国家工作人员
        denials = [*_NEGATION.finditer(clause)]
        is_denied = (sum(found.start() < place for found in denials) + is_prefixed) % 2 == 1
        return Use(place, end, is_denied != is_same)


def _core(predicate: str) -> str:
    """Without whom it concerns, and without a second point."""
    first = _ANOTHER_POINT.split(_LINKS.sub("", predicate))[0]
    first = re.sub(
        "^(?:主张|要求|请求|行使|进行|支付|承担(?!连带))(?=....)", "", _TO_WHOM.sub("", first)
    )
    return max(_ANYONE.sub("，", first).split("，")[::-1], key=len).removeprefix("的") or first


def pairs(text: str) -> set[str]:
    return {a + b for a, b in pairwise(text) if "，" not in (a, b)}


def share(wanted: set[str], text: str) -> float:
    return sum(pair in text for pair in wanted) / len(wanted) if wanted else 1.0
