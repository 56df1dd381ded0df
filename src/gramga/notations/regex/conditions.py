"""Boolean functions of numbered variables, as reduced ordered decision diagrams (Bryant, 1986).

A *condition* is a number, and equal functions have equal numbers.
"""

import sys
from collections.abc import Callable

FALSE, TRUE = 0, 1


class Conditions:
    def __init__(self, spend: Callable[[int], None]) -> None:
        self.spend = spend
        # [condition] its least variable, and what it is if that holds, and if not
        self.nodes = [(sys.maxsize, FALSE, FALSE), (sys.maxsize, TRUE, TRUE)]
        self.numbers: dict[tuple[int, int, int], int] = {}
        self.choices: dict[tuple[int, int, int], int] = {}

    def node(self, variable: int, then: int = TRUE, otherwise: int = FALSE) -> int:
        if then == otherwise:
            return then
        if (key := (variable, then, otherwise)) not in self.numbers:
            self.numbers[key] = len(self.nodes)
            self.nodes.append(key)
        return self.numbers[key]

    def choose(self, test: int, then: int, otherwise: int) -> int:
        """`then if test else otherwise`, from which all other operations are made."""
        if test <= TRUE or then == otherwise:
            return then if test else otherwise
        if (then, otherwise) == (TRUE, FALSE):
            return test
        if (key := (test, then, otherwise)) not in self.choices:
            self.spend(4)
            least = min(self.nodes[part][0] for part in key)
            sides = [self.nodes[part][1:] if self.nodes[part][0] == least else (part, part) for part in key]
            held, failed = zip(*sides, strict=True)
            self.choices[key] = self.node(least, self.choose(*held), self.choose(*failed))
        return self.choices[key]

    def if_none_holds(self, condition: int) -> bool:
        while condition > TRUE:
            condition = self.nodes[condition][2]
        return condition == TRUE
