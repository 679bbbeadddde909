import pytest

from casekin import InputError
from casekin.training.examples import read_pairs, read_triplets


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '1\t借款"到期\t没有还钱\t1\r\n2\t酒后驾车\t2020\t0\r\n',  # ATEC: a quotation mark is text
        '5\t借款"到期\t没有还钱\n\t未打分\t的一行\n0\t酒后驾车\t2020\n',  # STS
        '"借款""到期"\t"没有还钱"\t"1"\n"酒后驾车"\t"2020"\t"0"',
        '借款"到期; 没有还钱; 1;\n酒后驾车; 2020; 0;',
        '句一,句二,标签\n"借款""到期",没有还钱,1\n\n酒后驾车,2020,0',
        '{"id": "a", "s1": "借款\\"到期", "s2": "没有还钱", "label": true}\n{"s1": "酒后驾车", "s2": "2020", "label": "0"}',
    ],
)
def test_pairs_as_they_are_saved(tmp_path, text, encoding):
    (tmp_path / "pairs").write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / "pairs") == [('借款"到期', "没有还钱", 1), ("酒后驾车", "2020", 0)]


def test_a_triplet_puts_the_closer_first(tmp_path):
    lines = '{"A": "a", "B": "b", "C": "c"}\n{"A": "a", "B": "b", "C": "c", "label": "C"}'
    (tmp_path / "t").write_text(lines)
    assert read_triplets(tmp_path / "t") == [("a", "b", "c"), ("a", "c", "b")]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_pairs, "a\tb\t1\na\tb", "line 2: a pair is"),
        (read_pairs, "a\tb\t1\na\tb\tyes", "line 2: its label is 'yes'"),
        (read_pairs, "one,two,label\na,b,n/a\na,b,1", "line 2: a pair is"),
        (read_pairs, "a\tb\t-1", "line 1: its label is -1"),
        (read_pairs, "a\tb\tnan", "line 1: its label is nan"),
        (read_pairs, "a\t \t1", "line 1: one of its texts is empty"),
        (read_pairs, "a\tb\tc", "no labelled pairs"),
        (read_triplets, '{"A": "a", "B": "b"}', "line 1: a triplet looks like"),
        (read_triplets, '{"A": "a", "B": "b", "C": "c", "label": 1}', "must be B or C"),
        (read_triplets, '{"A": ', "line 1: it is not valid JSON"),
    ],
)
def test_bad_examples_name_their_line(tmp_path, reader, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(InputError, match=message):
        reader(tmp_path / "bad")
