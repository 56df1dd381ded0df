"""Each command in a process of its own, at one size and at ten times that."""

import random
import subprocess
import sys

import pytest
from test_features import EXAMPLES, JSON, NESTING_EXPORTS, WRITERS, flat_grammar, large_grammar, large_source

from gramga import Grammar
from gramga.experiments import loads
from gramga.notations import SUFFIXES

SCALES = pytest.mark.parametrize("scale", [1, 10])


@pytest.fixture
def command(timed, tmp_path):
    """Times `gramga ARGUMENTS` beside the given files, and returns what it printed."""

    def run(arguments, check=True, **files):
        for name, text in {"json": str(JSON), **files}.items():
            (tmp_path / name).write_text(text)
        line = [sys.executable, "-m", "gramga", *arguments.split()]
        return timed(
            "commands", lambda: subprocess.run(line, cwd=tmp_path, capture_output=True, check=check), rounds=2
        ).stdout

    return run


def test_start(command):
    assert command("--version").startswith(b"gramga")


@SCALES
@pytest.mark.parametrize("format", WRITERS)
def test_check(command, format, scale):
    examples = "".join(WRITERS[format](EXAMPLES.text(index)) for index in range(200)) * 250 * scale
    printed = command(
        f"check any examples --format {format} --workers 1", any="S -> S 'a' | S 'b' |", examples=examples
    )
    assert b"fits all" in printed


@SCALES
@pytest.mark.parametrize("kind", ["--seed=1", "--shortest", "--near-misses"])
def test_sample(command, kind, scale):
    assert command(f"sample json {kind} -n {10_000 * scale}").count(b"\n") == 10_000 * scale


@SCALES
def test_parse(command, scale):
    assert command("parse json --file text", text=loads.json_text(10_000 * scale, random.Random(1)))


@pytest.mark.parametrize("length", [12, 15])
def test_compare(command, length):
    assert b"agree" in command(f"compare json other --max-length {length}", other=str(JSON.simplify()))


@SCALES
@pytest.mark.parametrize("to", NESTING_EXPORTS)
def test_export(command, to, scale):
    assert command(f"export large --to {to}", large=large_grammar(100 * scale))


@SCALES
def test_export_regex(command, scale):
    assert command("export flat --to regex", flat=flat_grammar(100 * scale))


@SCALES
@pytest.mark.parametrize("notation", SUFFIXES.values())
def test_notation(command, notation, scale):
    assert command(f"parse large 0xx --notation {notation}", large=large_source(notation, 100 * scale))


@SCALES
@pytest.mark.parametrize("options", ["", "--checkpoint saved --time-limit 0", "--method hybrid --generations 20"])
def test_learn(command, options, scale):
    brackets = Grammar.from_text("S -> '(' S ')' S | '[' S ']' S |")
    files = {
        "good": brackets.sample(500 * scale, seed=1, min_length=1),
        "bad": brackets.near_misses(500 * scale, seed=1, min_length=1),
    }
    arguments = f"learn good --negative bad --seed 1 --workers 1 {options}"
    texts = {name: "\n".join(lines) for name, lines in files.items()}
    assert b"->" in command(arguments, check=not options, **texts)  # a short search may reject most members
