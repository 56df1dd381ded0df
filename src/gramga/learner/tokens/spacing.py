"""Where a format that skips white space needs some all the same, or allows none."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

from gramga.grammar.expressions import END, START, Item, Items
from gramga.learner.tokens.bisection import first_fault
from gramga.learner.tokens.patterns import DIGIT, LOWER, UNDERSCORE, UPPER
from gramga.rules import CharClass

if TYPE_CHECKING:
    from gramga.learner.tokens.lexed import LexedTokens

Joint = tuple[int, str | CharClass]  # a token, and what the text after it starts with

LETTER = LOWER | UPPER | UNDERSCORE
EDGE_PROBES = 3


def joint_of(token: int, following: str) -> Joint:
    return token, next((group for group in (LETTER, DIGIT) if following[0] in group), following[0])


def spaced_out(words: list[str]) -> list[str]:
    return [word + " " * ("\n" not in (word, after)) for word, after in pairwise([*words, "\n"])]


class Spacing:
    """What is barred becomes a token that no rule uses: it is longer than the right reading, so it wins."""

    def __init__(self, tokens: "LexedTokens") -> None:
        self.tokens, self.scanner = tokens, tokens.strict_scanner()
        self.may_touch: dict[Joint, bool] = {}
        for text in tokens.readings:
            lexemes = tokens.lexemes(text)
            for (token, _, end), (_, start, _) in pairwise(lexemes):
                self.may_touch.update({joint_of(token, text[start]): True} if end == start else {})
        self.seen = set(self.may_touch)

    def blame(self, text: str) -> None:
        """The teacher refuses the text, but accepts its lexemes spaced out. Bar the joint that is at fault."""
        lexemes = self.tokens.lexemes(text)
        spaced = spaced_out([text[start:end] for _, start, end in lexemes])
        actual = [text[one.start : after.start] for one, after in pairwise(lexemes)] + spaced[-1:]
        if actual != spaced and not self.is_member(actual) and self.is_member(spaced):
            (token, _, end), (_, start, _) = lexemes[(at := first_fault(spaced, actual, self.is_member)) : at + 2]
            if end == start and (joint := joint_of(token, text[start])) not in self.seen:
                self.may_touch[joint] = False

    def is_member(self, parts: list[str]) -> bool:
        return self.tokens.ask("".join(parts))

    def reads_as(self, words: list[str]) -> bool:
        text = "".join(words)
        return [text[start:end] for start, end in self.scanner.tokens(text)[1].tolist()] == words

    def check(self, strings: Iterable[str]) -> None:
        """Ask about the members with every space left out that has not been left out before."""
        for string in filter(None, strings):
            words = self.tokens.spelt(string)
            joints = [joint_of(ord(token), word) for token, word in zip(string, words[1:], strict=False)]
            spaced = spaced_out(words)
            while new := [
                at
                for at, joint in enumerate(joints)
                if joint not in self.may_touch and spaced[at] != words[at] and self.reads_as(words[at : at + 2])
            ]:
                tight = [words[at] if at in new else word for at, word in enumerate(spaced)]
                if self.is_member(tight):
                    self.may_touch.update({joints[at]: True for at in new})
                else:
                    self.may_touch[joints[first_fault(spaced, tight, self.is_member)]] = False

    def barred(self, leaves: Mapping[int, Item]) -> Iterator[Items]:
        tokens, texts = self.tokens, list(self.tokens.readings)[:EDGE_PROBES]
        space = tokens.skips[0]
        if not any(tokens.ask(f" {text}") for text in texts):
            yield START, space
        if not any(tokens.ask(f"{text} ") for text in texts):
            yield space, END
        lined = [text for text in tokens.readings if "\n" in text.strip()] if "\n" in tokens.literals else []
        if lined and not any("\n " in text for text in lined) and not tokens.ask(lined[0].replace("\n", "\n ")):
            yield "\n", space
        followers: dict[Item, list[str | CharClass]] = {}
        for (token, following), allowed in self.may_touch.items():
            followers.setdefault(leaves[token], []).extend([following] * (not allowed))
        yield from ((leaf, CharClass.of(barred)) for leaf, barred in followers.items() if barred)
