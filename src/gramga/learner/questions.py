"""Questions for a teacher: the grammar's own strings, and strings just outside it. All are of tokens."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple

from numpy.random import Generator

from gramga._core.grammar import sampler
from gramga._core.learner.chain import Chain
from gramga._support.seeds import stream_seed
from gramga.grammar import Grammar
from gramga.grammar.sampling import mutants
from gramga.learner.tokens.lexicon import Lexicon
from gramga.oracle import Oracle
from gramga.rules import Symbols

QUESTIONS = 150  # of each kind, in a round
LESSONS = 40  # about as many answers of each kind become examples
SPELLINGS = 3  # that the teacher must accept, since one may be right by luck
WIDER_GRAMMARS = 400
PARSED = 100


class Findings(NamedTuple):
    members: list[Symbols]
    non_members: list[Symbols]
    surprises: int  # strings that the grammar misjudged


def drawn(grammar: Grammar, count: int, longest: int, rng: Generator) -> list[Symbols]:
    return sampler.sample(grammar, count, 0, longest, stream_seed(rng)) or []


def recombined(members: Sequence[Symbols], rng: Generator) -> Iterator[Symbols]:
    """Members with a stretch left out, doubled, alone, or replaced by a stretch of another."""

    def cut() -> tuple[Symbols, Symbols, Symbols]:
        member = members[int(len(members) * rng.random() ** 2)]
        start, end = sorted(rng.integers(len(member) + 1, size=2).tolist())
        return member[:start], member[start:end], member[end:]

    while True:
        before, stretch, after = cut()
        yield (before + after, before + 2 * stretch + after, stretch, before + cut()[1] + after)[rng.integers(4)]


def regrafted(grammar: Grammar, members: Sequence[Symbols], rng: Generator) -> Iterator[Symbols]:
    """Members in which the words under one node of the parse tree give way to, or follow, those under any other."""
    subtrees = []
    for member in filter(grammar.accepts, (members[k] for k in rng.permutation(len(members))[:PARSED])):
        position = 0
        for _, node in grammar.parse(member).walk():
            subtrees.append((member, position, position + (1 if isinstance(node, str) else len(node.leaves()))))
            position += isinstance(node, str)
    for host, donor in rng.integers(len(subtrees), size=(20 * QUESTIONS, 2)) if subtrees else ():
        (member, start, end), (other, first, last) = subtrees[host], subtrees[donor]
        yield member[:start] + other[first:last] + member[end if rng.random() < 0.8 else start :]


def from_wider_grammars(code: bytes, lexicon: Lexicon, longest: int, rng: Generator) -> Iterator[Symbols]:
    """Short strings that a mutation would add to the language."""
    chain, grammar = Chain(), lexicon.token_grammar(code)
    for _ in range(WIDER_GRAMMARS):
        mutant = chain.mutant(code, len(lexicon.alphabet), stream_seed(rng))
        if mutant and mutant[1]:
            strings = sorted(drawn(lexicon.token_grammar(mutant[0]), 12, longest, rng), key=len)
            yield from islice((string for string in strings if not grammar.accepts(string)), 1)


def inquire(
    code: bytes,
    lexicon: Lexicon,
    members: Sequence[Symbols],
    known: Container[Symbols],
    calm: int,
    oracle: Oracle,
    rng: Generator,
) -> Findings:
    """`members` are in order of length. The more `calm` rounds came before, the more it asks."""
    grammar, spelt = lexicon.token_grammar(code), Grammar(lexicon.rules(code))
    longest, count = max(2 * len(members[len(members) // 2]), 20), QUESTIONS * (1 + calm)

    def fresh(strings: Iterable[Symbols]) -> list[Symbols]:
        return [string for string in dict.fromkeys(strings) if string not in known]

    def reads_back(string: Symbols) -> bool:
        """A keyword that is part of a longer word is no keyword, and would only confuse the search."""
        return any(lexicon.read(lexicon.spell(string, rng)) == string for _ in range(SPELLINGS))

    own = fresh(
        string for length in (longest // 2, longest, 2 * longest) for string in drawn(grammar, count // 3, length, rng)
    )
    verdicts = dict(zip(own, oracle.ask_all([lexicon.spell(string, rng) for string in own]), strict=True))
    wrong = sorted((string for string in own if not verdicts[string]), key=len)
    right = [string for string in own if verdicts[string] and reads_back(string)]

    parents = [members[int(len(members) * draw**2)] for draw in rng.random(count // 2)]
    sources = (
        mutants(parents, lexicon.alphabet, rng),
        islice(recombined(members, rng), count),
        regrafted(grammar, members[: 1 + len(members) * 2 // 3], rng),
        from_wider_grammars(code, lexicon, longest, rng),
    )
    beyond = {}
    for string in fresh(s for source in sources for s in islice(filterfalse(grammar.accepts, source), count)):
        spellings = [lexicon.spell(string, rng) for _ in range(SPELLINGS)]
        if not any(map(spelt.accepts, spellings)):
            beyond[string] = spellings
    verdicts = dict(zip(beyond, oracle.accepts_all(beyond.values()), strict=True))
    outside = [string for string in beyond if not verdicts[string]]
    missed = [string for string in beyond if verdicts[string] and reads_back(string)]
    return Findings(
        right[: LESSONS // 2] + sorted(missed, key=len)[: 2 * LESSONS],
        wrong[:LESSONS] + outside[:: 1 + len(outside) // (2 * LESSONS)],
        len(wrong) + len(missed),
    )
