"""What the population-based algorithms share: a history, and `run` on top of `step`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

from gramga.errors import whole_number
from gramga.genetic.encodings import Chromosomes, Encoding
from gramga.genetic.operators import hamming_distances
from gramga.grammar import Grammar

DIVERSITY_PAIRS = 1024


class Record(NamedTuple):
    generation: int
    best: float  # the fitness of the best grammar so far
    mean: float
    diversity: float  # the share of loci at which two individuals differ


def diversity(population: Chromosomes, encoding: Encoding) -> float:
    """Estimated on pairs half a population apart, which are unrelated because selection shuffles."""
    half = len(population) // 2
    count = min(half, DIVERSITY_PAIRS)
    distances = hamming_distances(population[:count], population[half : half + count], encoding)
    return int(distances.sum()) / (count * encoding.length)


class Evolution(ABC):
    history: list[Record]
    solved: bool  # the best grammar judges every example right, and under F3 generates only members

    @property
    @abstractmethod
    def best(self) -> Grammar: ...

    @abstractmethod
    def step(self) -> None:
        """Make one generation."""

    @property
    def generation(self) -> int:
        return len(self.history) - 1

    def run(
        self, generations: int, callback: Callable[[Self], object] | None = None, *, until_solved: bool = True
    ) -> Grammar:
        """Go on for up to that many more generations. A callback that returns True stops the run."""
        for _ in range(whole_number("generations", generations)):
            if until_solved and self.solved:
                break
            self.step()
            if callback and callback(self):
                break
        return self.best
