"""`gramga learn`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from gramga._support.threads import dask_executor
from gramga.cli import options as shared
from gramga.cli.options import counted, note, shown
from gramga.errors import TeacherError
from gramga.examples import Examples
from gramga.learning import learn
from gramga.results import Interrupted, Progress, Result
from gramga.teachers import Command

LISTED = 20
SIZES = ("nonterminals", "rules", "max_body", "population", "generations")
REASONS = {
    "converged": "further search looked pointless",
    "time limit": "it reached the time limit",
    "generation limit": "it reached the last generation",
    "interrupted": "it was interrupted",
    "teacher failed": "the teacher failed",
}


def configure(parser: ArgumentParser) -> None:
    shared.add_examples(parser)
    shared.add_seed(parser)
    shared.add_workers(parser)
    shared.add_output(parser)
    shared.add_json(parser)
    parser.add_argument("--time-limit", type=float, default=60, metavar="S", help="seconds (default: 60)")
    parser.add_argument("--max-errors", type=int, metavar="N", help="the most labels that may be disbelieved")
    parser.add_argument("--start", metavar="GRAMMAR", help="a partial grammar to build on")
    parser.add_argument("--checkpoint", metavar="FILE", help="save the search there, and resume from it")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the islands on this Dask cluster")
    group = parser.add_argument_group("a teacher")
    group.add_argument("--teacher", metavar="COMMAND", help="reads a string on standard input; exit 0 accepts")
    group.add_argument("--teacher-timeout", type=float, default=10, metavar="S", help="for one answer (default: 10)")
    group.add_argument("--max-queries", type=int, default=50_000, metavar="N", help="(default: 50000)")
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
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("starting")
        yield lambda best: display.update(
            task,
            description=f"best so far: {counted(best.errors, 'error')}, {counted(best.size, 'symbol')}"
            f"; {counted(best.evaluations, 'grammar')} tried",
        )


def note_some(lines: list[str]) -> None:
    for line in lines[:LISTED]:
        note(f"  {line}")
    if len(lines) > LISTED:
        note(f"  and {len(lines) - LISTED:,} more, which --json lists")


def summarise(result: Result, examples: Examples) -> None:
    members = int(examples.labels.sum())
    note(f"Read {members:,} positive and {len(examples) - members:,} negative examples, as {examples.symbols}.")
    if result.conflicts:
        note(f"Set aside {counted(len(result.conflicts), 'string')} with both labels:")
        note_some([f"{shown(text)} is positive at {yes} and negative at {no}" for text, yes, no in result.conflicts])
    if not result.errors:
        note("The grammar fits every example.")
    elif not result.mistakes:
        note(f"The grammar fits every other example; it misjudges {result.errors:,} of those set aside.")
    else:
        note(f"The grammar does not fit every example: it misjudges {result.errors:,} of {len(examples):,}.")
        note_some(
            [f"{where}: {'rejects' if label else 'accepts'} {shown(text)}" for text, label, where in result.mistakes]
        )
    asked = f" and {counted(result.queries, 'question')}" if result.queries else ""
    note(
        f"Stopped because {REASONS[result.stop_reason]}, after {result.seconds:.1f} s, "
        f"{counted(result.evaluations, 'grammar')}{asked} (seed {result.seed})."
    )


def run(options: Namespace) -> int:
    shared.check_output(options.output, options.file, options.negative, options.checkpoint)
    start = shared.load_grammar(options.start) if options.start else None
    teacher = None if options.teacher is None else Command(options.teacher, options.teacher_timeout)
    examples = shared.load_examples(options)
    passed = (
        "seed",
        "time_limit",
        "workers",
        "max_errors",
        "max_queries",
        "checkpoint",
        "method",
        "encoding",
        "fitness",
    )
    settings: dict[str, Any] = {
        name: value for name in (*passed, *SIZES) if (value := getattr(options, name)) is not None
    }
    try:
        with (
            dask_executor(options.scheduler) if options.scheduler else nullcontext() as executor,
            live_progress() as report,
        ):
            result = learn(examples, start=start, teacher=teacher, executor=executor, progress=report, **settings)
    except Interrupted as interruption:
        result = interruption.result
    except TeacherError as error:
        if error.result is None:
            raise
        note(f"gramga: {error}")
        result = error.result
    if options.json:
        listed = {name: [row._asdict() for row in getattr(result, name)] for name in ("mistakes", "conflicts")}
        shared.emit_json(
            vars(result) | listed | {"grammar": str(result.grammar), "symbols": examples.symbols}, options.output
        )
    else:
        shared.emit(f"{result.grammar}\n", options.output)
    sys.stdout.flush()
    summarise(result, examples)
    return 0
