"""What a method of learning is given, and what it must offer to the run loop."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gramga._support.checkpoints import State
from gramga.errors import InputError
from gramga.examples import Examples
from gramga.grammar import Grammar
from gramga.results import Conflict

Indices = NDArray[np.int64]
Mapper = Callable[..., list[Any]]  # like `map`, on the run's workers, for a job that depends only on its arguments


class Sample(NamedTuple):
    """The examples to learn from: each string once, without those whose label is disputed."""

    examples: Examples
    firsts: Indices  # [example] its first copy
    distinct: Indices  # the first copies that are not set aside
    conflicts: tuple[Conflict, ...]

    @classmethod
    def of(cls, examples: Examples) -> Self:
        firsts, labels = examples.corpus.first_occurrences(), examples.labels
        dissenters = np.flatnonzero(labels != labels[firsts])
        disputed, places = np.unique(firsts[dissenters], return_index=True)
        whole = cls(examples, firsts, np.flatnonzero(firsts == np.arange(len(firsts))), ())
        sample = whole.without(disputed, list(map(examples.where, dissenters[places].tolist())))
        if not labels[sample.distinct].any():
            source = f"{examples.source}: " if examples.source else ""
            other = " that is not also labelled negative" if sample.conflicts else ""
            raise InputError(f"{source}there is no positive example{other} to learn from")
        return sample

    def without(self, disputed: Indices, dissenters: list[str]) -> Self:
        """`dissenters` are the places that give those examples the other label."""
        conflicts = list(self.conflicts)
        for index, other in zip(disputed.tolist(), dissenters, strict=True):
            text, own = self.examples.text(index), self.examples.where(index)
            conflicts.append(Conflict(text, own, other) if self.examples.labels[index] else Conflict(text, other, own))
        return self._replace(distinct=self.distinct[~np.isin(self.distinct, disputed)], conflicts=tuple(conflicts))

    def side(self, label: bool) -> Indices:
        """The distinct examples of one label, shortest first."""
        side: Indices = self.distinct[self.examples.labels[self.distinct] == label]
        return side[np.argsort(self.examples.corpus.lengths[side], kind="stable")]

    def weights(self) -> Indices:
        """[example] how often it occurs, in units of the median, so that copying the sample changes nothing."""
        counts, weights = np.bincount(self.firsts), np.zeros(len(self.firsts), np.int64)
        for side in filter(len, map(self.side, (True, False))):
            weights[side] = -(-counts[side] // np.sort(counts[side])[(len(side) - 1) // 2])
        return weights

    def weighted(self) -> Examples:
        """As many copies of each string as its weight, in their first order."""
        order = np.argsort(self.firsts, kind="stable")
        strings = self.firsts[order]
        earlier_copies = np.arange(len(order)) - np.searchsorted(strings, strings)
        return self.examples.take(np.sort(order[earlier_copies < self.weights()[strings]]))


class Search(Protocol):
    """A method at work. The loop keeps the time, saves, reports, and judges the grammar.

    A signal or the clock may end a step at any point, after which only `best` and the counts are read.
    After `NoMoreQuestions` or a `TeacherError`, the next step finds its oracle no longer `available`,
    and may raise `NoMoreQuestions` to end the run.
    """

    @property
    def seed(self) -> int: ...

    @property
    def evaluations(self) -> int: ...

    @property
    def left_out(self) -> int:
        """How many of the distinct examples it has not worked on."""

    @property
    def recall(self) -> float | None:
        """The share of unseen members that its best grammar should accept, if it can tell."""
        return None

    def wrap_up(self) -> None:
        """There will be no more steps, but there is a little time, and a few questions, to improve the best."""
        return

    def step(self, mapper: Mapper) -> str | None:
        """Work for a small part of a second. Return the reason to stop, if there is one."""

    def best(self) -> Grammar | None:
        """As it would be printed; None if there is none yet."""

    def state(self) -> State | None:
        """What `restore` needs, or None for now. Later steps must not change it.

        The loop reads "seed", and takes a "steps" of 0 to mean that nothing rests on the teacher's answers yet.
        """

    def restore(self, state: State) -> None:
        """Before the first step. Raises `checkpoints.mismatch()` for a state of other examples or settings."""
