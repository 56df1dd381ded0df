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
    rejected = [not Grammar.from_text(out).accepts(member) for member in examples.positive]
    assert status == (sum(rejected) > 4)
    assert (f"misjudges {errors} of 13" if errors else "fits every example") in err


def test_a_command_as_teacher(command, write):
    status, out, err = command("learn", write("x", "ab\nabab\n"), "--teacher", "grep -qxE '(ab)+'", "--seed", 1)
    assert Grammar.from_text(out).compare(Grammar.from_text("S -> 'a' 'b' | 'a' 'b' S")) is None
    status, out, err = command("learn", write("x", "ab\n"), "--teacher", "false", "--time-limit", 5)
    assert (status, out) == (3, "# symbols: characters\nS -> 'ab'\n")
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
    assert process.returncode == (b"rejects most members" in shown)
