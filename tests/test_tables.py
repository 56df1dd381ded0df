"""Tables and records: what a program wrote is read back exactly, or refused by name."""

import csv
import io
import json
import random

import pytest

from gramga import Examples, GramgaError, read_examples

PIECES = [*'ab1 ,;|\t"\n#', "\r\n", '""', "text", "sample", "label", "no", "valid", "-"]
SPELLINGS = [("0", "1"), ("no", "yes"), ("FALSE", "TRUE"), ("-", "+"), ("fail", "pass"), ("invalid", "valid")]


def rows_of(examples):
    return [(examples.text(k), bool(examples.labels[k])) for k in range(len(examples))]


def random_rows(rng, pieces):
    return [("".join(rng.choices(pieces, k=rng.randrange(4))), rng.random() < 0.5) for _ in range(rng.randrange(2, 9))]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_the_csv_module_writes(write, header, delimiter, quoting):
    rng, refused = random.Random(1), 0
    for _ in range(300):
        rows, spelling, order = random_rows(rng, PIECES), rng.choice(SPELLINGS), rng.choice([1, -1])
        if order == -1 and quoting == csv.QUOTE_MINIMAL:  # spaces at the end of a line do not count
            rows = [(text.rstrip(" \t"), label) for text, label in rows]
        table = [("text", "label")] * header + [(text, spelling[label]) for text, label in rows]
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(row[::order] for row in table)
        path = write("x.csv", file.getvalue())
        try:
            assert rows_of(read_examples(path, symbols="characters")) == rows, file.getvalue()
        except GramgaError as error:
            assert str(error).startswith(f"{path}, line ")
            refused += 1
    assert refused <= (3 if header else 20)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_one_column_as_the_csv_module_writes_it(write, quoting):
    rng = random.Random(4)
    for _ in range(300):
        pieces = [piece for piece in PIECES if piece != "label"]  # text;label would be a header under a title
        texts = [text if quoting == csv.QUOTE_ALL else text.rstrip(" \t") for text, _ in random_rows(rng, pieces)]
        file = io.StringIO()
        csv.writer(file, quoting=quoting).writerows([text] for text in ["text", *texts])
        assert read_examples(write("x.csv", file.getvalue()), symbols="characters") == Examples(texts), file.getvalue()


@pytest.mark.parametrize("suffix", [".txt", ".tsv"])
def test_any_word_may_be_an_example_in_a_table_with_no_header(write, suffix):
    rng, refused = random.Random(2), 0
    words = ["hello", "world", "foo", "sample", "text", "label", "input", "count", "class", 'a"b', '"text"']
    for _ in range(300):
        spelling = rng.choice(SPELLINGS)
        rows = [(rng.choice(words), rng.random() < 0.5) for _ in range(rng.randrange(3, 9))]
        path = write(f"x{suffix}", "".join(f"{text}\t{spelling[label]}\n" for text, label in rows))
        try:
            assert rows_of(read_examples(path)) == rows, path.read_text()
        except GramgaError:
            refused += 1
    assert refused < 30  # a first row such as text,valid may be a header


def test_what_the_json_module_writes(write):
    rng = random.Random(3)
    for _ in range(200):
        rows, key = random_rows(rng, [*PIECES, "\u2028", "\x85"]), rng.choice(["label", "ok", "labels", "Is Valid"])
        kind = rng.choice([int, bool, float])
        lines = [json.dumps({"id": 7, "text": text, key: kind(label)}, ensure_ascii=False) for text, label in rows]
        assert rows_of(read_examples(write("x", "\n".join(lines)), symbols="characters")) == rows


@pytest.mark.parametrize(
    ("name", "content", "members", "others"),
    [
        ("x.csv", "hello,yes\nworld,yes\nsample,no\nfoo,yes\n", ["hello", "world", "foo"], ["sample"]),
        ("x", "text\tFALSE\nlabel\tTRUE\n", ["label"], ["text"]),
        ("x.csv", "text,status\na,pass\nb,fail\n", ["a"], ["b"]),
        ("x", "text,status\na,pass\nb,fail\n", ["a"], ["b"]),
        ("x.csv", "text,y\na,1\nb,0\n", ["a"], ["b"]),
        ("x.csv", "No,text,ok\n1,a,1\n2,b,0\n", ["a"], ["b"]),
        ("x.csv", ",text,source\n0,a,web\n1,b,web\n", ["a", "b"], []),
        ("x.csv", "Sample\ntext,label\na,1\nb,0\n", ["a"], ["b"]),
        ("x.csv", '"text"\n"a"\n"b"\n', ["a", "b"], []),
        ("x.csv", "text,label\nthe dog ,1\ndog the,0\n", [("the", "dog")], [("dog", "the")]),
        ("x.csv", "# a note\ntext\na\n", ["a"], []),
        ("x.csv", 'text,label\n" a ",1\n"b"" \n"" \nc",0\n', [" a "], ['b" \n" \nc']),
        ("x.csv", 'label,text\n1,"a " \n0,b \n', ["a "], ["b"]),
        ("x.csv", 'label, text\n1, a\n0, "b,c"\n', ["a"], ["b,c"]),
        ("x.csv", 'text\na\n""\n\n" "\n', ["a", "", " "], []),
        ("x.csv", '"text","label"\n"",""\n"","1"\n', [""], []),
        ("x.txt", 'text\tlabel\r\n"a,b"\t1\r\nc\t0\r\n', ["a,b"], ["c"]),
        ("x.txt", 'text\tlabel\r\n"a\nb"\t1\r\nc\t0\r\n', ["a\nb"], ["c"]),
        ("x.tsv", 'text\tlabel\n"a"\t1\n"text"\t1\nc\t0\n', ['"a"', '"text"'], ["c"]),
        ("x.tsv", 'text\tlabel\n"a,b"\t1\nc,d\t0\n', ['"a,b"'], ["c,d"]),
        ("x.txt", "sep=|\r\ntext|label\r\na,b|1\r\nc|0\r\n", ["a,b"], ["c"]),
        ("x.csv", "sep=;\na,1;1\nb,1;0\n", ["a,1"], ["b,1"]),
        ("x.jsonl", '{"text": "a", "status": "pass"}\n{"status": "fail", "text": "b"}\n', ["a"], ["b"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_clear_tables(write, name, content, members, others):
    assert read_examples(write(name, content)) == Examples(members, others)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "text,status\na,good\nb,bad\n", "line 1: the column 'status' may hold labels"),
        ("x", "text,status\na,good\nb,bad\n", "line 1: the column 'status' may hold labels"),
        ("x.csv", "text,error\na,0\nb,1\n", "line 1: the column 'error' may hold labels"),
        ("x.csv", "text,\n" + "a,\n" * 1001 + "b,0\n", "line 1003: expected 1 columns"),
        ("x.csv", "text,label\n,-\na,1\nb,0\n", "line 2: .* - may stand for none"),
        ("x.csv", 'text,label\na,1\n""""\n', "line 3: expected 2 columns"),
        ("x.csv", "a,ye\nb,yes\nc,no\n", "line 1: this may be a title, a header or an example"),
        ("x.csv", "a,\nb,1\nc,0\nd,1\n", "line 1: this may be a title, a header or an example"),
        ("x.csv", "a,1\ntext,label\nb,0\n", "line 1: this example stands above the header"),
        ("x.csv", "text,valid\na,valid\nb,invalid\n", "line 1: this may be a title, a header or an example"),
        ("x.csv", "hello\nworld\nsample\nfoo\n", "line 1: this may be a title or an example"),
        ("x.csv", 'text,label,note\na,1,"x\nb,0,"y"\n', "line 2: this row is not valid CSV"),
        ("x.csv", 'text,label\nthe dog,1\n" a dog ",0\n', "line 3: .*--symbols"),
        ("x.tsv", "Count\tText\n2\ta\n3\tb\n5\tTotal\n", "line 4: .*the total"),
        ("x.tsv", '"a"\t1\n"b"\t0\n', "line 1: these quotes .*--format csv .*--format tabs"),
        ("x.tsv", 'text\tlabel\n"a"\t1\n"""b"""\t0\n', "line 2: these quotes"),
        ("x.tsv", 'text\tlabel\n"a\t1\nb"\t0\n', "line 2: these quotes"),
        ("x", "1\ta\tTRUE\n2\tb\tFALSE\n", "line 1: this may be a title, a header or an example"),
        ("x", "ab 1\nba 0\n", "line 1: each line may be a text and its label"),
        ("x.jsonl", '{"text": "a", "score": 0}\n', "line 1: the column 'score' may hold labels"),
        ("x.jsonl", '{"text": "a", "meta": {"label": 0}}\n', "line 1: the column 'meta' may hold labels"),
        ("x.jsonl", '{"text": "a", "label": 0, "label": 1}\n', "line 1: several columns"),
        ("x", '{"code": "a", "label": 0}\n', "line 1: .*--format jsonl or lines"),
        ("x", '{"text": "a", "label": 0}\n' * 2 + '{"text": "b", "la\n', "line 3: this is not JSON.*read as jsonl"),
        ("x.json", '[{"text":"a","label":0}]\n', "line 1: this is one JSON array"),
        ("a--b", "1 1 a\n1 1 b\n1 2 a\n", "line 3: .*read as abbadingo"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_unclear_tables(write, name, content, message):
    with pytest.raises(GramgaError, match=message):
        read_examples(write(name, content))


def test_settings_settle_what_is_unclear(write):
    path = write("x.csv", "text,error\na,0\nb,1\n")
    assert read_examples(path, label_column="none") == Examples(["a", "b"])
    assert read_examples(path, label_column="error") == Examples(["b"], ["a"])
    assert read_examples(write("x.csv", "My data\ntext\na\n"), text_column="text") == Examples(["a"])
    assert read_examples(write("x.csv", "text,valid\na,valid\n"), text_column="text") == Examples(["a"])
    path = write("x.tsv", '"a"\t1\n"b"\t0\n')
    assert read_examples(path, format="csv") == Examples(["a"], ["b"])
    assert read_examples(path, format="tabs") == Examples(['"a"'], ['"b"'])


def test_a_setting_is_never_ignored(write):
    with pytest.raises(GramgaError, match="there is no column 'ok'"):
        read_examples(write("x", "a\nb\n"), label_column="ok")
    with pytest.raises(GramgaError, match="--format is for a file"):
        read_examples(write("folder/x.csv", "text,label\na,0\n").parent, format="csv")


def test_a_long_cell_leaves_the_csv_module_alone(write):
    limit = csv.field_size_limit()
    assert len(read_examples(write("x.csv", f'text,label\n"{"a" * (limit + 1)}",1\n')).positive[0]) == limit + 1
    assert csv.field_size_limit() == limit
