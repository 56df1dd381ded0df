"""`gramga learn`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from gramga._support import signals
from gramga._support.threads import dask_executor
from gramga.cli import options as shared
from gramga.cli.options import counted, note
from gramga.cli.summary import summarise
from gramga.errors import GramgaError, InputError, TeacherError
from gramga.examples import Examples
from gramga.learner.method import symbols_needed
from gramga.learning import learn
from gramga.results import Interrupted, Progress, Result

SIZES = ("nonterminals", "rules", "max_body", "population", "generations")
PASSED = ("seed", "time_limit", "workers", "max_errors", "max_queries", "checkpoint", "method", "encoding", "fitness")
ROWS = ("mistakes", "conflicts", "contradicted", "faults")  # the fields of a result that JSON shows as objects


def configure(parser: ArgumentParser) -> None:
    shared.add_examples(parser)
    shared.add_seed(parser)
    shared.add_workers(parser)
    shared.add_output(parser)
    shared.add_json(parser)
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with diagrams, examples and counts")
    parser.add_argument("--time-limit", type=float, default=60, metavar="S", help="seconds (default: 60)")
    parser.add_argument("--max-errors", type=int, metavar="N", help="the most labels that may be disbelieved")
    parser.add_argument("--start", metavar="GRAMMAR", help="a partial grammar to build on")
    parser.add_argument(
        "--token", action="append", default=[], metavar="NAME=REGEX", help="a token of your own; may be repeated"
    )
    parser.add_argument("--checkpoint", metavar="FILE", help="save the search there, and resume from it")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the islands on this Dask cluster")
    shared.add_notation(parser, "start")
    group = shared.add_teacher(parser, "a teacher")
    group.add_argument("--max-queries", type=int, default=250_000, metavar="N", help="(default: 250000)")
    group = parser.add_argument_group("the papers' genetic algorithms")
    group.add_argument("--method", default="default", metavar="NAME", help="such as lankhorst, simple or hybrid")
    group.add_argument("--encoding", metavar="NAME", help="interval, symbolic or block")
    group.add_argument("--fitness", metavar="NAME", help="f1, f2, f3 or choubey")
    for size in SIZES:
        group.add_argument(f"--{size.replace('_', '-')}", type=int, metavar="N")


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.SpinnerColumn(), progress.TimeElapsedColumn(), progress.TextColumn("{task.description}"))
    display = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    display.start()
    try:
        task = display.add_task("starting")
        yield lambda best: display.update(
            task,
            description=f"best so far: {counted(best.errors, 'error')}, {counted(best.size, 'symbol')}"
            f"; {counted(best.evaluations, 'grammar')} tried",
        )
    finally:
        with suppress(OSError):  # the terminal may have hung up, and the result is still to be written
            display.stop()


def tokens_of(options: Namespace) -> dict[str, str]:
    tokens: dict[str, str] = {}
    for name, sign, pattern in (text.partition("=") for text in options.token):
        if not sign:
            raise InputError(f"--token takes NAME=REGEX, not {name!r:.60}")
        if tokens.setdefault(name, pattern) != pattern:
            raise InputError(f"--token gives {name} two patterns")
    return tokens


def outcome(examples: Examples, **settings: Any) -> tuple[Result, GramgaError | None]:
    """The result, and the error that ended the run. With no result, that is raised."""
    try:
        with live_progress() as report:
            return learn(examples, progress=report, **settings), None
    except (Interrupted, GramgaError) as ending:
        if ending.result is None:
            raise
        return ending.result, ending if isinstance(ending, GramgaError) else None


def write(result: Result, examples: Examples, as_json: bool, output: str | None) -> None:
    if as_json:
        rows = {name: [row._asdict() for row in getattr(result, name)] for name in ROWS}
        shared.emit_json(vars(result) | rows | {"grammar": str(result.grammar), "symbols": examples.symbols}, output)
    else:
        shared.emit(f"{result.grammar}\n", output)
    sys.stdout.flush()


def report(result: Result, ending: GramgaError | None, examples: Examples, options: Namespace) -> int:
    errors = [ending] if ending else []
    try:
        write(result, examples, options.json, options.output)
    except InputError as error:
        if options.output is None:
            raise
        write(result, examples, options.json, None)
        errors.append(InputError(f"{error}; the result went to standard output instead"))
    summarise(result, examples)
    for each in errors:
        note(f"gramga: error: {each}")
    return 3 if isinstance(ending, TeacherError) else 2 if errors else int(result.rejected_share > 1 / 2)


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.file, options.negative, options.checkpoint)
    if options.report is not None:
        shared.check_output(
            options.report, options.file, options.negative, options.checkpoint, options.start, options.output
        )
    settings = {name: value for name in (*PASSED, *SIZES) if (value := getattr(options, name)) is not None}
    settings["tokens"] = tokens_of(options)
    start = shared.load_grammar(options, "start") if options.start else None
    teacher = shared.teacher_of(options)
    examples = shared.load_examples(options, symbols_needed(start) if start else None)
    with ExitStack() as stack:
        executor = stack.enter_context(dask_executor(options.scheduler)) if options.scheduler else None
        stack.enter_context(signals.held())  # until the result is written
        try:
            result, ending = outcome(examples, start=start, teacher=teacher, executor=executor, **settings)
        except TeacherError as error:
            note(f"gramga: error: {error}")
            return 3
        status = report(result, ending, examples, options)
    if options.report is not None:
        from gramga.report import page

        shared.emit(page(result, examples), options.report)
    return status
