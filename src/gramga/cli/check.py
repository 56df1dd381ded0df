"""`gramga check`."""

import math
import warnings
from argparse import ArgumentParser, Namespace

import numpy as np

from gramga.cli import options as shared
from gramga.errors import GramgaWarning, InputError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.parsing.parser import Parser
from gramga.parsing.recognition import verdicts

EXPLAINED, RANKED = 50, 20


def configure(parser: ArgumentParser) -> None:
    shared.add_grammar(parser)
    shared.add_examples(parser)
    shared.add_workers(parser)
    shared.add_json(parser)
    parser.add_argument("--all", action="store_true", help=f"show every mistake, not just the first {EXPLAINED}")
    parser.add_argument("--rank", action="store_true", help="list the oddest strings first, whatever their labels")


def rank(grammar: Grammar, examples: Examples, options: Namespace) -> int:
    """A grammar with no weights gets them from these same strings."""
    from gramga.parsing.weighing import Scales

    strings = examples.strings()
    if not grammar._has_weights:
        with warnings.catch_warnings(action="ignore", category=GramgaWarning):  # non-members head the list
            grammar = grammar.weighted(strings) if any(map(grammar.accepts, strings)) else grammar
    total, excess = Scales(grammar).surprises(strings)
    order, outside = np.argsort(-excess, kind="stable").tolist(), int(np.isinf(total).sum())
    if options.json:
        bits = [[value if value < math.inf else None for value in column.tolist()] for column in (total, excess)]
        ranked = [
            {"text": examples.text(k), "where": examples.where(k), "surprise": bits[0][k], "excess": bits[1][k]}
            for k in order
        ]
        shared.emit_json({"examples": len(examples), "non_members": outside, "ranked": ranked})
        return int(bool(outside))
    listed = order if options.all else order[: min(outside, RANKED // 2)] + order[outside:]
    rows = [
        f"{excess[k]:+8.1f} {total[k]:8.1f}  {examples.where(k)}: {shared.shown(examples.text(k))}"
        for k in listed[: None if options.all else RANKED]
    ]
    shared.report("\n".join([f"{'excess':>8} {'bits':>8}", *rows]))
    rest = " (--all shows the rest)" if len(rows) < len(order) else ""
    shared.report(f"Of {shared.counted(len(examples), 'example')}, the grammar rejects {outside:,}{rest}.")
    return int(bool(outside))


def run(options: Namespace) -> int:
    grammar = shared.load_grammar(options)
    examples = shared.load_examples(options, grammar.symbols)
    if not len(examples):
        raise InputError(f"{examples.source}: there is no labelled example")
    if options.rank:
        return rank(grammar, examples, options)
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
