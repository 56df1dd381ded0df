"""What `gramga learn` says of its result."""

import math
from collections.abc import Sequence

import numpy as np

from gramga.appraisal import resembling, typical
from gramga.cli.options import counted, note, shown
from gramga.examples import Examples
from gramga.results import TEACHER, Result
from gramga.rules import join

LISTED, SHOWN = 20, 4
WEIGHED, LONGEST = 50, 200  # members, and their length: the trees of long ones can take cubic time
TRUSTED_RECALL, FEW_MEMBERS = 0.9, 30
REASONS = {
    "converged": "further search looked pointless",
    "time limit": "it reached the time limit",
    "generation limit": "it reached the last generation",
    "query limit": "it had no questions left",
    "interrupted": "it was interrupted",
    "teacher failed": "the teacher failed",
    "error": "it met an error",
}


def note_list(heading: str, lines: Sequence[str]) -> None:
    """Nothing, if there are no lines."""
    if lines:
        note(heading)
    for line in lines[:LISTED]:
        note(f"  {line}")
    if len(lines) > LISTED:
        note(f"  and {len(lines) - LISTED:,} more, which --json lists")


def note_conflicts(result: Result) -> None:
    both = [
        f"{shown(text)} is positive at {yes} and negative at {no}"
        for text, yes, no in result.conflicts
        if TEACHER not in (yes, no)
    ]
    note_list(f"Set aside {counted(len(both), 'string')} with both labels:", both)
    disputed = [
        f"{yes}: it rejects {shown(text)}" if no == TEACHER else f"{no}: it accepts {shown(text)}"
        for text, yes, no in result.conflicts
        if TEACHER in (yes, no)
    ]
    note_list(f"Set aside {counted(len(disputed), 'example')} that the teacher labels otherwise:", disputed)


def fit(result: Result, examples: Examples) -> str:
    """It says "fits every example" only if nothing speaks against the grammar."""
    if result.mistakes:
        least = "at least " if result.unjudged else ""
        return f"The grammar does not fit every example: it misjudges {least}{result.errors:,} of {len(examples):,}."
    if result.unjudged or result.memorised or result.contradicted:
        which = "that was judged" if result.unjudged else "given"
        return f"The grammar misjudges no example {which}{', but for those set aside' if result.errors else ''}."
    if result.errors:
        return f"The grammar fits every other example; it misjudges {result.errors:,} of those set aside."
    return "The grammar fits every example."


def note_estimates(result: Result, examples: Examples) -> None:
    members = int(examples.labels.sum())
    if result.recall is not None:
        note(f"Recall: it should accept about {math.floor(100 * result.recall)}% of members that it has not seen.")
    if result.precision is not None:
        note(f"Precision: the teacher accepts {math.floor(100 * result.precision)}% of its fresh strings.")
    elif members < FEW_MEMBERS if result.recall is None else result.recall < TRUSTED_RECALL:
        note("The sample is too small to trust the grammar: more members would probably show more of the format.")


def note_typical(result: Result, examples: Examples) -> None:
    """Weighted by some members, or else a rare and short kind of string would be all that is shown."""
    grammar, lengths = result.grammar, examples.corpus.lengths
    short = np.flatnonzero(examples.labels & (lengths <= LONGEST))
    members = examples.take(short[:: len(short) // WEIGHED + 1]).strings()
    strings = resembling(grammar, list(filter(grammar.accepts, members)), SHOWN, result.seed)
    if not strings:
        drawn = typical(grammar, lengths[examples.labels], SHOWN, result.seed, LONGEST)
        strings = [join(string, examples.symbols) for string in drawn]
    note_list("Typical strings:", list(map(shown, strings)))


def summarise(result: Result, examples: Examples) -> None:
    members = int(examples.labels.sum())
    note(f"Read {members:,} positive and {len(examples) - members:,} negative examples, as {examples.symbols}.")
    note_conflicts(result)
    if result.left_out:
        note(f"The search left out {counted(result.left_out, 'distinct example')}, as too long or too many.")
    note(fit(result, examples))
    note_list(
        "Its mistakes:",
        [f"{where}: {'rejects' if label else 'accepts'} {shown(text)}" for text, label, where in result.mistakes],
    )
    if result.rejected_share > 1 / 2:
        note(f"It rejects most members: {result.rejected_share:.0%} of the distinct ones.")
    if result.unjudged:
        note(f"The last check ended early, and left {counted(result.unjudged, 'string')} unjudged: the longest.")
    note_list(
        f"It has memorised {counted(len(result.memorised), 'member')}, each as a rule of its own:",
        list(map(shown, result.memorised)),
    )
    against = sorted(result.contradicted, key=lambda answer: (answer.label, len(answer.text)))
    note_list(
        f"It goes against {len(result.contradicted):,} of the teacher's answers:",
        [f"{'rejects' if label else 'accepts'} {shown(text)}" for text, label, _ in against],
    )
    note_list(
        f"The teacher gave no sound answer to {counted(len(result.faults), 'question')}:",
        [f"{cause} on {shown(text)}" for text, cause in result.faults],
    )
    note_estimates(result, examples)
    note_typical(result, examples)
    for warning in result.warnings:
        note(f"gramga: warning: {warning}")
    asked = f" and {counted(result.queries, 'question')}" if result.queries else ""
    note(
        f"Stopped because {REASONS[result.stop_reason]}, after {result.seconds:.1f} s, "
        f"{counted(result.evaluations, 'grammar')}{asked} (seed {result.seed})."
    )
