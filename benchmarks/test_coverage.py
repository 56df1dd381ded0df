"""How much of three real parsers 4,000 inputs reach, in branch arcs. The grammar is learned from the seeds.

GRAMGA_SEEDS names a folder of `<format>.train.jsonl`. Without it, the seeds are what this environment has.
"""

import json
import json.decoder
import json.scanner
import os
import tomllib
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from statistics import mean

import packaging.requirements
import pytest
from fuzzers import character_mutants, grammarinator, grammarinator_with_seeds

import gramga

INPUTS, SEEDS = 4000, range(1, 6)

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of the odd escapes in the inputs


def python_json(text):
    decoder = json.JSONDecoder()
    decoder.parse_string = json.decoder.py_scanstring
    decoder.scan_once = json.scanner.py_make_scanner(decoder)
    return decoder.decode(text)


PARSERS = {
    "requirements": (packaging.requirements.Requirement, packaging),
    "toml_files": (tomllib.loads, tomllib),
    "json_files": (python_json, json),
}


def local_seeds(name):
    if name == "requirements":
        return sorted({line for package in distributions() for line in package.requires or ()})
    if name == "toml_files":
        return (Path(__file__).parent.parent / "pyproject.toml").read_text().split("\n\n")
    paths = sorted(Path(find_spec("botocore").origin).parent.glob("data/*/*/*.json"))
    return [path.read_text() for path in paths if path.stat().st_size < 1000][:200]


@cache
def learned(name):
    """The grammar, and its seeds."""

    def is_accepted(text):
        with suppress(Exception):
            PARSERS[name][0](text)
            return True
        return False

    folder = os.environ.get("GRAMGA_SEEDS")
    path = folder and Path(folder, f"{name}.train.jsonl")
    seeds = gramga.read_examples(path, symbols="characters").strings() if path else local_seeds(name)
    grammar = gramga.learn(seeds, teacher=is_accepted, seed=1).grammar
    return grammar, seeds


def arcs(name, inputs):
    parse, package = PARSERS[name]
    measured = pytest.importorskip("coverage").Coverage(
        data_file=None, branch=True, config_file=False, include=[f"{Path(package.__file__).parent}/*"]
    )
    with measured.collect():
        for text in inputs:
            with suppress(Exception):
                parse(text)
    data = measured.get_data()
    return {(file, arc) for file in data.measured_files() for arc in data.arcs(file)}


def mixed(grammar, seeds, seed):
    """The recipe of docs/using.md."""
    seeds, part = list(filter(grammar.accepts, seeds)), INPUTS // 8
    return [
        *grammar.sample(part, seed=seed, unique=True, cover=True),
        *grammar.mutate(seeds, part, seed=seed, unique=True),
        *grammar.near_misses(4 * part, seed=seed, unique=True),
        *grammar.near_misses(2 * part, seed=seed, unique=True, like=seeds),
    ]


FUZZERS = {
    "gramga": mixed,
    "gramga-members": lambda grammar, _, seed: grammar.sample(INPUTS, seed=seed, unique=True, cover=True),
    **{
        f"characters-{edits}": lambda _, seeds, seed, edits=edits: character_mutants(seeds, INPUTS, seed, edits)
        for edits in (1, 4, 10)
    },
    **{
        f"grammarinator-{depth}{'-spaced' * spaced}": lambda grammar, _, seed, way=(depth, spaced): grammarinator(
            grammar, *way
        )(INPUTS, seed)
        for depth, spaced in ((12, False), (12, True))
    },
}


@pytest.mark.parametrize("fuzzer", [*FUZZERS, "grammarinator-seeds"])
@pytest.mark.parametrize("name", PARSERS)
def test_coverage(timed, benchmark, monkeypatch, name, fuzzer):
    """The time is that of making the five sets of inputs. A peer's figure is the best of its rows."""
    monkeypatch.setattr(json.decoder, "scanstring", json.decoder.py_scanstring)  # which reads the keys
    grammar, seeds = learned(name)
    if fuzzer in FUZZERS:
        runs = (FUZZERS[fuzzer](grammar, seeds, seed) for seed in SEEDS)
    else:
        runs = grammarinator_with_seeds(grammar, seeds, INPUTS, SEEDS)
    sets = timed(f"coverage of {name}", lambda: list(runs), rounds=1)
    assert {len(inputs) for inputs in sets} == {INPUTS}
    counts = [len(arcs(name, inputs)) for inputs in sets]
    benchmark.stats.name += f" {mean(counts):.1f} arcs ({min(counts)} to {max(counts)})"
