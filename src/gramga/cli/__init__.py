"""The `gramga` command. Each subcommand is a module here with `configure(parser)` and `run(options)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from gramga import __version__
from gramga.errors import GramgaError

COMMANDS = {
    "learn": "learn a grammar from a file of examples",
    "check": "list the examples that a grammar misjudges",
    "sample": "print members of a grammar's language, or near misses",
    "parse": "print a string's parse tree, or where the parse stops",
    "compare": "find the shortest string on which two grammars differ",
    "export": "write a grammar for another tool",
    "reproduce": "rerun a paper's experiments",
    "bench": "measure the recogniser on this machine",
    "demo": "learn a JSON-like grammar from examples that come with gramga",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads that gramga never uses
    parser = argparse.ArgumentParser("gramga", description="Learn a context-free grammar from examples.")
    parser.add_argument("--version", action="version", version=f"gramga {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in arguments[:1]:  # only the chosen command is imported
            command = import_module(f"gramga.cli.{name}")
            command.configure(subparser)
            subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GramgaError, OSError) as error:
        print(f"gramga: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
