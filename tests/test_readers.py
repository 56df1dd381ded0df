import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gramga import Examples, GramgaError, read_examples
from gramga._support import limits

LABELLED = Examples(["ab", "", "ab", "aabb"], ["b", "ba"])
MEMBERS = Examples(["ab", "ab", "aabb"])
FILES = {
    "abbadingo": ("6 2\n1 2 a b\n0 1 b\n1 0\n1 2 a b\n0 2 b a\n1 4 a a b b\n", LABELLED),
    "headless": ("1 0\n-1 1 a\n1 2 a b\n0 1 b\n", Examples(["", "ab"], ["b"])),
    "unspaced": ("1 2 ab\n0 1 b\n1 0\n1 2 ab\n0 2 ba\n1 4 aabb\n", LABELLED),
    "titled": ("My examples\n3 2\n1 2 a b\n1 2 a b\n1 4 a a b b\n", MEMBERS),
    "stamina": ("+ a b\n- b\n+\n? a\n+ a b\n- b a\n+ a a b b\n", LABELLED),
    "pautomac": ("4 2\n2 0 1\n0\n1 0\n3 1 1 0\n", Examples(["01", "", "0", "110"])),
    "mlregtest": ("ab\tTRUE\nb\tFALSE\n\tTRUE\nab\tTRUE\nba\tFALSE\naabb\tTRUE\n", LABELLED),
    "counts": ("# a note\nCount\tSentence\n2\tthe dog\n1\t\n", Examples(["the dog", "the dog", ""], symbols="words")),
    "a.csv": ("text,label\nab,1\nb,0\n,1\nab,1\nba,0\naabb,1\n", LABELLED),
    "b.csv": ("Sheet 1;;\nId;Valid;String\n1;yes;ab\n2;No;b\n3;TRUE;\n4;+;ab\n5;-;ba\n6;y;aabb\n;;\n", LABELLED),
    "c.csv": ("formula,ok\nab,1\nb,-1\n,1\nab,1\nba,-1\naabb,1\n", LABELLED),
    "binary.csv": ("text,label\n1,0\n0,1\n10,1\n", Examples(["0", "10"], ["1"])),
    "one.csv": ("text\nab\nab\naabb\n", MEMBERS),
    "a.tsv": ('label\ttext\n1\t"a"\n0\t"b\n', Examples(['"a"'], ['"b'])),
    "b.tsv": ('label\ttext\n1\t"""a"""\n0\tb\n', Examples(['"a"'], ["b"])),
    "c.tsv": ('"a"\t"TRUE"\n"b"\t"FALSE"\n', Examples(["a"], ["b"])),
    "many": ("Count\tSentence\n2000\tgo\n1\tgo on\n", Examples(["go"] * 2000 + ["go on"], symbols="words")),
    "a.jsonl": ('"ab"\n["a", "b"]\n{"text": "aabb"}\n', MEMBERS),
    "records": ('{"text": "a\\n", "label": true}\n{"text": "", "label": 0}\n', Examples(["a\n"], [""])),
    "fasta": (">one|x y\nab\n>two\nab\n>three\naa\nbb\n", MEMBERS),
}
VARIATIONS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": lambda text: text[:-1],
}


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("name", FILES)
def test_formats_as_people_save_them(write, name, variation):
    text, expected = FILES[name]
    assert read_examples(write(name, VARIATIONS[variation](text))) == expected


@pytest.mark.parametrize("variation", VARIATIONS)
def test_plain_lines(write, variation):
    path = write("lines", VARIATIONS[variation]("ab\nab\naabb\n"))
    assert read_examples(path, format="trimmed" if variation == "blank rows" else None) == MEMBERS


def test_stated_lines_are_exact(write):
    assert read_examples(write("x", "a \n\n1 0\n"), format="lines", symbols="characters") == Examples(["a ", "", "1 0"])


def test_csv_quoting_and_chosen_columns(write):
    path = write("x.csv", 'a,b,c\n"x,""y""\r\nz",1,0\n')
    examples = read_examples(path, text_column="a", label_column="c", symbols="characters")
    assert examples == Examples([], ['x,"y"\r\nz'])


def test_trailing_spaces_change_nothing_among_other_spaces(write):
    path = write("x", "set a=1; \n  set b=22;\t\n")
    assert read_examples(path, symbols="characters") == Examples(["set a=1;", "  set b=22;"])


def test_flexfringe_attributes_and_data_are_not_symbols(write):
    expected = Examples([("a", "open")], [("b",)])
    assert read_examples(write("x", "2 3:2\n1 2 a:0.5,1 open:2,3\n0 1 b:1,1\n")) == expected
    assert read_examples(write("x", "2:d/n 3:f/t\n1 2:7 a:0.5/x open:2/y\n0 1:8 b:1/x\n")) == expected
    path = write("x", "2 3\n1 2 a/x open/y\n0 1 b/x\n")
    with pytest.raises(GramgaError, match=r"line 2: .*--format flexfringe .*--format abbadingo"):
        read_examples(path)
    assert read_examples(path, format="flexfringe") == expected
    assert read_examples(path, format="abbadingo") == Examples([("a/x", "open/y")], [("b/x",)])
    assert read_examples(write("x", "1 4 x := 1 /\n")) == Examples([("x", ":=", "1", "/")])


def test_what_is_skipped_is_told(write, command):
    path = write("x", "1 1 a\n-1 1 b\n-1 1 c\n")
    assert read_examples(path, format="abbadingo").skipped == (f"{path}, line 2", f"{path}, line 3")
    hidden = write("folder/.b", "b")
    assert read_examples(write("folder/a", "a").parent).skipped == (str(hidden),)
    err = command("check", write("g", "S -> 'a'"), "-", stdin="+ a\n? b\n").err
    assert "Skipped 1 " in err
    assert "standard input, line 2" in err


def test_samples_of_several_lines_are_exact(write):
    request = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
    members, others = write("yes/1", request).parent, write("no/1", "GET\r\n").parent
    assert read_examples(members, others) == Examples([request], ["GET\r\n"])
    assert read_examples(others) == Examples(["GET"])


def test_files_named_as_labels_are_not_samples(write):
    write("folder/positive.txt", "a\nb\n")
    with pytest.raises(GramgaError, match="names of its files may be labels"):
        read_examples(write("folder/negative.txt", "c\n").parent)


@pytest.mark.parametrize(
    ("text", "symbols"),
    [("the dog runs\na cat sleeps\n", "words"), ("( a )\n", "words"), ("f(x, y1)\ng(2) + z3\n", "characters")],
)
def test_characters_or_words(write, text, symbols):
    assert read_examples(write("x", text)).symbols == symbols


def test_a_second_source_and_where_strings_came_from(write):
    examples = read_examples(write("yes", "ab\naabb\n"), write("no.fa", "\n>x\nb\n"))
    assert examples == Examples(["ab", "aabb"], ["b"])
    assert pickle.loads(pickle.dumps(examples)).where(2).endswith("no.fa, line 2")
    with pytest.raises(GramgaError, match="line 1: a member is among the negative"):
        read_examples(write("yes", "ab\n"), write("no", "+ a\n"))


def test_folders(write, tmp_path):
    for name, text in {
        "f/main.tok": "(0 )0\n\n)0\n",
        "f/labels.txt": "1\n1\n0\n",
        "s/b": "x\r\ny\r\n",
        "s/a": "",
    }.items():
        write(name, text)
    write("s/.hidden", b"\xff")
    write("t/positive/1", "a\n"), write("t/negative/1", "b")
    assert read_examples(tmp_path / "f") == Examples([("(0", ")0"), ()], [(")0",)])
    assert read_examples(tmp_path / "s") == Examples(["", "x\r\ny\r\n"])
    assert read_examples(tmp_path / "t") == Examples(["a"], ["b"])
    write("f/labels.txt", "1\n1\n")
    with pytest.raises(GramgaError, match=r"main\.tok, line 3: there is no label"):
        read_examples(tmp_path / "f")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x", "", "x: the file is empty"),
        ("x", "1 1 a\n1 3 a b\n", "x, line 2: the length is given as 3, but 2 symbols"),
        ("x", "1 1 a\n1 1 b\n2 1 a\n", "line 3: '2' is not a label"),
        ("x", "1 1 a\n1 1 b\nwhat\n", "line 3: expected the string's length"),
        ("x", "3 2\n1 1 a\n0 1 b\n", "line 1: the header promises 3 strings, but 2 follow"),
        ("x", "1 1 a\n-1 1 b\n", "line 2: no label is 0, so -1 may mean a non-member"),
        ("x", "1 2 10 11\n1 2 12\n", "line 2: the length is given as 2, but 1 symbols"),
        ("x.jsonl", '"the dog"\n"the  cat"\n', "line 2: .*--symbols"),
        ("x", "+ a\n+ b\n* c\n", "line 3: expected +"),
        ("x", "+ 1 2\n- + 1 2 3\n", "line 2: .*--format stamina or lines"),
        ("x", "ab\n\naabb\n", "line 2: .*--format lines .* --format trimmed"),
        ("x", "ab,1\nba,0\n", "line 1: .*--format csv or lines"),
        ("x", '"ab"\n"c"\n', "line 1: .*--format jsonl or lines"),
        ("x", "see the dog.\nit runs far and fast\n", "line 1: .*--symbols"),
        ("x", "ab\nba\naa bb\n", "line 3: .*--symbols"),
        ("x", "ab\n" * 2000 + "a b\n", "line 2001: .*--symbols"),
        ("x", b"ab\n\xe9\n", "line 2: this is not UTF-8"),
        ("x", "ab\n".encode("utf-16-le"), "line 1: .*not UTF-8"),
        ("x.csv", "text,label\na,1\nb,maybe\n", "line 3: 'maybe' is not a label"),
        ("x.csv", "text,label\na,1\nb,c,0\n", "line 3: expected 2 columns, found 3"),
        ("x.csv", 'text,label\na,1\n"b,0\n', "line 3: this row is not valid CSV"),
        ("x.csv", "text,label\na,0\nb,-1\n", "line 3: both 0 and -1"),
        ("x.csv", "a,b,label\nx,y,1\n", "line 1: .*--text-column"),
        ("x.csv", "0,1\n1,0\n", "line 1: .*add a header"),
        ("x.csv", "ab\naabb\n", "line 1: .*--format lines"),
        ("x.tsv", "Count\tSentence\n99999999999\ta\n", "line 2: .*above the limit"),
        ("x.jsonl", '"a"\n{"a": 1}\n', "line 2: .*--text-column"),
        ("x.jsonl", '"a"\n{"text": "b", "label": 1}\n', "line 2: some lines have a label"),
        ("x.jsonl", '{"text": "b", "good": false}\n', "line 1: .*--label-column"),
        ("x.jsonl", "[" * 100_000, "line 1: this is not JSON"),
        ("x.fa", "ab\n", "line 1: a FASTA record starts"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_and_ambiguous_files(write, name, content, message):
    with pytest.raises(GramgaError, match=message):
        read_examples(write(name, content))


def test_a_file_past_the_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    with pytest.raises(GramgaError, match="size in bytes is 4"):
        read_examples(write("x", "abc\n"))


PIECES = [*'01-+?ab ,;\t\n\n"#>[]{}:', "text", "label", "count", "TRUE", "\r", "\0", "²"]


@settings(derandomize=True, max_examples=600, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["x", "x.csv", "x.tsv", "x.jsonl"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_file_is_read_or_refused_by_name(write, name, pieces):
    path = write(name, "".join(pieces))
    try:
        examples = read_examples(path)
    except GramgaError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(symbol in "".join(pieces) for symbol in examples.alphabet)
