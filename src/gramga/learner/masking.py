"""The user's tokens with no teacher: the islands see each as one character, which the result spells out again."""

from dataclasses import replace
from itertools import count, islice

from gramga.examples import Examples
from gramga.examples.corpus import Corpus
from gramga.grammar import Grammar
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import Item, alternatives_of, choice, group, sequence, substituted
from gramga.learner.method import DefaultSearch
from gramga.learner.tokens.given import Given
from gramga.rules import CharClass, Nonterminal, namer
from gramga.search import Sample

PRIVATE_USE = 0xF0000


class MaskedSearch(DefaultSearch):
    def __init__(self, sample: Sample, given: Given, *, seed: int, max_errors: int | None) -> None:
        examples, self.given, self.symbols = sample.examples, given, sample.examples.symbols
        unused = (mask for mask in map(chr, count(PRIVATE_USE)) if mask not in examples.alphabet)
        self.masks = list(islice(unused, len(given.tokens)))
        corpus = Corpus.pack([self.masked("".join(string)) for string in examples.corpus.unpack()], "characters")
        masked = Examples.from_corpus(corpus, examples.labels, "characters", examples.where)
        super().__init__(Sample.of(masked), None, seed=seed, max_errors=max_errors, start=None)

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
        return choice([*(name for mask, name in names.items() if mask in leaf), *[rest] * bool(rest)])

    def best(self) -> Grammar | None:
        if (found := super().best()) is None:
            return None
        syntax, tokens = found._syntax, self.given.tokens
        fresh = namer(head.name for head in (*syntax.rules, *tokens))
        leaves: dict[Item, Item] = {
            item: self.unmasked(item) for item in syntax.vocabulary if isinstance(item, str | CharClass)
        }
        heads = {head: Nonterminal(fresh(head.name)) if head in tokens else head for head in syntax.rules}
        rules = {heads[head]: substituted(group(bodies), leaves | heads) for head, bodies in syntax.rules.items()}
        whole = {head: alternatives_of(item) for head, item in (*rules.items(), *tokens.items())}
        return Grammar(readable(replace(syntax, rules=whole, symbols=self.symbols), tokens))
