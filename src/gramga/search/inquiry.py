"""Questions for a teacher: the grammar's own strings, and strings just outside it. All are of tokens."""

from array import array
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from numpy.random import Generator

from gramga._core import sampler
from gramga._core.search.chain import Chain
from gramga.analysis.sampling import mutants
from gramga.grammar import Grammar
from gramga.rules import completed, decode
from gramga.search.lexicon import Lexicon, Symbols
from gramga.search.lexing import Ask
from gramga.seeds import stream_seed

QUESTIONS = 150  # of each of the three kinds, in a round
LESSONS = 40  # wrong samples, and as many right ones, that become examples
SPELLINGS = 3  # that the teacher must accept, since one may be right by luck
WIDER_GRAMMARS = 400


class Findings(NamedTuple):
    members: list[Symbols]
    non_members: list[Symbols]
    surprises: int  # strings that the grammar misjudged


def token_grammar(code: bytes, lexicon: Lexicon) -> Grammar:
    return Grammar(completed(decode(array("i", code), lexicon.alphabet)), "words")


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


def from_wider_grammars(code: bytes, lexicon: Lexicon, longest: int, rng: Generator) -> Iterator[Symbols]:
    """Short strings that a mutation would add to the language."""
    chain, grammar = Chain(), token_grammar(code, lexicon)
    for _ in range(WIDER_GRAMMARS):
        mutant = chain.mutant(code, len(lexicon.alphabet), stream_seed(rng))
        if mutant and mutant[1]:
            strings = sorted(drawn(token_grammar(mutant[0], lexicon), 12, longest, rng), key=len)
            yield from islice((string for string in strings if not grammar.accepts(string)), 1)


def inquire(
    code: bytes, lexicon: Lexicon, members: Sequence[Symbols], known: Container[Symbols], ask: Ask, rng: Generator
) -> Findings:
    """`members` are in order of length."""
    grammar, spelt = token_grammar(code, lexicon), Grammar(lexicon.rules(code))
    longest = max(2 * len(members[len(members) // 2]), 20)

    def fresh(strings: Iterator[Symbols] | list[Symbols]) -> list[Symbols]:
        return [string for string in dict.fromkeys(strings) if string not in known]

    own = fresh([string for length in (longest // 2, longest, 2 * longest) for string in drawn(grammar, QUESTIONS // 3, length, rng)])
    verdicts = {string: ask(lexicon.spell(string, rng)) for string in own}
    wrong = sorted((string for string in own if not verdicts[string]), key=len)
    right = [string for string in own if verdicts[string]][:LESSONS]

    parents = [members[int(len(members) * draw**2)] for draw in rng.random(QUESTIONS // 2)]
    nearby = [*mutants(parents, lexicon.alphabet, rng), *islice(recombined(members, rng), QUESTIONS)]
    missed, outside = [], []
    for string in fresh([*nearby, *islice(from_wider_grammars(code, lexicon, longest, rng), QUESTIONS)]):
        spellings = [lexicon.spell(string, rng) for _ in range(SPELLINGS)]
        if not any(map(spelt.accepts, spellings)):
            (missed if all(map(ask, spellings)) else outside).append(string)
    return Findings(right + missed, wrong[:LESSONS] + outside[:: 1 + len(outside) // QUESTIONS], len(wrong) + len(missed))
