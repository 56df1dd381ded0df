"""`gramga bench`."""

import random
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from gramga._core.batch.chart import KERNEL
from gramga.cli import options as shared
from gramga.errors import InputError
from gramga.experiments import loads
from gramga.experiments.report import Table
from gramga.genetic.fitness import evaluate
from gramga.grammar import Grammar
from gramga.parsing.parser import Parser
from gramga.parsing.recognition import verdicts

BUDGET = 0.3  # seconds of repeats for each load, of which the fastest counts


class Load(NamedTuple):
    name: str
    call: Callable[[], object]
    amount: int
    unit: str


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "grammar", metavar="GRAMMAR", nargs="?", help="time this grammar on FILE, not the built-in loads"
    )
    shared.add_notation(parser, "grammar")
    shared.add_examples(parser, optional=True)
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="threads (default: 1)")
    shared.add_json(parser)


def built_in(workers: int) -> Iterator[Load]:
    rng = random.Random(1)
    examples = loads.search_examples(rng)
    batches = {"random": loads.random_grammars(rng, 2000), "evolved": loads.evolved_grammars(rng, 1000, examples)}
    for name, grammars in batches.items():
        call = partial(evaluate, grammars, examples, workers=workers)
        yield Load(f"{name} grammars", call, len(grammars) * len(examples), "grammar-string pairs")
    for name, (grammar, make_text, length) in loads.LONG_LOADS.items():
        text = make_text(length, rng)
        yield Load(name, partial(Grammar.from_text(grammar).accepts, text), len(text), "symbols")


def users_own(options: Namespace) -> Iterator[Load]:
    if options.file is None:
        raise InputError("give a FILE of strings after the GRAMMAR")
    grammar = shared.load_grammar(options)
    examples = shared.load_examples(options, grammar.symbols)
    call = partial(verdicts, grammar, examples.corpus, options.workers)
    yield Load(options.file, call, sum(Parser(grammar).stops(examples.corpus)), "symbols")


def fastest(call: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < BUDGET:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


def run(options: Namespace) -> int:
    timed = [
        (load, fastest(load.call)) for load in (users_own(options) if options.grammar else built_in(options.workers))
    ]
    if options.json:
        shared.emit_json(
            [{"load": name, "amount": amount, "unit": unit, "seconds": s} for (name, _, amount, unit), s in timed]
        )
        return 0
    rows = [
        [name, f"{amount:,} {unit}", f"{1000 * s:.3f}", f"{amount / s / 1e6:.2f}"]
        for (name, _, amount, unit), s in timed
    ]
    shared.emit(f"{Table(f'Kernel: {KERNEL}', ['Load', 'Size', 'ms', 'Millions a second'], rows)}\n")
    return 0
