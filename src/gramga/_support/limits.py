"""The stated limits. Each is far above real use, and is checked before the work that it guards."""

import os

from gramga.errors import LimitError

FILE_BYTES = 1_000_000_000
EXAMPLES = 20_000_000
STRING_LENGTH = 100_000_000
CORPUS_SYMBOLS = 1_000_000_000
GRAMMAR_SIZE = 2_000_000
NESTING = 100  # of groups and repeats in one rule, or of the rules that one token draws on
LEXER_STATES = 100_000
LEXER_STEPS = 10_000_000  # in making the lexer, or in folding it into plain rules
SAMPLE_LENGTH = 100_000
LEARNED_ALPHABET = 30_000
RESULT_CELLS = 1_000_000_000  # grammars times strings in one `recognize`
COMPARED_STRINGS = 500_000  # members of one length


def check_limit(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise LimitError(f"{what} is {amount:,}, above the limit of {limit:,}")


def check_memory(what: str, needed: int) -> None:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > installed:
        raise LimitError(f"{what} needs about {needed >> 20:,} MB, and this machine has {installed >> 20:,} MB")
