"""The texts here are model-written, and the shipped weights have not learnt from them."""

import pytest

from casekin.core.records import Analysed
from casekin.graph.joining import infer_law
from casekin.law import china, india

CHINESE_SMALL_TALK = """
今晚吃饺子还是面条 怎么把米饭蒸得更香 螃蟹和柿子能一起吃吗 奶酪是怎么做出来的 哪家的烤鸭最正宗
国庆去哪儿人少 桂林几月份去合适 行李箱选多大的 爬泰山要多久 高铁上有插座吗 推荐一部悬疑剧
这首钢琴曲叫什么 红楼梦里谁最聪明 话剧和歌剧有什么不同 最近有什么好看的动画片 耳机连不上蓝牙
内存不够用了 怎么截长图 键盘进水了 写个爬楼梯的递归函数 嗓子疼喝什么 跑完步腿酸 黑眼圈怎么消
午睡多久比较好 孕妇能吃西瓜吗 中国队进球了 滑雪难学吗 网球一局几分 这盘棋我赢定了 新出的手游好玩吗
圆周率是多少 地震是怎么产生的 宋朝的都城在哪里 英语四级怎么过 二次函数的顶点公式 周报写不出来
领导夸我了 午休时间太短了 远程办公用什么椅子 演讲时怎么不忘词 闺蜜要来我家玩 给外婆打个电话
儿子喜欢恐龙玩具 第一次约会聊什么 我爸做的鱼最好吃 窗帘选什么颜色 绿萝叶子发黄 扫地机器人值得买吗
仓鼠吃什么 被子多久晒一次 油车和电车哪个好 停车总是停不正 学理财看什么书 这件外套多少钱
白鞋怎么刷干净 你吃饭了吗 今天好冷 我先去洗澡了 真是太有意思了 能再说一遍吗 天上的云像棉花糖
小区门口新开了水果店 我们班来了个新同学 公司发了中秋月饼 刚看完一场脱口秀 蜜蜂怎么酿蜜
村口的老槐树开花了 火车站人好多 想给房间换盏灯 周末打算在家睡一天
""".split()
ENGLISH_SMALL_TALK = """
how to store coriander; what can I make with leftover rice; is ghee fattening; which island is good
for diving; how cold does Ladakh get; things to do in Pune; who composed this tune; a thriller for
the weekend; how to learn tabla; my printer is jammed; how to split a string; which tablet is light;
I keep sneezing; how to build stamina; is it fine to nap after meals; who is the captain of the side;
how long is a kabaddi match; my serve keeps going out; why do leaves change colour; when did the
Cholas rule; what is a prime number; how to focus while studying; the new intern is cheerful; how to
run a short meeting; my nephew lost a tooth; flowers for an anniversary; my in-laws make great tea;
where to hang a mirror; how often to water a cactus; do fish sleep; which helmet is comfortable; how
do mutual funds work; how to iron a kurta; good afternoon; the wind is strong; you made my day; I
did not catch that; look at that rainbow; they opened a library in our lane; the canteen has new
chairs; how do spiders spin webs; the metro was empty; I might go cycling; who built the pyramids;
how wide is the Amazon; I cannot find my socks; the soup needs salt; how to make a kite; spell
necessary; my uncle keeps pigeons; what is the boiling point of milk; my friend moved to Canada;
are tomatoes a fruit; how many hours should a teenager sleep; we watched the fireworks; is there
life on Mars; I baked my first loaf; what rhymes with orange; show me some yoga poses; nice shoes
""".split(";")
CHINESE_MATTERS = """
中介收了钱没给我找到房子 辞职后公司扣着我的证书 老公瞒着我借了三十万 被电动车撞了对方跑了
弟弟霸占了父母的房子 网店卖家收钱不发货 楼下饭店油烟熏得没法住 试用期不给工资
朋友用我的名义贷款不还 离婚时房子写的是公婆的名字 物业把我家水停了 捡了手机不还会被抓吗
交了首付开发商跑了 工地上摔伤老板不管 有人冒充我发消息借钱 保险到期前出的事不给赔 租客把房子弄坏了
拔牙把好牙拔了 洗车店把我的车漆刮花了 公司把我调到外地不去就算旷工
""".split()
ENGLISH_MATTERS = """
my landlord locked me out; the company has not paid my provident fund; my sister is being harassed
for dowry; he forged my father's signature on the deed; a bus knocked down my uncle; police took my
son without a warrant; how do I divorce my husband; the builder refuses to refund my money; my purse
was stolen on the train; my brothers deny me a share in the property
""".split(";")


def inferred(texts, law):
    texts = map(law.normalise, texts)
    return [infer_law(Analysed(t, law.count_words(t)), 5, None, law, None) for t in texts]


@pytest.mark.parametrize(
    ("texts", "law", "most"), [(CHINESE_SMALL_TALK, china, 0.03), (ENGLISH_SMALL_TALK, india, 0.05)]
)
def test_small_talk_seldom_gets_any_law(texts, law, most):
    best = [max(one.chances.values(), default=0) for one in inferred(texts, law)]
    wrong = [text for text, chance in zip(texts, best, strict=True) if chance >= 0.1]
    assert len(wrong) < most * len(texts), wrong


@pytest.mark.parametrize(
    ("texts", "law", "most"), [(CHINESE_MATTERS, china, 0.1), (ENGLISH_MATTERS, india, 0.2)]
)
def test_a_complaint_in_everyday_words_is_a_legal_matter(texts, law, most):
    own = zip(texts, inferred(texts, law), strict=True)
    missed = [text for text, one in own if one.no_matter > 0.5]
    assert len(missed) <= most * len(texts), missed
