"""The tuned numbers of the folding learner."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Test:
    """When two tallies count as one."""

    tolerance: float  # nats of surprise
    patience: float  # observations, past which more of them count for ever less
    popularity: float = 0.5  # the weight of a cluster's size, in choosing among those that pass


@dataclass(frozen=True)
class Settings:
    nearly_all: float = 0.95
    few: int = 4  # observations show nothing
    doubt: float = 0.03  # the chance of a new value, below which a field has shown all that it takes
    longest_list: int = 12  # of words that are written out

    kinds: Test = Test(4, 15)  # of letters and escapes that may stand for each other
    states: Test = Test(5, 10)  # after the same symbol
    slots: Test = Test(4, 15)  # side by side in one automaton
    brackets: Test = Test(6, 8)  # the same pair in two places
    partings: int = 2  # rounds in which those are told apart
    operand_share: float = 0.6  # of all the ends of terms, that an operator must have had beside it
    home_share: float = 0.4  # of all terms lie in the brackets where a keyword must have been, to be an operator

    likeness: float = 0.55  # the share of each one's features that two bags must both have, to be pooled
    absence: float = 30  # nats of surprise that bar a symbol from a bag,
    pair_absence: float = 8  # a symbol from beside another,
    clause_absence: float = 2  # and a step from a clause
    copying: float = 14  # symbols that writing a state out may add to the grammar
    agreement: float = 0.6  # the share of their constant words that the lines of one template have in common

    most_symbols: int = 200_000  # of the members that are learned from at first
    most_members: int = 2_000
    held_out: float = 1 / 8  # of those, to measure the recall
    reviews: int = 4  # of all the other members


SETTINGS = Settings()
# For a sample whose non-members show that the usual grammar is too wide.
CAREFUL = replace(
    SETTINGS,
    doubt=0.1,
    kinds=Test(1, 100),
    states=Test(2, 100),
    slots=Test(1, 100),
    brackets=Test(1, 100),
    likeness=0.9,
)
