"""`gramga check`."""

from argparse import ArgumentParser, Namespace

import numpy as np

from gramga.cli import options as shared
from gramga.errors import InputError
from gramga.parsing.parser import Parser
from gramga.parsing.recognition import verdicts

EXPLAINED = 50


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    shared.add_examples(parser)
    shared.add_workers(parser)
    shared.add_json(parser)
    parser.add_argument("--all", action="store_true", help=f"show every mistake, not just the first {EXPLAINED}")


def run(options: Namespace) -> int:
    grammar = shared.load_grammar(options)
    examples = shared.load_examples(options, grammar.symbols)
    if not len(examples):
        raise InputError(f"{examples.source}: there is no labelled example")
    accepted, parser = verdicts(grammar, examples.corpus, options.workers), Parser(grammar)
    wrong = np.flatnonzero(accepted != examples.labels).tolist()
    if options.json:
        mistakes = [
            {"text": examples.text(k), "label": not accepted[k], "where": examples.where(k), "prefix": prefix}
            for k, prefix in zip(wrong, parser.stops(examples.corpus.take(np.array(wrong, np.intp))), strict=True)
        ]
        shared.emit_json({"examples": len(examples), "errors": len(wrong), "mistakes": mistakes})
        return int(bool(wrong))
    for k in wrong if options.all else wrong[:EXPLAINED]:
        if accepted[k]:
            shared.report(f"{examples.where(k)}: accepts the non-member {shared.shown(examples.text(k))}")
            continue
        error = parser.refusal(string := examples.corpus[k])
        shared.report(
            f"{examples.where(k)}: rejects a member; at symbol {error.position + 1} it expects {error.options}\n"
            f"{shared.with_caret(string, error.position, examples.symbols)}"
        )
    rest = " (--all shows the rest)" if len(wrong) > EXPLAINED and not options.all else ""
    verdict = f"misjudges {len(wrong):,} of" if wrong else "fits all"
    shared.report(f"The grammar {verdict} {shared.counted(len(examples), 'example')}{rest}.")
    return int(bool(wrong))
