import json

import pytest

import gramga
from gramga import Grammar

ANBN = "S -> 'a' S 'b' |\n"
DATA = "".join(f"1 {2 * n} {'a' * n}{'b' * n}\n" for n in range(8)) + "0 1 a\n0 2 ba\n0 3 aab\n0 4 abab\n0 3 abb\n"


def test_check(command, write):
    grammar = write("g", ANBN)
    assert command("check", grammar, write("x", DATA))[:2] == (0, "The grammar fits all 13 examples.\n")
    status, out, _ = command("check", grammar, "-", stdin="1 4 aab\x1b\n0 2 ab\n")
    assert status == 1
    assert out.splitlines() == [
        "standard input, line 1: rejects a member; at symbol 4 it expects 'b'",
        r"  aab\x1b",
        "     ^",
        "standard input, line 2: accepts the non-member 'ab'",
        "The grammar misjudges 2 of 2 examples.",
    ]
    assert json.loads(command("check", grammar, "-", "--json", stdin="aab\n").out)["mistakes"][0]["prefix"] == 3


def test_sample(command, write):
    grammar = write("g", ANBN)
    assert command("sample", grammar, "--shortest", "-n", 3).out == "\nab\naabb\n"
    assert command("sample", grammar, "-n", 2, "--min-length", 3, "--max-length", 5, "--json").out == '"aabb"\n' * 2
    assert not any(map(Grammar.from_text(ANBN).accepts, command("sample", grammar, "--near-misses").out.splitlines()))


def test_parse(command, write):
    assert command("parse", write("g", ANBN), "--full", stdin="ab\n")[:2] == (0, "S\n  'a'\n  S\n  'b'\n")
    status, out, _ = command("parse", write("g", "S -> 'if' 'x'"), "if y")
    assert (status, out) == (1, "  if y\n     ^\nNot a member: at symbol 2: expected 'x', found 'y'.\n")
    assert json.loads(command("parse", write("g", ANBN), "", "--json").out)["nodes"] == [{"depth": 0, "label": "S"}]


def test_compare_and_export(command, write):
    first, second = write("g", ANBN), write("h", "S -> 'a' 'b' |")
    assert command("compare", first, second)[:2] == (1, f"Only {first} accepts 'aabb'.\n")
    assert command("compare", first, second, "--max-length", 3).status == 0
    assert command("export", "-", "--to", "nltk", stdin=ANBN).out == ANBN


def test_bench(command, write):
    (row,) = json.loads(command("bench", write("g", ANBN), write("x", "aabb\nba\n"), "--json").out)
    assert (row["amount"], row["seconds"] > 0) == (4, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn missing", "missing: No such file"),
        ("learn empty", "empty: the file is empty"),
        ("learn negatives", "negatives: there is no positive example"),
        ("learn data --method best", "choose from default"),
        ("learn data --workers 0", "workers"),
        ("learn data -o data", "also an input"),
        ("learn data -o nowhere/g", "cannot write"),
        ("learn data --checkpoint grammar", "grammar: this checkpoint is damaged"),
        ("learn data --teacher no-such-program", "not a program"),
        ("check data data", "data, line 1: expected a name"),
        ("sample grammar --min-length 1 --max-length 1", "no member of 1 to 1"),
        ("sample lines", "--json"),
        ("bench grammar", "give a FILE"),
    ],
)
def test_bad_input_gets_one_message(command, write, tmp_path, monkeypatch, arguments, message):
    files = {"empty": "", "negatives": "0 1 a\n", "data": DATA, "grammar": ANBN, "lines": r"S -> '\n'"}
    for name, text in files.items():
        write(name, text)
    monkeypatch.chdir(tmp_path)
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_version(command):
    assert command("--version")[:2] == (0, f"gramga {gramga.__version__}\n")
