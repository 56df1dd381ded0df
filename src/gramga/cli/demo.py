"""`gramga demo`."""

from argparse import ArgumentParser, Namespace
from importlib.resources import as_file, files

from gramga.cli import learn
from gramga.cli.options import note


def configure(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    parser = ArgumentParser()
    learn.configure(parser)
    with as_file(files("gramga") / "data" / "json.txt") as path:
        note(f"gramga learn {path} --seed 1\n")
        return learn.run(parser.parse_args([str(path), "--seed", "1"]))
