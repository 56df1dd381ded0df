"""Tokens for the search to work on: keywords, classes of interchangeable symbols, or just the symbols."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from numpy.random import Generator

from gramga._core.learner.chain import normal_form
from gramga._core.support.runtime import raise_if_stopped
from gramga.grammar import Grammar
from gramga.rules import Nonterminal, Rule, Symbol, Symbols, completed, decode, encode


def runs(string: Symbols) -> list[Symbols]:
    """Each run of letters and digits, and each other symbol alone."""
    groups = ((joined, tuple(group)) for joined, group in groupby(string, str.isalnum))
    return [part for joined, group in groups for part in ([group] if joined else zip(group))]


def pieces(run: Symbols) -> list[Symbols]:
    """A run, cut where letters meet digits."""
    return [tuple(group) for _, group in groupby(run, str.isalpha)]


@dataclass(frozen=True)
class Lexicon:
    """Token k is written `str(k)`, and stands for any of `spellings[k]`.

    A keyword is read only where it fills a run of letters, so its characters may be in a class as well.
    """

    spellings: tuple[tuple[Symbols, ...], ...] = ()
    keywords: frozenset[int] = frozenset()
    repeated: frozenset[int] = frozenset()  # these stand for one or more of their spellings

    @classmethod
    def of(cls, classes: Iterable[Iterable[str]], keywords: Iterable[Symbols]) -> "Lexicon":
        words = [(keyword,) for keyword in sorted(keywords)]
        return cls((*words, *(tuple(zip(sorted(members))) for members in classes)), frozenset(range(len(words))))

    def extended(self, strings: Iterable[Symbols]) -> "Lexicon":
        """With a token of its own for each symbol of the strings that has none. Old tokens keep their numbers."""
        others = {part for string in strings for part in self.parts(string)} - self.tokens.keys()
        return replace(self, spellings=(*self.spellings, *((part,) for part in sorted(others)))) if others else self

    @cached_property
    def alphabet(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.spellings))))

    @property
    def is_ambiguous(self) -> bool:
        """Whether a string may be spelt from other tokens than it reads as."""
        return bool(self.keywords or self.repeated)

    @cached_property
    def keyword_tokens(self) -> dict[Symbols, str]:
        return {spelling: str(token) for token in self.keywords for spelling in self.spellings[token]}

    @cached_property
    def tokens(self) -> dict[Symbols, str]:
        """For what `parts` gives. A keyword of one letter is marked off from the letter by an empty symbol."""
        plain = (token for token in range(len(self.spellings)) if token not in self.keywords)
        return {spelling: str(token) for token in plain for spelling in self.spellings[token]} | {
            (*spelling, ""): token for spelling, token in self.keyword_tokens.items()
        }

    def parts(self, string: Symbols) -> Iterable[Symbols]:
        raise_if_stopped()
        if not self.keywords:
            return zip(string)
        known = self.keyword_tokens
        cut = (piece for run in runs(string) for piece in ([run] if run in known else pieces(run)))
        return [part for piece in cut for part in ([(*piece, "")] if piece in known else zip(piece))]

    def read(self, string: Symbols) -> Symbols:
        """A symbol that has no token reads as the empty name."""
        tokens = [self.tokens.get(part, "") for part in self.parts(string)]
        if not self.repeated:
            return tuple(tokens)
        repeated = set(map(str, self.repeated))
        return tuple(
            token for token, last in zip(tokens, ["", *tokens], strict=False) if token != last or token not in repeated
        )

    def spell(self, tokens: Symbols, rng: Generator) -> Symbols:
        options = (self.spellings[int(token)] for token in tokens)
        chosen = (each[int(draw * len(each))] for each, draw in zip(options, rng.random(len(tokens)), strict=True))
        return tuple(symbol for spelling in chosen for symbol in spelling)

    def merged(self, groups: Sequence[Sequence[int]]) -> "Lexicon":
        """One token for each group. A group holds only keywords, or none."""
        spellings = tuple(tuple(each for token in group for each in self.spellings[token]) for group in groups)
        return Lexicon(spellings, frozenset(k for k, group in enumerate(groups) if group[0] in self.keywords))

    def code(self, rules: Sequence[Rule]) -> bytes | None:
        """Rules over this plain lexicon's symbols as a candidate, or None if they cannot be one."""
        code, _, terminals = encode(rules)
        tokens = [int(token) for token in self.read(terminals)]
        return normal_form(array("i", (n if n >= 0 else ~tokens[~n] for n in array("i", code))).tobytes())

    def token_grammar(self, code: bytes) -> Grammar:
        return Grammar(completed(decode(array("i", code), self.alphabet)), "words")

    def rules(self, code: bytes, every_token: bool = False) -> list[Rule]:
        """A grammar of tokens as a grammar of symbols, with one nonterminal for each class, or for every token."""
        named = [token for token, spellings in enumerate(self.spellings) if every_token or len(spellings) > 1]

        def written(symbol: Symbol) -> tuple[Symbol, ...]:
            if not isinstance(symbol, str):
                return (symbol,)
            if int(symbol) in self.repeated:
                return (Nonterminal(f"Run{symbol}"),)
            spellings = self.spellings[int(symbol)]
            return (Nonterminal(f"Token{symbol}"),) if every_token or len(spellings) > 1 else spellings[0]

        rules = completed(decode(array("i", code), self.alphabet))
        rules = [Rule(head, tuple(part for symbol in body for part in written(symbol))) for head, body in rules]
        for token in sorted(self.repeated):
            run, one = Nonterminal(f"Run{token}"), Nonterminal(f"Token{token}")
            rules += [Rule(run, (one,)), Rule(run, (run, one))]
        return rules + [Rule(Nonterminal(f"Token{k}"), spelling) for k in named for spelling in self.spellings[k]]
