"""The rivals of `sample` and `mutate`."""

import math
import os
import random
import re
import runpy
import string
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import pytest

LONGEST_SEED = 200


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


def generator_class(grammar, folder):
    """Grammarinator's Python generator for the grammar's ANTLR export, and the path of that."""
    name = f"G{crc32(str(grammar).encode())}"  # its parser is imported by name, and Python keeps modules
    text = re.sub(r"grammar \w+;", f"grammar {name};", grammar.export("antlr"), count=1)
    (path := Path(folder, f"{name}.g4")).write_text(text)
    pytest.importorskip("grammarinator.tool").ProcessorTool("py", folder).process([str(path)], encoding="utf-8")
    return runpy.run_path(str(Path(folder, f"{name}Generator.py")))[f"{name}Generator"], str(path)


def grammarinator(grammar, depth, spaced=False):
    """A function from a count and a seed to strings."""
    runtime = pytest.importorskip("grammarinator.runtime")
    with TemporaryDirectory() as folder:
        generator, _ = generator_class(grammar, folder)
    serialise = runtime.simple_space_serializer if spaced else str

    def generate(count, seed):
        random.seed(seed)  # it draws from the global generator
        limits = (runtime.RuleSize(depth, math.inf) for _ in range(count))
        return [serialise(generator._default_rule(generator(limit=limit))) for limit in limits]

    return generate


def grammarinator_with_seeds(grammar, seeds, count, runs):
    """For each run, it generates, mutates and recombines, also against the grammar.

    To parse the seeds it needs the jar of ANTLR 4.13. It gets the short ones, since a long one can take it minutes.
    """
    tool, runtime = pytest.importorskip("grammarinator.tool"), pytest.importorskip("grammarinator.runtime")
    if "ANTLR_JAR" not in os.environ:
        pytest.skip("ANTLR_JAR names no file")
    with TemporaryDirectory() as folder:
        (generator, path), jar = generator_class(grammar, folder), os.environ["ANTLR_JAR"]
        population = tool.FilePopulation(f"{folder}/trees", "grt")
        parser = tool.ParserTool([path], f"{folder}/parser", jar, population, strict=True)
        for number, text in enumerate(seed for seed in seeds if len(seed) <= LONGEST_SEED):
            (file := Path(folder, f"seed{number}")).write_text(text)
            parser.parse(str(file))
        assert not population.empty()
        fuzzer = tool.GeneratorTool(generator, "", limit=runtime.RuleSize(20, math.inf), population=population)
        for run in runs:
            random.seed(run)
            yield [random.choice([str, runtime.simple_space_serializer])(fuzzer.create()) for _ in range(count)]
