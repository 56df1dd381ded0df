"""Sampling, trees and fields, each beside the tools that people use for it now."""

import csv
import os
import re
from collections import deque
from functools import cache
from pathlib import Path

import pytest
from fuzzers import grammarinator
from logs import GRAMMAR, PATTERN, log_lines
from test_json import real_json
from written import JSON

from gramga import Grammar, read_examples
from gramga.cli import main

million_lines = cache(lambda: log_lines(1_000_000))


def rate(benchmark, amount, unit):
    benchmark.stats.name += f" {amount / benchmark.stats.stats.min:,.2f} {unit}/s"


@pytest.mark.parametrize("name", ["gramga", "grammarinator-5", "grammarinator-20"])
def test_sample_json(timed, benchmark, name):
    """Each makes Python strings from a generator that is already built. A character counts as one byte."""
    grammar = Grammar.from_text(JSON)
    if name == "gramga":
        generate, count = lambda count, seed: grammar.sample(count, seed=seed), 100_000
    else:
        generate, count = grammarinator(grammar, int(name.partition("-")[2])), 3000
    generate(1, 1)
    samples = timed("sample JSON", lambda: generate(count, 1))
    rate(benchmark, sum(map(len, samples)) / 1e6, "MB")
    assert all(map(grammar.accepts, samples[:100])) or name != "gramga"


@pytest.mark.parametrize("name", ["gramga", "gramga-chart", "tree-sitter"])
def test_tree_of_json(timed, benchmark, name):
    """Both hold the whole tree, and make Python objects on demand. Left recursion sends a grammar to the chart."""
    text = real_json(10_000_000)
    if name == "tree-sitter":
        sitter, language = pytest.importorskip("tree_sitter"), pytest.importorskip("tree_sitter_json").language()
        parser, data = sitter.Parser(sitter.Language(language)), text.encode()
        root = timed("tree of 10 MB of JSON", lambda: parser.parse(data)).root_node
        assert not root.has_error and root.end_byte == len(data)
    else:
        grammar = Grammar.from_text(JSON + "Value -> Value '!'" * (name == "gramga-chart"))
        assert timed("tree of 10 MB of JSON", lambda: grammar.parse(text)).span == (0, len(text))
    rate(benchmark, len(text.encode()) / 1e6, "MB")


def drain(lines, masks):
    """With masks for addresses and numbers it finds the same fields. Without, a field is all between two spaces."""
    config = pytest.importorskip("drain3.template_miner_config").TemplateMinerConfig()
    mask = pytest.importorskip("drain3.masking").MaskingInstruction
    patterns = {"TIME": r"\d\d:\d\d:\d\d", "IP": r"\d+\.\d+\.\d+\.\d+", "NUM": r"\b\d+\b"}
    config.masking_instructions = [mask(pattern, name) for name, pattern in patterns.items() if masks]
    miner = pytest.importorskip("drain3").TemplateMiner(config=config)
    deque(map(miner.add_log_message, lines[:10_000]), 0)

    def fields(line):
        cluster = miner.match(line)
        return cluster and miner.extract_parameters(cluster.get_template(), line, exact_matching=False)

    return lambda: map(fields, lines)


@pytest.mark.parametrize("name", ["gramga", "re", "drain3-masks", "drain3-no-masks"])
def test_extract(timed, benchmark, name):
    """From lines in memory to their fields, by a model that is already made. Drain gets a twentieth of them."""
    lines, grammar = million_lines()[:: 20 if name.startswith("drain3") else 1], Grammar.from_text(GRAMMAR)
    ways = {
        "gramga": lambda: grammar.extract(lines),
        "re": lambda: map(re.Match.groups, map(PATTERN.fullmatch, lines)),
    }
    rows = ways.get(name) or drain(lines, name == "drain3-masks")
    last = timed("fields of log lines", lambda: deque(enumerate(rows(), 1), 1), rounds=3)
    rate(benchmark, len(lines) / 1e6, "million lines")
    assert last[0][0] == len(lines) and last[0][1]


@pytest.mark.parametrize("name", ["gramga", "re-and-csv"])
def test_extract_to_a_file(timed, benchmark, tmp_path, name):
    grammar, log, table = (tmp_path / file for file in ("log.cfg", "a.log", "a.csv"))
    grammar.write_text(GRAMMAR)
    log.write_text("\n".join(million_lines()) + "\n")

    def by_hand():
        with log.open() as lines, table.open("w", newline="") as out:
            csv.writer(out).writerows(PATTERN.fullmatch(line[:-1]).groups() for line in lines)

    arguments = ["extract", str(grammar), str(log), "-o", str(table)]
    timed("a log to a CSV file", (lambda: main(arguments)) if name == "gramga" else by_hand, rounds=2)
    rate(benchmark, 1, "million lines")
    assert table.read_text().count("\n") >= 1_000_000


@pytest.mark.parametrize("name", ["gramga", "gramga-verdicts", "n-grams"])
def test_amyloid(timed, benchmark, name):
    """GRAMGA_AMYLOID names a folder with `tren.txt` and `test.txt`, from GP/ of wieczorekw/wieczorekw.github.io."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import matthews_corrcoef
    from sklearn.pipeline import make_pipeline

    from gramga.sklearn import GrammarClassifier

    if "GRAMGA_AMYLOID" not in os.environ:
        pytest.skip("GRAMGA_AMYLOID names no folder of peptides")
    train, test = (read_examples(Path(os.environ["GRAMGA_AMYLOID"], file)) for file in ("tren.txt", "test.txt"))
    model = GrammarClassifier(time_limit=10, random_state=1)
    if name == "n-grams":
        model = make_pipeline(CountVectorizer(analyzer="char", ngram_range=(1, 3)), LogisticRegression(max_iter=1000))
    timed("amyloid peptides", lambda: model.fit(train.strings(), train.labels), rounds=1)
    strings = test.strings()
    predicted = list(map(model.grammar_.accepts, strings)) if name == "gramga-verdicts" else model.predict(strings)
    benchmark.stats.name += f" Matthews correlation {matthews_corrcoef(test.labels, predicted):.3f}"
