"""One form for each character: composed, of ordinary width, and simplified."""

import html
import re
import unicodedata
from functools import cache

from opencc import OpenCC

from casekin.law.unicode import unicode_form

_ENTITY = re.compile(r"&(?:amp;)*(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
# Full-width letters and digits, and the radicals that PDFs put in the place of characters.
# NFKC on the whole text would turn Chinese punctuation into ASCII as well.
_COMPATIBLE = re.compile("[０-９Ａ-Ｚａ-ｚ％．／－＋＊\u2f00-\u2fd5]+")
# OpenCC folds these, and simplified text has them too, mostly in names.
_IN_BOTH_SCRIPTS = "乾吒夥徵拚捱摺於榘薹袷醣麴昇陞甦脩釐迺祇蒐瞭藉頔査"


def plain_characters(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(re.sub("(?:amp;)+(?=.)", "", entity[0])), text)
    text = unicode_form("NFC", _INVISIBLE.sub("", text))
    text = _COMPATIBLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return simplified(text) if _is_traditional(text) else text


def simplified(text: str) -> str:
    return str(_converter().convert(text))


def _is_traditional(text: str) -> bool:
    """A simplified text keeps the odd traditional character, as of a name or a trade mark."""
    traditional = len(_only_traditional().findall(text))
    # Big5, the traditional script's encoding, lacks the simplified characters.
    return traditional > 0 and 2 * traditional > text.encode("big5", "replace").count(b"?")


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s", include_tofu_risk_dictionaries=False)  # no characters that fonts lack


@cache
def _only_traditional() -> re.Pattern[str]:
    characters = [*map(chr, range(ord("一"), ord("鿿") + 1))]
    pairs = zip(characters, simplified(" ".join(characters)).split(), strict=True)
    changed = (old for old, new in pairs if old != new and old not in _IN_BOTH_SCRIPTS)
    return re.compile(f"[{''.join(changed)}]")
