"""The rivals of `sample` and `mutate`."""

import random
import runpy
import string
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def character_mutants(seeds, count, seed, most_edits):
    """Each is a seed with some characters deleted, inserted or flipped, as in fuzzingbook's MutationFuzzer."""
    rng = random.Random(seed)

    def mutant(text):
        for _ in range(rng.randint(1, most_edits)):
            at, edit = rng.randrange(len(text) + 1), rng.randrange(3)
            flipped = "".join(chr(ord(character) ^ 1 << rng.randrange(7)) for character in text[at : at + 1])
            text = text[:at] + ("", rng.choice(string.printable) + text[at : at + 1], flipped)[edit] + text[at + 1 :]
        return text

    return [mutant(rng.choice(seeds)) for _ in range(count)]


def grammarinator(grammar, depth, spaced=False):
    """A function from a count and a seed to strings, by the Python generator for the grammar's ANTLR export."""
    tool, runtime = pytest.importorskip("grammarinator.tool"), pytest.importorskip("grammarinator.runtime")
    text = grammar.export("antlr")
    name = text.partition("grammar ")[2].partition(";")[0]
    with TemporaryDirectory() as folder:
        Path(folder, f"{name}.g4").write_text(text)
        tool.ProcessorTool("py", folder).process([str(Path(folder, f"{name}.g4"))], encoding="utf-8")
        generator = runpy.run_path(str(Path(folder, f"{name}Generator.py")))[f"{name}Generator"]
    serialise = runtime.simple_space_serializer if spaced else str

    def generate(count, seed):
        random.seed(seed)  # it draws from the global generator
        limit, start = runtime.RuleSize(depth=depth, tokens=float("inf")), generator._default_rule
        return [serialise(start(generator(limit=runtime.RuleSize(limit.depth, limit.tokens)))) for _ in range(count)]

    return generate
