"""Print 100 holdings to read: the best five hits for each of twenty issues.

python -m benchmarks.holdings CIVIL_LIBRARY CRIMINAL_LIBRARY
"""

import sys

from casekin import Library

# Model-written, and not used while the rules were written.
CIVIL = """借贷关系是否成立 是否属于合伙关系 是否具有股东资格 房屋买卖合同是否无效 是否属于保险事故
是否有权解除合同 是否存在胁迫 是否属于格式条款 是否构成侵权 是否属于赠与
是否应当赔偿精神损害抚慰金 是否具有诉讼主体资格 是否构成无因管理""".split()
CRIMINAL = """是否系主犯 是否属于犯罪集团 是否属于国家工作人员 是否存在索贿 是否构成重大立功
是否构成共同犯罪 是否属于情节严重""".split()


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
