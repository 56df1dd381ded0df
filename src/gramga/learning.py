"""`learn`: checks the input, picks a method and drives it."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._support.files import PathLike
from gramga._support.seeds import choose_seed
from gramga.errors import InputError, InputTypeError, TeacherError, number_between, whole_number
from gramga.examples import Examples
from gramga.examples.corpus import String
from gramga.grammar import Grammar
from gramga.learner.driver import Driver
from gramga.learner.pipeline import Learner
from gramga.parsing.recognition import recognize
from gramga.results import Conflict, Interrupted, Mistake, Progress, Result
from gramga.rules import SymbolKind
from gramga.teachers import Oracle, Teacher

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Copies(NamedTuple):
    distinct: NDArray[np.int64]  # the first copy of each string that has one label
    repeats: NDArray[np.int64]  # [example] for a first copy, how often it occurs
    undisputed: NDArray[np.int64]  # every copy of those
    conflicts: tuple[Conflict, ...]


def count_copies(examples: Examples) -> Copies:
    firsts, labels = examples.corpus.first_occurrences(), examples.labels
    dissenters = np.flatnonzero(labels != labels[firsts])
    disputed, places = np.unique(firsts[dissenters], return_index=True)
    pairs = (
        sorted(pair, key=lambda index: not labels[index]) for pair in zip(disputed, dissenters[places], strict=True)
    )
    conflicts = tuple(Conflict(examples.text(yes), examples.where(yes), examples.where(no)) for yes, no in pairs)
    repeats = np.bincount(firsts, minlength=len(firsts))
    repeats[disputed] = 0
    distinct = np.flatnonzero(repeats)
    if not labels[distinct].any():
        source = f"{examples.source}: " if examples.source else ""
        other = " that is not also labelled negative" if conflicts else ""
        raise InputError(f"{source}there is no positive example{other} to learn from")
    return Copies(distinct, repeats, np.flatnonzero(repeats[firsts]), conflicts)


class Controls(NamedTuple):
    """The options that every method takes."""

    asked_seed: int | None  # a checkpoint of another seed is refused only if one was asked for
    seed: int
    deadline: float
    workers: int
    teacher: Teacher | None
    checkpoint: PathLike | None
    progress: Callable[[Progress], object] | None


class Outcome(NamedTuple):
    grammar: Grammar
    stop_reason: str
    seed: int
    evaluations: int
    queries: int
    failure: TeacherError | None


def by_default(
    examples: Examples,
    copies: Copies,
    controls: Controls,
    max_queries: int,
    max_errors: int | None,
    start: Grammar | None,
    executor: "Executor | None",
) -> Outcome:
    if start is not None and not isinstance(start, Grammar):
        raise InputTypeError(f"start must be a Grammar, not {type(start).__name__}")
    if start is not None and examples.symbols == "characters" and any(len(t) > 1 for t in start.terminals):
        raise InputError("the start grammar has words, but the examples have characters")
    bound = None if max_errors is None else whole_number("max_errors", max_errors)
    learner = Learner(examples, copies.distinct, copies.repeats, controls.seed, bound, start)
    oracle = None if controls.teacher is None else Oracle(controls.teacher, examples)
    driver = Driver(learner, oracle, whole_number("max_queries", max_queries), controls.deadline)
    reason = "interrupted"
    with suppress(KeyboardInterrupt):
        reason = driver.run(controls.workers, executor, controls.checkpoint, controls.asked_seed, controls.progress)
    return Outcome(learner.grammar(), reason, learner.seed, learner.evaluations, len(driver.answers), driver.failure)


def by_genetic(examples: Examples, controls: Controls, method: str, settings: dict[str, Any]) -> Outcome:
    from gramga.genetic import presets

    preset = presets.Preset.named(method, **settings)
    run: Any = preset.build(examples, controls.teacher, controls.seed, controls.workers)
    if controls.checkpoint is not None:
        run = presets.resumed(run, controls.checkpoint, controls.asked_seed)
    reason, failure = "interrupted", None
    try:
        with suppress(KeyboardInterrupt):
            reason = presets.drive(run, preset.generations, controls.deadline, controls.checkpoint, controls.progress)
    except TeacherError as error:
        failure = error
    queries = len(run.judge.oracle.answers) if run.judge.oracle else 0
    return Outcome(run.best.simplify(), reason, run.seed, len(run.history) * len(run.population), queries, failure)


def learn(
    positive: Examples | Iterable[String],
    negative: Iterable[String] | None = None,
    *,
    symbols: SymbolKind | None = None,
    seed: int | None = None,
    time_limit: float = 60,
    workers: int = 1,
    teacher: Teacher | None = None,
    max_queries: int = 50_000,
    max_errors: int | None = None,
    start: Grammar | None = None,
    executor: "Executor | None" = None,
    checkpoint: PathLike | None = None,
    progress: Callable[[Progress], object] | None = None,
    method: str = "default",
    **settings: Any,
) -> Result:
    """Learn a grammar. It stops by itself once further search looks pointless, or at the time limit.

    A few labels may be disbelieved, but no more than `max_errors`. `start` is a partial grammar to build on.
    `checkpoint` is a file that is kept up to date, and resumed from if it exists. Any `method` but the
    default is a genetic algorithm from the papers, and takes the `settings` of its `Preset`.
    """
    began = time.monotonic()
    if isinstance(positive, Examples) and (negative is not None or symbols is not None):
        raise InputError("an Examples already has its negatives and its kind of symbols")
    examples = (
        positive
        if isinstance(positive, Examples)
        else Examples(positive, () if negative is None else negative, symbols=symbols)
    )
    deadline = began + number_between("time_limit", time_limit, 0, math.inf)
    workers = whole_number("workers", workers, 1)
    copies = count_copies(examples)
    controls = Controls(seed, choose_seed(seed), deadline, workers, teacher, checkpoint, progress)
    if method == "default":
        if settings:
            raise InputError(f"unknown setting {min(settings)!r}; the default method has none")
        outcome = by_default(examples, copies, controls, max_queries, max_errors, start, executor)
    elif any(value is not None for value in (max_errors, start, executor)):
        raise InputError("max_errors, start and executor are for the default method")
    else:
        outcome = by_genetic(examples.take(copies.undisputed), controls, method, settings)

    wrong = recognize(outcome.grammar, examples, workers=workers).accepted[0] != examples.labels
    result = Result(
        outcome.grammar,
        int(wrong.sum()),
        "teacher failed" if outcome.failure else outcome.stop_reason,
        outcome.seed,
        tuple(
            Mistake(examples.text(index), bool(examples.labels[index]), examples.where(index))
            for index in copies.distinct[wrong[copies.distinct]].tolist()
        ),
        copies.conflicts,
        time.monotonic() - began,
        outcome.evaluations,
        outcome.queries,
    )
    if outcome.failure:
        outcome.failure.result = result
        raise outcome.failure
    if result.stop_reason == "interrupted":
        raise Interrupted(result)
    return result
