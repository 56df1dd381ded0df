"""`learn`: checks the input, picks a method, and gives it to the run loop."""

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from gramga._support.files import PathLike
from gramga._support.seeds import choose_seed
from gramga.errors import InputError, InputTypeError, number_between, whole_number
from gramga.examples import Examples, corpus
from gramga.grammar import Grammar
from gramga.learner.method import KIND, DefaultSearch, symbols_needed
from gramga.learner.pipeline import FEW_EXAMPLES
from gramga.learner.saving import digest
from gramga.oracle import Oracle
from gramga.results import Progress, Result
from gramga.rules import SymbolKind
from gramga.running.loop import Method, Options, Run
from gramga.running.supervision import SupervisedOracle
from gramga.search import Sample, Search
from gramga.teachers import Teacher


def check_type(name: str, value: object, kind: Any, expected: str) -> None:
    if value is not None and not isinstance(value, kind):
        raise InputTypeError(f"{name} must be {expected}, not {value!r:.60}")


def check_run_options(executor: object, path: object, progress: object, path_name: str = "path") -> None:
    check_type("executor", executor, Executor, "a concurrent.futures.Executor, such as client.get_executor()")
    check_type(path_name, path, str | os.PathLike, "the name of a file")
    check_type("progress", progress, Callable, "a function")


def untaught_search(sample: Sample, oracle: Oracle | None, seed: int, options: Options) -> Search:
    """Folding for text with fields in it, and else the islands, which can also use a teacher or a start."""
    from gramga.learner.folding_method import FoldingSearch, has_fields

    max_errors, start = options.max_errors, options.start
    islands = partial(DefaultSearch, sample, oracle, seed=seed, max_errors=max_errors, start=start)
    if start or (oracle and oracle.available) or not has_fields(sample.examples):
        return islands()
    return FoldingSearch(sample, seed, max_errors, partial(digest, sample.examples, max_errors, None), islands)


def default_search(sample: Sample, oracle: Oracle | None, seed: int, options: Options) -> Search:
    """Drafts for text with a teacher. A run loads only what it needs."""
    start, tokens, symbols = options.start, options.tokens, sample.examples.symbols
    if start is not None and symbols_needed(start) not in (None, symbols):
        raise InputError(f"the start grammar has {start.symbols}, but the examples have {symbols}")
    untaught: Callable[[], Search] = partial(untaught_search, sample, oracle, seed, options)
    if oracle is None and not tokens:
        return untaught()

    from gramga.learner.masking import MaskedSearch
    from gramga.learner.text_method import TextSearch, is_text
    from gramga.learner.tokens.given import Given

    given = Given.of(tokens, start, sample.examples)
    if given.tokens:
        begin = partial(untaught_search, oracle=None, seed=seed, options=replace(options, start=None))
        untaught = partial(MaskedSearch, sample, given, begin)
    if oracle is None or not oracle.available or not (given.tokens or is_text(sample.examples)):
        return untaught()
    identity = partial(digest, sample.examples, options.max_errors, start, tokens)
    return TextSearch(sample, oracle, given, seed, identity, untaught)


def method_named(name: str, settings: dict[str, Any], options: Options) -> Method:
    seed = choose_seed(options.asked_seed)
    if name == "default":
        if settings:
            raise InputError(f"unknown setting {min(settings)!r}; the default method has none")
        return Method(KIND, seed, partial(default_search, seed=seed, options=options), FEW_EXAMPLES)

    from gramga.genetic import presets, saving
    from gramga.genetic.method import GeneticSearch

    if options.tokens or any(value is not None for value in (options.max_errors, options.start, options.executor)):
        raise InputError("max_errors, start, tokens and executor are for the default method")
    preset = presets.Preset.named(name, **settings)
    if name == presets.BUCKET_BRIGADE and options.checkpoint is not None:
        raise InputError(f"{name} has no checkpoints")
    return Method(saving.KIND, seed, partial(GeneticSearch, preset=preset, seed=seed, workers=options.workers))


def learn(
    positive: Examples | Iterable[corpus.Sample],
    negative: Iterable[corpus.Sample] | None = None,
    *,
    symbols: SymbolKind | None = None,
    seed: int | None = None,
    time_limit: float = 60,
    workers: int = 1,
    teacher: Teacher | None = None,
    max_queries: int = 250_000,
    max_errors: int | None = None,
    start: Grammar | None = None,
    tokens: Mapping[str, str] | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    progress: Callable[[Progress], object] | None = None,
    method: str = "default",
    **settings: Any,
) -> Result:
    """Learn a grammar. It stops by itself once further search looks pointless, or at the time limit.

    A few labels may be disbelieved, but no more than `max_errors`. `start` is a partial grammar to build on,
    and `tokens` names regular expressions for parts of the text. `checkpoint` is a file that is kept up to date,
    and resumed from if it exists. Any `method` but the default is a genetic algorithm from the papers, and takes
    the `settings` of its `Preset`.

    Whatever else ends a run is raised, with the best so far as `result`.
    """
    began = time.monotonic()
    if isinstance(positive, Examples) and (negative is not None or symbols is not None):
        raise InputError("an Examples already has its negatives and its kind of symbols")
    examples = (
        positive
        if isinstance(positive, Examples)
        else Examples(positive, () if negative is None else negative, symbols=symbols)
    )
    check_type("start", start, Grammar, "a Grammar")
    check_type("tokens", tokens, Mapping, "a dict of names and regular expressions")
    check_run_options(executor, checkpoint, progress, "checkpoint")
    options = Options(
        began,
        number_between("time_limit", time_limit, 0, math.inf),
        seed,
        whole_number("workers", workers, 1),
        None if max_errors is None else whole_number("max_errors", max_errors),
        start,
        dict(tokens or {}),
        executor,
        checkpoint,
        progress,
    )
    budget = whole_number("max_queries", max_queries)
    oracle = (
        None if teacher is None else SupervisedOracle(teacher, examples, options.workers, budget, options.time_limit)
    )
    return Run(method_named(method, settings, options), Sample.of(examples), oracle, options).result()
