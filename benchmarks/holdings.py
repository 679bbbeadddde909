"""Print 100 holdings to read: the best five hits for each of twenty issues.

python -m benchmarks.holdings CIVIL_LIBRARY CRIMINAL_LIBRARY
"""

import sys

from casekin import Library

# Model-written, and not used while the rules were written.
CIVIL = """保证期间是否已经届满 股东是否应对公司债务承担连带责任 是否构成重大误解 是否构成不当得利
双方是否存在劳动关系 解除劳动合同是否违法 是否构成善意取得 免责条款是否有效 是否享有优先受偿权
是否构成根本违约 抵押权是否设立 是否构成人格混同 是否属于不可抗力 能否排除强制执行""".split()
CRIMINAL = "是否属于入户盗窃 是否构成犯罪未遂 是否属于防卫过当 是否构成交通肇事后逃逸 是否属于单位犯罪 被害人是否有过错".split()


def main(civil: str, criminal: str) -> None:
    answered = total = 0
    for folder, issues in ((civil, CIVIL), (criminal, CRIMINAL)):
        with Library.open(folder) as library:
            for issue in issues:
                print(f"\n{issue}")
                for hit in library.search(issue=issue, k=5).hits:
                    stance, sentences = hit.holding
                    answered, total = answered + (stance != "unclear"), total + 1
                    print(total, stance, " ‖ ".join(span.of(hit.case.text) for span in sentences))
    print(f"\nanswered {answered} of {total}")


if __name__ == "__main__":
    main(*sys.argv[1:])
