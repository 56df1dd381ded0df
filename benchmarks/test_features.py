"""Each feature at one size and at ten times that, and its peer where it has one."""

import json
import random
import re
import subprocess
import sys

import lark
import nltk
import pytest
from contestants import WAYS, as_guidance, in_one_way
from nltk.parse.generate import generate
from peers import Guidance

import gramga
from gramga import GeneticAlgorithm, Grammar
from gramga.experiments import choubey_tasks, loads
from gramga.genetic.encodings import ENCODINGS
from gramga.genetic.fitness import FITNESS
from gramga.genetic.methods import CHOUBEY
from gramga.genetic.presets import Preset
from gramga.notations import EXPORTS, SUFFIXES

JSON = Grammar.from_text(loads.JSON)
NESTING_EXPORTS = [to for to in EXPORTS if to != "regex"]
EXAMPLES = loads.search_examples(random.Random(1))
WRITERS = {
    "abbadingo": lambda text: f"1 {len(text)} {' '.join(text)}\n",
    "stamina": lambda text: f"+ {' '.join(text)}\n",
    "tsv": lambda text: f"{text}\tTRUE\n",
    "jsonl": lambda text: f'"{text}"\n',
    "fasta": lambda text: f">x\n{text}\n",
    "lines": lambda text: f"{text}\n",
}


def large_grammar(heads):
    rng = random.Random(1)
    lines = (f"N{k} -> N{k} 'x' | '(' N{(k + 1) % heads} N{rng.randrange(heads)} | '{k % 10}'" for k in range(heads))
    return "\n".join(lines)


def flat_grammar(heads):
    """It does not nest, so it has a regular expression."""
    lines = (f"N{k} -> 'k{k}=' [0-9]+ | N{k} ',' [a-z]+" for k in range(heads))
    return "\n".join(["S -> " + " | ".join(f"N{k}" for k in range(heads)), *lines])


def large_source(notation, heads):
    text = large_grammar(heads)
    return text if notation == "cfg" else Grammar.from_text(text).export(notation)


@pytest.mark.parametrize(
    "code", ["import numpy", "import gramga", "from gramga import Grammar", "from gramga import learn"]
)
def test_import(timed, code):
    assert timed("import", lambda: subprocess.run([sys.executable, "-c", code]), rounds=10).returncode == 0


@pytest.mark.parametrize("count", [100_000, 1_000_000])
@pytest.mark.parametrize("format", WRITERS)
def test_read(timed, tmp_path, format, count):
    path = tmp_path / f"examples.{format}"
    path.write_text("".join(WRITERS[format](EXAMPLES.text(index)) for index in range(200)) * (count // 200))
    assert len(timed("read_examples", lambda: gramga.read_examples(path), rounds=1)) == count


@pytest.mark.parametrize("heads", [1000, 10_000])
@pytest.mark.parametrize("read", [Grammar.from_text, nltk.CFG.fromstring], ids=["gramga", "nltk"])
def test_from_text(timed, read, heads):
    text = large_grammar(heads)
    assert timed("from_text", lambda: read(text), rounds=2)


@pytest.mark.parametrize("heads", [1000, 10_000])
@pytest.mark.parametrize("to", ["simplify", *NESTING_EXPORTS])
def test_rewrite(timed, to, heads):
    grammar = Grammar.from_text(large_grammar(heads))
    assert timed("simplify and export", grammar.simplify if to == "simplify" else lambda: grammar.export(to), rounds=1)


@pytest.mark.parametrize("heads", [100, 1000])
def test_regex(timed, heads):
    grammar = Grammar.from_text(flat_grammar(heads))
    assert re.fullmatch(timed("export a regex", lambda: grammar.export("regex"), rounds=1), "k7=10,a")


@pytest.mark.parametrize("heads", [100, 1000])
@pytest.mark.parametrize("notation", SUFFIXES.values())
def test_read_grammar(timed, tmp_path, notation, heads):
    (path := tmp_path / "large").write_text(large_source(notation, heads))
    assert timed("read_grammar", lambda: gramga.read_grammar(path, notation), rounds=2).accepts("0xx")


@WAYS
@pytest.mark.parametrize("name", ["gramga, one call each", "llguidance, one batch"])
def test_accepts(timed, name, way):
    texts = JSON.shortest(1000, min_length=12)
    guidance, source = Guidance(texts), as_guidance(JSON)
    if "gramga" in name:
        call = in_one_way(way, lambda: Grammar.from_text(loads.JSON), lambda built: list(map(built.accepts, texts)))
    else:
        call = in_one_way(way, lambda: guidance.build(source), guidance.judge)
    assert all(timed(f"1,000 strings of 12 or 13 symbols, {way}", *call, rounds=20))


@pytest.mark.parametrize("count", [1, 10_000, 100_000])
def test_recognize_many(timed, count):
    grammars = (loads.random_grammars(random.Random(1), 1000) * 100)[:count]
    assert timed("recognize, 200 strings", lambda: gramga.recognize(grammars, EXAMPLES), rounds=2).prefix.size


@pytest.mark.parametrize("count", [1000, 10_000])
@pytest.mark.parametrize("fitness", FITNESS)
def test_fitness(timed, fitness, count):
    grammars, teacher = loads.random_grammars(random.Random(1), count), Grammar.from_text("S -> 'a' S 'b' S |")
    scores = timed("evaluate", lambda: gramga.evaluate(grammars, EXAMPLES, fitness=fitness, teacher=teacher), rounds=2)
    assert scores.any()


@pytest.mark.parametrize("alphabet", [2, 5000])
@pytest.mark.parametrize("count", [10_000, 100_000])
def test_recognize(timed, alphabet, count):
    grammar = Grammar.from_text("S -> W S | W\nW -> " + " | ".join(f"'w{k}'" for k in range(alphabet)))
    texts = grammar.sample(count, seed=1, max_length=24)
    assert timed("recognize, one grammar", lambda: gramga.recognize(grammar, texts), rounds=2).accepted.all()


@WAYS
@pytest.mark.parametrize("name", ["gramga", "fuzzingbook"])
def test_sample(timed, benchmark, name, way):
    if name == "gramga":
        call = in_one_way(way, lambda: Grammar.from_text(loads.JSON), lambda built: built.sample(500, seed=1))
    else:
        fuzzer, source = pytest.importorskip("fuzzingbook.GrammarFuzzer").GrammarFuzzer, JSON.export("fuzzingbook")
        call = in_one_way(way, lambda: fuzzer(json.loads(source)), lambda built: [built.fuzz() for _ in range(500)])
    texts = timed(f"500 samples, {way}", *call)
    benchmark.stats.name += f" {sum(map(len, texts)):,} symbols"
    assert all(map(JSON.accepts, texts))


@WAYS
@pytest.mark.parametrize(("name", "count"), [("gramga", 10_000), ("gramga", 100_000), ("nltk", 10_000)])
def test_enumerate(timed, name, count, way):
    build, use = {
        "gramga": (Grammar.from_text, lambda built: built.shortest(count)),
        "nltk": (nltk.CFG.fromstring, lambda built: list(generate(built, depth=7, n=count))),
    }[name]
    texts = timed(f"enumerate, {way}", *in_one_way(way, lambda: build(loads.JSON), use), rounds=3)
    assert len(set(map(tuple, texts))) == count
    assert all(map(JSON.accepts, texts))


@WAYS
@pytest.mark.parametrize("length", [10_000, 100_000])
@pytest.mark.parametrize("name", ["gramga", "lark-lalr"])
def test_parse(timed, name, length, way):
    source, text = JSON.export("lark"), loads.json_text(length, random.Random(1))
    build = (lambda: Grammar.from_text(loads.JSON)) if name == "gramga" else lambda: lark.Lark(source, parser="lalr")
    tree = timed(f"parse to a tree, {way}", *in_one_way(way, build, lambda built: built.parse(text)), rounds=3)
    nodes = (
        [node for _, node in tree.walk()] if name == "gramga" else [c for t in tree.iter_subtrees() for c in t.children]
    )
    assert sorted("".join(node for node in nodes if isinstance(node, str))) == sorted(text)


@pytest.mark.parametrize("length", [12, 15])
def test_compare(timed, length):
    assert timed("compare", lambda: JSON.compare(JSON.simplify(), max_length=length), rounds=1) is None


@pytest.mark.parametrize("size", [10_000, 100_000])
@pytest.mark.parametrize("name", ENCODINGS)
def test_population(timed, name, size):
    encoding = ENCODINGS[name]("ab", 3, 8, 3)
    population = encoding.random(size, seed=1)
    assert timed(
        "evaluate a population", lambda: gramga.evaluate(population, EXAMPLES, encoding=encoding), rounds=1
    ).any()


@pytest.mark.parametrize("method", CHOUBEY)
def test_generation(timed, method):
    ga = Preset.named(method, population=100_000).build(choubey_tasks()[1].train, None, 1)
    timed("a generation of 100,000", ga.step, rounds=3)
    assert ga.generation > 0


@pytest.mark.parametrize("size", [10_000, 100_000])
def test_checkpoint(timed, tmp_path, size):
    ga = GeneticAlgorithm(EXAMPLES, gramga.IntervalEncoding("ab", 3, 8, 3), size, seed=1)
    timed("save a checkpoint", lambda: ga.save(tmp_path / "run"))
    assert GeneticAlgorithm.load(tmp_path / "run").best == ga.best
