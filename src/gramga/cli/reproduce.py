"""`gramga reproduce`."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from gramga._support.threads import dask_executor
from gramga.cli import options as shared
from gramga.errors import InputError, import_extra, whole_number
from gramga.experiments import Row, choubey, lankhorst, run_study


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paper", choices=("lankhorst", "choubey"))
    parser.add_argument("--out", type=Path, metavar="DIR", help="write CSV and figures there, and resume from it")
    parser.add_argument("--runs", type=int, metavar="N", help="seeds for each task (default: the paper's)")
    parser.add_argument("--tomita", metavar="DIR", help="train on Tomita's own lists, tomita_1.txt to tomita_7.txt")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    shared.add_workers(parser)


def run(options: Namespace) -> int:
    settings: dict[str, Any] = {} if options.runs is None else {"runs": whole_number("runs", options.runs, 2)}
    if options.tomita:
        if options.paper != "lankhorst":
            raise InputError("--tomita is for lankhorst")
        settings["tomita"] = options.tomita
    import_extra("scipy", "experiments")
    if options.out:
        import_extra("matplotlib", "experiments")
        options.out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        executor = stack.enter_context(dask_executor(options.scheduler)) if options.scheduler else None
        console = Console(stderr=True)
        display = stack.enter_context(Progress(console=console, transient=True, disable=not console.is_terminal))
        bar = display.add_task(options.paper, total=None)

        def study(*plan: Any) -> list[Row]:
            rows = run_study(
                *plan,
                path=options.out and options.out / f"{options.paper}.jsonl",
                executor=executor,
                workers=options.workers,
                progress=lambda done, total: display.update(bar, completed=done, total=total),
            )
            for row in rows:
                if row["error"]:
                    shared.note(f"gramga: {row['method']} on {row['task']}, seed {row['seed']}, failed: {row['error']}")
            return rows

        report = (lankhorst if options.paper == "lankhorst" else choubey).reproduce(study, **settings)
    shared.emit("\n\n".join(map(str, report.tables.values())) + "\n")
    if options.out:
        report.save(options.out)
    return int(any(row["error"] for row in report.runs))
