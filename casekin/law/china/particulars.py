"""What tells two cases under one law apart, beyond the elements that the graph holds.

Most of it concerns private loans (民间借贷), the commonest suit. The patterns are model-written.
"""

import re

from casekin.core.records import Span
from casekin.law.china.elements import is_denied
from casekin.law.china.figures import bands

_FIRM = r"[^，。；\n]{0,30}?(?:公司|厂|合作社|银行|商行|委员会|中心)[，。（\n]"
_PARTY = r"(?:^|[。\n])"
_PATTERNS = {
    # Who lent, and to whom.
    "单位为原告": rf"{_PARTY}原告：?{_FIRM}",
    "单位为被告": rf"{_PARTY}被告：?{_FIRM}",
    "多名被告": r"[二两三四各]被告(?!人)",
    "夫妻债务": r"夫妻(?:关系|共同)|婚姻关系存续",
    # What for.
    "用于经营": r"经营|生意|周转|工程|进货|投资",
    "用于生活": r"生活[所需急困]|家庭[生开急]|[购买建]房|[购买]车|看病|治病|装修",
    # On what security.
    "有保证人": r"[担保]证?人|连带(?:责任)?[保担]|[担保][保证]责任|提供担保",
    "有抵押": r"抵押|质押",
    # On what interest.
    "约定利息": r"约定[^，。；]{0,8}(?:利息|利率|[月年]息)",
    "未约定利息": r"(?:未|没有)[^，。；]{0,4}约定[^，。；]{0,10}利[息率]|无息|不计[利算]?息",
    "按银行利率": r"银行[^，。；]{0,12}利率",
    "四倍利率": r"[四4]倍",
    "违约金": r"违约金",
    "约定期限": r"借款期[限间]|借期|约定[^，。；]{0,20}(?:归还|偿还|还清)",
    "未约定期限": r"(?:未|没有)[^，。；]{0,4}约定[^，。；]{0,8}(?:期限|时间|日期)",
    # How it was paid out, and paid back.
    "现金交付": r"现金",
    "转账交付": r"转[账帐]|汇款|[转汇]入|银行[^，。；]{0,4}(?:流水|明细)",
    "网络支付": r"支付宝|微信[转支红]",
    "多笔借款": r"(?:多次|陆续|先后|分别|再次|又|[二两三四五几]次)[^，。；]{0,8}借|[二两三四]笔",
    "部分还款": r"(?:已|仅|只|陆续)[^，。；]{0,6}(?:[偿归返]还|还款)|尚欠|余款|剩余|下欠|余下",
    "已付利息": r"(?:已|仅|只|[支给]付了)[^，。；]{0,20}利息|利息[^，。；]{0,4}[付结][至清到]",
    # How it is proved.
    "有借条": r"借条|借据",
    "有欠条": r"欠条|欠据",
    "有收据": r"收条|收据",
    "有借款合同": r"借[款贷](?:担保)?(?:合同|协议)",
    "有还款承诺": r"还款(?:计划|承诺|协议|保证)|承诺书",
    # How it was fought.
    "被告缺席": r"未[到出]庭|未作?答辩|缺席",
}
_PARTICULARS = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}

_PURPOSES = ("用于经营", "用于生活")  # of a loan; other suits have their words too
_LOAN = re.compile("借[款贷条据给了钱]|贷款|出借")

_GROUNDS = re.compile(r"事实[和与及]理由|诉称|指控")
_FINDINGS = re.compile(
    r"(?:审理|本院|庭审)(?:后)?(?:查明|认定)|[认确][定认][^，。]{0,6}(?:如下|以下|下列)|事实[^，。]{0,4}如下"
)


def particulars(text: str) -> list[str]:
    is_loan = bool(_LOAN.search(text))
    stated = (
        name
        for name, pattern in _PARTICULARS.items()
        if (is_loan or name not in _PURPOSES)
        and any(not is_denied(text, Span(*found.span())) for found in pattern.finditer(text))
    )
    return [*stated, *bands(text)]


def parts(text: str) -> tuple[int, int]:
    findings = _FINDINGS.search(text)
    grounds = _GROUNDS.search(text, 0, findings.start() if findings else len(text))
    second = grounds.start() if grounds else 0
    return second, findings.start() if findings else second
