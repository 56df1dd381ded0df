"""`recognize`: many grammars against many strings."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramga._core import batch
from gramga._core.sources import GrammarList, Source
from gramga.corpus import Corpus, String, listed
from gramga.errors import InputError, InputTypeError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.parallel import map_on_threads, split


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
    order = np.argsort(corpus.lengths, kind="stable")
    size = batch.BLOCK_SIZE
    blocks = -(-len(order) // size)
    if grammars >= blocks:
        return [Job(first, last, order) for first, last in split(grammars, workers)]
    return [Job(0, grammars, order[first * size : last * size]) for first, last in split(blocks, workers)]


def grammar_list(grammars: Grammar | Iterable[Grammar]) -> list[Grammar]:
    found = list(grammars) if isinstance(grammars, Iterable) and not isinstance(grammars, str) else [grammars]
    for kind in set(map(type, found)):
        if not issubclass(kind, Grammar):
            raise InputTypeError(f"expected Grammar objects, not {kind.__name__}; see Grammar.from_text")
    return found  # type: ignore[return-value]


def recognize_corpus(source: Source, corpus: Corpus, workers: int = 1) -> Recognition:
    shape = source.count, len(corpus)
    accepted, prefix = np.empty(shape, np.uint8), np.empty(shape, np.int32)

    def run(job: Job) -> None:
        batch.run(source, job.first, job.last, corpus, job.chosen, accepted=accepted, prefix=prefix)

    map_on_threads(run, jobs(source.count, corpus, workers), workers)
    return Recognition(accepted.view(np.bool_), prefix)


def recognize(
    grammars: Grammar | Iterable[Grammar], strings: Examples | Iterable[String], *, workers: int = 1
) -> Recognition:
    """Whether each grammar accepts each string, and how far it reads. Unknown symbols are rejections."""
    grammars = grammar_list(grammars)
    if isinstance(strings, Examples):
        corpus = strings.corpus
    else:
        strings = listed(strings, "strings")
        kinds = {grammar.symbols for grammar in grammars if grammar.terminals}
        if len(kinds) > 1 and any(isinstance(string, str) for string in strings):
            raise InputError("some grammars read characters and some words; give each string as a tuple")
        corpus = Corpus.pack(strings, kinds.pop() if kinds else "characters")
    return recognize_corpus(GrammarList(grammars, corpus.alphabet), corpus, workers)
