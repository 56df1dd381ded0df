"""`recognize`: many grammars against many strings."""

from collections.abc import Iterable, Sequence, Set
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core.batch import dispatch
from gramga._core.grammar.sources import GrammarList, Source
from gramga._core.grammar.terminals import TerminalMap
from gramga._core.stream.reader import Reader
from gramga._core.support.runtime import raise_if_stopped
from gramga._support import limits
from gramga._support.threads import map_on_threads, split
from gramga.errors import InputError, InputTypeError, whole_number
from gramga.examples import Examples
from gramga.examples.corpus import Corpus, Input, is_numbers, listed
from gramga.grammar import Grammar
from gramga.grammar.classes import least, union
from gramga.grammar.syntax import LAST_BYTE
from gramga.rules import LAST_CODE_POINT, Symbols, Terminal


class Recognition(NamedTuple):
    accepted: NDArray[np.bool_]  # [grammar, string]
    prefix: NDArray[np.int32]  # [grammar, string] symbols read before the parse is stuck


class Job(NamedTuple):
    """Grammars [first, last) against the chosen strings."""

    first: int
    last: int
    chosen: NDArray[np.int64]


def jobs(grammars: int, corpus: Corpus, workers: int) -> list[Job]:
    """Share a batch out by grammars, or by blocks of strings if there are more of those."""
    workers = whole_number("workers", workers, 1)
    order = np.argsort(corpus.lengths, kind="stable")
    size = dispatch.BLOCK_SIZE
    blocks = -(-len(order) // size)
    if grammars >= max(blocks, workers):
        return [Job(first, last, order) for first, last in split(grammars, workers)]
    size = size if blocks >= workers else 1
    parts = split(-(-len(order) // size), workers)
    return [Job(0, grammars, order[first * size : last * size]) for first, last in parts]


def grammar_list(grammars: Grammar | Iterable[Grammar]) -> list[Grammar]:
    found = list(grammars) if isinstance(grammars, Iterable) and not isinstance(grammars, str) else [grammars]
    for kind in set(map(type, found)):
        if not issubclass(kind, Grammar):
            raise InputTypeError(f"expected Grammar objects, not {kind.__name__}; see Grammar.from_text")
    return found


def recognize_corpus(source: Source, corpus: Corpus, workers: int = 1) -> Recognition:
    shape = source.count, len(corpus)
    limits.check_limit("the number of grammars times strings", source.count * len(corpus), limits.RESULT_CELLS)
    accepted, prefix = np.empty(shape, np.uint8), np.empty(shape, np.int32)

    def run(job: Job) -> None:
        dispatch.run(source, job.first, job.last, corpus, job.chosen, accepted=accepted, prefix=prefix)

    map_on_threads(run, jobs(source.count, corpus, workers), workers)
    return Recognition(accepted.view(np.bool_), prefix)


def terminal_numbers(terminals: Sequence[Terminal], corpus: Corpus) -> NDArray[np.int32]:
    """The corpus's symbols as places in `terminals`, or as the next number if none holds them."""
    numbers: NDArray[np.int32] = np.array(list(map(TerminalMap(terminals).number, corpus.alphabet)), np.int32)
    return numbers[corpus.codes]


def corpus_for(grammars: list[Grammar], strings: Iterable[Input]) -> Corpus:
    rows: Any = strings if is_numbers(strings, 2) else listed(strings, "strings")
    if is_numbers(rows, 2) or (rows and all(map(is_numbers, rows))):
        if len({grammar.terminals for grammar in grammars}) > 1:
            raise InputError("numbers stand for a grammar's terminals, and these grammars' terminals differ")
        return Corpus.from_numbers(rows, tuple(map(least, grammars[0].terminals if grammars else ())))
    kinds = {g.symbols for g in grammars if g.symbols != "characters" or g.has_classes or g.terminals}
    if len(kinds) > 1 and any(isinstance(string, str | bytes) for string in rows):
        raise InputError(f"some grammars read {min(kinds)} and some {max(kinds)}; give each string as a tuple")
    return Corpus.pack(rows, kinds.pop() if kinds else "characters")


def recognize(
    grammars: Grammar | Iterable[Grammar], strings: Examples | Iterable[Input], *, workers: int = 1
) -> Recognition:
    """Whether each grammar accepts each string, and how far it reads. Unknown symbols are rejections."""
    grammars = grammar_list(grammars)
    corpus = strings.corpus if isinstance(strings, Examples) else corpus_for(grammars, strings)
    return recognize_all(grammars, corpus, workers)


def recognize_all(grammars: list[Grammar], corpus: Corpus, workers: int = 1) -> Recognition:
    if len(grammars) == 1 and grammars[0].has_classes:  # the characters of one terminal count as one
        terminals = grammars[0].terminals
        corpus = Corpus((*map(least, terminals), ""), terminal_numbers(terminals, corpus), corpus.offsets)
    return recognize_corpus(GrammarList(grammars, corpus.alphabet), corpus, workers)


def scanned(grammar: Grammar, corpus: Corpus, workers: int) -> NDArray[np.bool_]:
    """A lexer reads text, so a string with a symbol that is no character, or no byte, is rejected unread."""
    of_bytes = grammar.symbols == "bytes"
    last = chr(LAST_BYTE if of_bytes else LAST_CODE_POINT)
    points = np.array([ord(s) if len(s) == 1 and s <= last else -1 for s in corpus.alphabet], "<i4")[corpus.codes]
    strays = np.flatnonzero(points < 0)
    points[strays] = 0
    text = points.astype(np.uint8).tobytes() if of_bytes else str(points.data, "utf-32-le", "surrogatepass")
    accepted = np.ones(len(corpus), np.bool_)
    accepted[np.searchsorted(corpus.offsets, strays, "right") - 1] = False

    def run(part: tuple[int, int]) -> None:
        for k, (start, end) in enumerate(pairwise(corpus.offsets[part[0] : part[1] + 1].tolist()), part[0]):
            raise_if_stopped()
            accepted[k] = accepted[k] and grammar.accepts(text[start:end])

    map_on_threads(run, split(len(corpus), whole_number("workers", workers, 1)), workers)
    return accepted


def verdicts(grammar: Grammar, corpus: Corpus, workers: int = 1) -> NDArray[np.bool_]:
    """[string] whether it is a member. Unlike prefix lengths, these need no plain rules of a grammar with a lexer."""
    if grammar._lexer:
        return scanned(grammar, corpus, workers)
    return recognize_all([grammar], corpus, workers).accepted.ravel()


def is_member(grammar: Grammar, string: Symbols) -> bool:
    """One of those verdicts."""
    return bool(scanned(grammar, Corpus.pack([string], "words"), 1)[0]) if grammar._lexer else grammar.accepts(string)


class Recognizer(Reader):
    """The incremental form: `feed` symbols, then ask for `complete`, `expected()` and `position`."""

    def __init__(self, grammar: Grammar) -> None:
        (grammar,) = grammar_list([grammar])
        super().__init__(grammar._scannerless, grammar.symbols)

    def expected(self) -> Set[str]:
        """The symbols that may come next. Where a class may, the set is a `CharClass`."""
        return union(super().expected())
