"""Print 100 holdings to read: the best five hits for each of twenty issues.

python -m benchmarks.holdings CIVIL_LIBRARY CRIMINAL_LIBRARY
"""

import sys

from casekin import Library

# Model-written, and not used while the rules were written.
CIVIL = """是否构成无权处分 是否显失公平 是否属于职务行为 是否存在恶意串通 是否构成违约
是否应承担保证责任 是否属于夫妻共同财产 是否构成抽逃出资 股东会决议是否有效 是否构成重复起诉
是否属于商业秘密 保险人是否尽到明确说明义务 是否构成债务加入""".split()
CRIMINAL = """是否构成犯罪中止 是否属于累犯 是否属于入户抢劫 是否构成坦白 是否存在犯意引诱
是否属于恶势力 是否可以适用缓刑""".split()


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
