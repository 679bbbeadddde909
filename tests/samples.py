"""Fictional judgments and laws, and a way to run the command."""

import json
import os
import subprocess
import sys

from casekin.core.records import Extraction
from casekin.graph.knowledge import knowledge_graph
from casekin.law import china, rules

FACTS = "2021年3月2日夜，被告人王某翻墙进入青禾仓库，撬开铁柜窃得铜线三捆，价值4200元。"
GROUNDS = "依照《中华人民共和国刑法》第二百六十四条、第六十七条第三款之规定"
DRUNK_DRIVING = "被告人酒后驾车追尾前车，血液酒精含量180mg/100ml，事后赔偿并取得谅解"


def judgment(
    number=1,
    facts=FACTS,
    grounds=GROUNDS,
    verdict="被告人王某犯盗窃罪，判处有期徒刑八个月。",
    date="二〇二一年六月十八日",
    court="示例省青禾市东岭区人民法院",
):
    return "\n".join(
        [
            court,
            "刑事判决书",
            f"（2021）示0102刑初{number}号",
            "公诉机关青禾市东岭区人民检察院。",
            "被告人王某，男，1990年1月5日出生。2015年因犯诈骗罪被判处拘役三个月。",
            "本院公开开庭审理了本案，现已审理终结。",
            f"经审理查明：{facts}",
            "上述事实，有被害单位报案材料、监控录像等证据证实。",
            f"本院认为，被告人的行为应予惩处。{grounds}，判决如下：",
            verdict,
            "审判员李某",
            date,
            "书记员赵某",
        ]
    )


def parse(text, **stated):
    return china.parse_judgment("x", china.normalise(text), stated)


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


CRIMINAL_LAW = """# 中华人民共和国刑法

1997年3月14日 修订

## 第二编 分则

### 第二章 危害公共安全罪

第一百一十四条 （示例条文）放火焚烧房屋山林的，处刑。

第一百三十三条 （示例条文）违章驾驶致人死亡的，处刑。

第一百三十三条之一 （示例条文）醉酒驾驶机动车的，处拘役。

（示例条文）另有他罪的，从重。

### 第五章 侵犯财产罪

第二百六十四条 （示例条文）盗窃财物的，处刑。
"""

CIVIL_PROCEDURE_2023 = """# 中华人民共和国民事诉讼法

1991年4月9日 通过

2023年9月1日 修正

第一百七十七条 （示例条文）二〇二三年编号下的条文。
"""

DIGEST = """2024-06-1-055-009
吴某危险驾驶案
——隔夜醉驾的认定
关键词 刑事 危险驾驶罪 隔夜醉驾
基本案情
2023年5月1日晚，被告人吴某饮酒后回家休息，次日清晨驾驶轿车上班途中被查获，血液酒精含量为155毫克/100毫升，其对事实供认不讳。
示例省云汀县人民法院于2023年7月3日作出（2023）示0221刑初77号刑事判决：被告人吴某犯危险驾驶罪，判处拘役一个月。
裁判理由
隔夜驾驶不影响《中华人民共和国刑法》第一百三十三条之一的适用，其行为不构成交通肇事罪。
裁判要旨
行为人应当预见体内酒精尚未代谢的，可以认定具有故意。
关联索引
《中华人民共和国刑法》第133条之一
一审：示例省云汀县人民法院（2023）示0221刑初77号刑事判决（2023年7月3日）
二审：示例省青禾市中级人民法院（2023）示01刑终52号刑事裁定（2023年9月8日）
"""


class Statutes:
    """The made-up criminal law, with nothing learnt."""

    def articles(self, act):
        return [a for a in china.parse_statute(CRIMINAL_LAW, "x") if a.act == act]

    def extraction(self, provision):
        return Extraction()


def extracted(case):
    return case, rules.extract(case.text, china.key_passages(case), china)


def knowledge_of(cases, **how):
    return knowledge_graph(map(extracted, cases), Statutes(), {}, china, **how)


def casekin(*arguments, stdin=b"", cwd=None, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "CASEKIN_LIBRARY"}
    return subprocess.run(
        [sys.executable, "-m", "casekin", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env=inherited | {"PYTHONIOENCODING": "utf-8"} | environment,
    )


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def civil(
    number=None,
    facts="被告向原告借款五万元。",
    *,
    reasoning="合法的债权应受保护。",
    law="《中华人民共和国民事诉讼法》第六十四条",
    verdict="被告于十日内向原告支付五万元。",
    appeal_of=None,
    form="判决",
):
    number = number or ("（2020）示01民终9号" if appeal_of else "（2020）示0102民初7号")
    court = "示例省青禾市中级人民法院" if appeal_of else "示例省青禾市东岭区人民法院"
    history = f"被告不服东岭区人民法院{appeal_of}民事判决，向本院提起上诉。" if appeal_of else ""
    return f"""{court}
民事{form}书
{number}
原告：赵某甲，男，住示例省青禾市。
被告：钱某乙，女，住示例省青禾市。
原告赵某甲与被告钱某乙买卖合同纠纷一案，{history}本案现已审理终结。
原告诉称：被告分文未还。
被告辩称：已经还清。
经审理查明：{facts}
本院认为，{reasoning}
依照{law}之规定，{form}如下：
{verdict}
审判员孙某
二〇二〇年{"十" if appeal_of else "六"}月十八日
书记员李某
"""
