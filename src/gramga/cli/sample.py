"""`gramga sample`."""

import json
import random
import warnings
from argparse import ArgumentParser, Namespace
from contextlib import closing
from hashlib import sha1
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from gramga._support.files import writing
from gramga._support.seeds import choose_seed
from gramga.cli import options as shared
from gramga.errors import GramgaWarning, InputError
from gramga.examples import Examples
from gramga.fuzzing import gathered
from gramga.grammar import Grammar
from gramga.parsing.deriving import readable
from gramga.parsing.samples import members_among
from gramga.rules import join

USUAL_COUNT, LISTED = 10, 20
EXCLUDED = {  # the options that each has no use for
    "shortest": ("like", "cover"),
    "cover": ("like", "near_misses"),
    "folder": ("output", "json"),
}


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    parser.add_argument("-n", "--count", type=int, metavar="N", help=f"(default: {USUAL_COUNT}, or a whole cover)")
    parser.add_argument("--min-length", type=int, default=0, metavar="N", help="in symbols")
    parser.add_argument("--max-length", type=int, metavar="N")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--shortest", action="store_true", help="the first members by length, not random ones")
    kind.add_argument("--near-misses", action="store_true", help="non-members, one edit from a member")
    parser.add_argument("--cover", action="store_true", help="first use every alternative, and every nested pair")
    parser.add_argument("--like", metavar="FILE", help="mutate the seeds in this file or folder")
    parser.add_argument("--unique", action="store_true", help="no string twice")
    parser.add_argument("--folder", metavar="DIR", help="write each to a file there, named by its SHA-1")
    shared.add_seed(parser)
    shared.add_output(parser)
    shared.add_json(parser)
    shared.add_workers(parser)
    shared.add_reading(parser, "reading the seeds")
    shared.add_teacher(parser, "keeping only what a program accepts")


class Source:
    """Draws what the options ask for, and keeps what the teacher accepts and the output can hold."""

    def __init__(self, grammar: Grammar, options: Namespace) -> None:
        self.grammar, self.options, self.rng = grammar, options, random.Random(choose_seed(options.seed))
        self.lengths = {"min_length": options.min_length, "max_length": options.max_length}
        self.unique, self.teacher = bool(options.unique or options.folder), shared.teacher_of(options)
        self.seeds = None
        if options.like is not None:
            if not options.near_misses and self.lengths != {"min_length": 0, "max_length": None}:
                raise InputError("mutants are about as long as their seeds, so --like takes no range of lengths")
            self.seeds = members_among(grammar, shared.load_examples(options, grammar.symbols, options.like), "seeds")
        self.asked = self.refused = self.faults = self.with_line_ends = 0

    def draw(self, count: Any, seed: int | None, cover: bool = False) -> list[Any]:
        grammar, unique = self.grammar, self.unique
        if self.options.shortest:
            return grammar.shortest(count, **self.lengths)
        if self.options.near_misses:
            return grammar.near_misses(count, seed=seed, unique=unique, like=self.seeds, **self.lengths)
        if self.seeds:
            return grammar.mutate(self.seeds, count, seed=seed, unique=unique)
        return grammar.sample(count, seed=seed, unique=unique, cover=cover, **self.lengths)

    def accepted(self, strings: list[Any]) -> list[Any]:
        from gramga.oracle import Oracle

        assert self.teacher is not None
        oracle, kept = Oracle(self.teacher, Examples([], symbols=self.grammar.symbols), self.options.workers), []
        with closing(oracle.replies([readable(self.grammar, string) for string in strings])) as replies:
            for string, reply in zip(strings, replies, strict=True):
                kept += [string] * reply.accepted
                self.faults += bool(reply.fault)
                if reply.fault and self.faults <= LISTED:  # to someone who is fuzzing, these are the finds
                    shared.note(f"gramga: the teacher {reply.fault} on {string!r}")
        self.asked, self.refused = self.asked + len(strings), self.refused + len(strings) - len(kept)
        return kept

    def kept(self, strings: list[Any]) -> list[Any]:
        if strings and isinstance(strings[0], tuple) and not self.options.json:
            raise InputError("these strings have words with spaces in them; add --json")
        if not self.options.json and not self.options.folder:
            feed, back = (join(end, self.grammar.symbols) for end in "\n\r")
            self.with_line_ends += len(strings) - len(
                strings := [s for s in strings if feed not in s and back not in s]
            )
        return self.accepted(strings) if self.teacher else strings

    def strings(self) -> list[Any]:
        options = self.options
        count = USUAL_COUNT if options.count is None and not options.cover else options.count
        found = self.kept(drawn := self.draw(count, options.seed, options.cover))
        if len(found) < len(drawn) == count:
            with warnings.catch_warnings(action="ignore", category=GramgaWarning):
                if options.shortest:
                    found = self.kept(self.draw(16 * count + 256, None))[:count]
                else:
                    found = gathered(
                        lambda n: self.kept(self.draw(n, self.rng.getrandbits(63))), count, self.unique, found
                    )
        if drawn and not found:
            cause = "these strings hold line ends, so one a line would be unclear; add --json"
            raise InputError(f"the teacher accepts none of {self.asked:,} strings" if self.asked else cause)
        if self.with_line_ends:
            shared.note("gramga: strings with line ends are left out; --json and --folder have them too")
        if self.teacher:
            shared.note(f"The teacher refused {self.refused:,} of {shared.counted(self.asked, 'string')}.")
        if len(found) < len(drawn):
            shared.note(f"gramga: warning: only {len(found):,} of {len(drawn):,} strings could be kept")
        return found


def write_folder(strings: list[Any], folder: Path) -> None:
    """As libFuzzer names a corpus, so that no file of another's is lost."""
    with writing(folder):
        for string in strings:
            data = string if isinstance(string, bytes) else string.encode(errors="surrogatepass")
            (folder / sha1(data, usedforsecurity=False).hexdigest()).write_bytes(data)
    shared.note(f"Wrote {shared.counted(len(strings), 'file')} to {folder}.")


def run(options: Namespace) -> int:
    for name, others in EXCLUDED.items():
        for other in others:
            if getattr(options, name) and getattr(options, other):
                raise InputError(f"--{name} cannot be used with --{other.replace('_', '-')}")
    shared.check_output(options.output, options.grammar, options.like)
    grammar = shared.load_grammar(options)
    source = Source(grammar, options)
    if options.folder:
        with writing(folder := Path(options.folder)):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        write_folder(source.strings(), folder)
    elif options.json:
        strings = (str(string, "latin-1") if isinstance(string, bytes) else string for string in source.strings())
        shared.emit("".join(f"{json.dumps(string)}\n" for string in strings), options.output)
    else:
        end: Any = join("\n", grammar.symbols)
        shared.emit(end.join([*source.strings(), end[:0]]), options.output)
    return 0
