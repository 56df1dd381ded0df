import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import gramga
from gramga import Grammar
from gramga.experiments.loads import JSON
from gramga.genetic.methods import METHODS

ANBN = "S -> 'a' S 'b' |\n"
DATA = "".join(f"1 {2 * n} {'a' * n}{'b' * n}\n" for n in range(8)) + "0 1 a\n0 2 ba\n0 3 aab\n0 4 abab\n0 3 abb\n"


def test_learn_prints_only_the_grammar(command, write):
    status, out, err = command("learn", write("x", DATA), "--seed", 1)
    assert (status, out) == (0, ANBN)
    assert "8 positive and 5 negative examples, as characters" in err
    assert "fits every example" in err
    assert "further search looked pointless" in err


def test_learn_from_standard_input_to_json(command, write, tmp_path):
    options = "--negative", write("no", "a\nba\n"), "--json", "--time-limit", 0.1, "-o", tmp_path / "out"
    assert command("learn", "-", *options, stdin="ab\naabb\n")[:2] == (0, "")
    result = json.loads((tmp_path / "out").read_text())
    assert (result["errors"], result["mistakes"], result["symbols"]) == (0, [], "characters")
    assert Grammar.from_text(result["grammar"]).accepts("aabb")


def test_conflicts_are_named_by_both_lines(command, write):
    status, out, err = command("learn", write("x", DATA + "0 2 ab\n"), "--seed", 1, "--time-limit", 1)
    assert (status, out) == (0, ANBN)
    assert "x, line 2 and negative at" in err
    assert "x, line 14" in err


@pytest.mark.parametrize("method", [*(name for name in METHODS if name != "coevolution"), "bucket-brigade"])
def test_every_method_is_a_command(command, write, method):
    status, out, err = command("learn", write("x", DATA), "--method", method, "--generations", 5, "--seed", 1)
    examples = gramga.read_examples(write("x", DATA))
    errors = (gramga.recognize(Grammar.from_text(out), examples).accepted[0] != examples.labels).sum()
    assert status == 0
    assert (f"misjudges {errors} of 13" if errors else "fits every example") in err


def test_a_command_as_teacher(command, write):
    status, out, err = command("learn", write("x", "ab\nabab\n"), "--teacher", "grep -qxE '(ab)+'", "--seed", 1)
    assert Grammar.from_text(out).compare(Grammar.from_text("S -> 'a' 'b' | 'a' 'b' S")) is None
    status, out, err = command("learn", write("x", "ab\n"), "--teacher", "false", "--time-limit", 0.1)
    assert (status, out) == (0, "S -> 'a' 'b'\n")
    assert "the teacher rejects the member 'ab'" in err


def test_the_demo_learns_json(command):
    words = {"'s'": "'string'", "'n'": "'number'", "'t'": "'true' | 'null'"}
    target = Grammar.from_text("\n".join(" ".join(words.get(w, w) for w in line.split()) for line in JSON.split("\n")))
    assert Grammar.from_text(command("demo").out).compare(target, max_length=11) is None


def test_ctrl_c_on_a_terminal_prints_the_best_so_far(write):
    path = write("x", "".join(f"{k * k % 7 % 2} 12 {k * 2654435761 % 4096:012b}\n" for k in range(400)))
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "gramga", "learn", path],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"best so far" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"it was interrupted" not in shown:
            shown += os.read(screen, 4096)
        assert Grammar.from_text(process.stdout.read().decode()).symbols == "characters"
    assert process.returncode == 0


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
    assert command("parse", write("g", ANBN), stdin="ab\n")[:2] == (0, "S\n  'a'\n  S\n  'b'\n")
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
