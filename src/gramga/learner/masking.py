"""The user's tokens with no teacher: the search sees each as one character, which the result spells out again."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count, islice

from gramga._support.checkpoints import State
from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.grammar.classes import BYTES
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import Item, alternatives_of, choice, group, sequence, substituted
from gramga.learner.folding.reading import PRIVATE_USE
from gramga.learner.tokens.given import Given
from gramga.rules import CharClass, Nonterminal, namer
from gramga.search import Mapper, Sample, Search


class MaskedSearch(Search):
    def __init__(self, sample: Sample, given: Given, begin: Callable[[Sample], Search]) -> None:
        examples, self.given, self.symbols = sample.examples, given, sample.examples.symbols
        unused = (mask for mask in map(chr, count(ord(PRIVATE_USE))) if mask not in examples.alphabet)
        self.masks = list(islice(unused, len(given.tokens)))
        corpus = Corpus.pack([self.masked("".join(string)) for string in examples.corpus.unpack()], "characters")
        self.search = begin(Sample.of(Examples.from_corpus(corpus, examples.labels, "characters", examples.where)))

    @property
    def seed(self) -> int:
        return self.search.seed

    @property
    def evaluations(self) -> int:
        return self.search.evaluations

    @property
    def left_out(self) -> int:
        return self.search.left_out

    @property
    def recall(self) -> float | None:
        return self.search.recall

    def step(self, mapper: Mapper) -> str | None:
        return self.search.step(mapper)

    def state(self) -> State | None:
        return self.search.state()

    def restore(self, state: State) -> None:
        self.search.restore(state)

    def masked(self, text: str) -> str:
        parts = list(text)
        for token, start, end in self.given.matches(text):
            parts[start:end] = [self.masks[token], *[""] * (end - start - 1)]
        return "".join(parts)

    def unmasked(self, leaf: str | CharClass) -> Item:
        names: dict[str, Item] = dict(zip(self.masks, self.given.tokens, strict=True))
        if isinstance(leaf, str):
            return sequence(names.get(character, character) for character in leaf)
        rest = leaf - CharClass.of(self.masks)
        rest &= BYTES if self.symbols == "bytes" else rest
        return choice([*(name for mask, name in names.items() if mask in leaf), *[rest] * bool(rest)])

    def best(self) -> Grammar | None:
        if (found := self.search.best()) is None:
            return None
        syntax, tokens = found._syntax, self.given.tokens
        fresh = namer(head.name for head in (*syntax.rules, *tokens))
        leaves: dict[Item, Item] = {
            item: self.unmasked(item) for item in syntax.vocabulary if isinstance(item, str | CharClass)
        }
        heads = {head: Nonterminal(fresh(head.name)) if head in tokens else head for head in syntax.rules}
        rules = {heads[head]: substituted(group(bodies), leaves | heads) for head, bodies in syntax.rules.items()}
        whole = {head: alternatives_of(item) for head, item in (*rules.items(), *tokens.items())}
        return Grammar(readable(replace(syntax, rules=whole, symbols=self.symbols), {*tokens, *heads.values()}))
