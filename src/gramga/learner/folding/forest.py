"""All the tokens of the samples in one row. Each has a *symbol*, which is a character, so that a row is a `str`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from gramga.learner.folding.reading import Token
from gramga.learner.folding.settings import Settings

EDGE = "\0"  # is no token's symbol


class Forest:
    """Each sample is the inside of a token of its own. A *place* is a token's number."""

    def __init__(self, trees: Iterable[list[Token]], settings: Settings) -> None:
        self.settings = settings
        self.tokens: list[Token] = []
        self.enclosers: list[int] = []
        self.samples: list[int] = []
        self.insides: dict[int, list[int]] = {}
        for number, tree in enumerate(trees):
            pending = [(Token("<sample>", inside=tree, closer=Token("")), len(self.tokens))]
            while pending:
                (token, encloser), at = pending.pop(), len(self.tokens)
                self.tokens.append(token)
                self.enclosers.append(encloser)
                self.samples.append(number)
                if encloser != at:
                    self.insides[encloser].append(at)
                if token.inside is not None:
                    self.insides[at] = []
                    pending += [(inner, at) for inner in reversed(token.inside)]
        self.follows_operand = [False] * len(self.tokens)
        self.number(token.kind for token in self.tokens)

    def number(self, roles: Iterable[Hashable]) -> None:
        """Give the tokens of each role a symbol of their own."""
        symbols: dict[Hashable, str] = {}
        self.text = "".join([symbols.setdefault(role, chr(len(symbols) + 1)) for role in roles])
        self.places: dict[str, list[int]] = defaultdict(list)
        for at, symbol in enumerate(self.text):
            self.places[symbol].append(at)

    def example(self, symbol: str) -> Token:
        return self.tokens[self.places[symbol][0]]

    def string(self, places: Iterable[int]) -> str:
        return "".join([self.text[at] for at in places])

    def strings(self) -> Iterator[tuple[int, str]]:
        """What each pair of brackets holds."""
        return ((at, self.string(inside)) for at, inside in self.insides.items())

    def texts(self, places: Iterable[int]) -> list[str]:
        """Each once for a sample, since one sample may repeat a word many times."""
        return [text for _, text in dict.fromkeys((self.samples[at], self.tokens[at].text) for at in places)]
