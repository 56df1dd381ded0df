"""What `re.match` finds, as automata: the first match in the order of backtracking, which need not be the longest.

Whether a match ends at some place depends on the text after it, since look-aheads read on and a preferred way may
yet succeed. So each end has a *guard*: a state of a second automaton, which judges the rest of the text.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

from gramga.errors import LimitError
from gramga.grammar.automata import Dfa
from gramga.grammar.classes import ANY, partition
from gramga.grammar.expressions import Group, Item, Repeat
from gramga.grammar.guards import minimised
from gramga.notations.regex.conditions import FALSE, TRUE, Conditions
from gramga.notations.regex.trees import Look, not_before
from gramga.rules import Terminal

K = TypeVar("K", bound=Hashable)
Threads = tuple[tuple[int, int], ...]  # places in the program, best first, each with a condition on the text ahead
Behind = frozenset[Terminal]  # those of the look-behinds' terminals that hold the last character

AT_END = not_before(ANY)
MATCHED = 0  # the place at which every pattern and look-ahead ends
DEAD = 0  # the state with no thread
ALWAYS, NEVER = 0, 1  # guards; the next one allows only the end of the text
MOST_STEPS = 3_000_000  # each kind of work is weighted by about what it costs


class Read(NamedTuple):
    terminal: Terminal
    after: int


class Test(NamedTuple):
    look: Look
    entry: int  # of a look-ahead's own program
    after: int


@dataclass
class Loop:
    """As in `re`, a round that reads nothing is the last."""

    number: int  # the copies of a counted repeat share it
    body: int | None
    after: int
    lazy: bool


def explored(starts: Iterable[K], row: Callable[[K], Iterable[K]]) -> tuple[dict[K, int], list[list[int]]]:
    """A number for each state that the starts lead to, and for each the numbers of its row."""
    order = list(dict.fromkeys(starts))
    numbers, table = {state: number for number, state in enumerate(order)}, []
    for state in order:
        targets = list(row(state))
        for target in targets:
            if target not in numbers:
                numbers[target] = len(order)
                order.append(target)
        table.append([numbers[target] for target in targets])
    return numbers, table


def numbered(values: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]


class Backtracker:
    """Runs all ways at once. In a condition, the variable p says that the text ahead matches from the `Read` at p."""

    def __init__(self, trees: Sequence[Item], others: Iterable[Terminal] = ()) -> None:
        """Its letters also tell the `others` apart."""
        self.steps, self.ambiguous = 0, False  # whether two ways have been seen to meet
        self.program: list[Read | Test | Loop | list[int]] = [[]]
        self.conditions = Conditions(self.spend)
        self.entries, self.at_end = [self.before(tree, MATCHED) for tree in trees], self.before(AT_END, MATCHED)
        reads = {place: step.terminal for place, step in enumerate(self.program) if isinstance(step, Read)}
        behind = {step.look.item for step in self.program if isinstance(step, Test) and step.look.behind}
        pieces = partition([*reads.values(), *behind, *others])
        self.alphabet = pieces[ANY]
        numbers = {piece: number for number, piece in enumerate(self.alphabet)}
        letters = {terminal: frozenset(map(numbers.__getitem__, group)) for terminal, group in pieces.items()}
        self.letters = {place: letters[terminal] for place, terminal in reads.items()} | {MATCHED: frozenset[int]()}
        self.behind = [frozenset(t for t in behind if letter in letters[t]) for letter in range(len(numbers))]
        for method in (self.threads, self.succeeds, self.derived, self.ending, self.row):
            setattr(self, method.__name__, cache(method))

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise LimitError(f"its automaton takes over {MOST_STEPS:,} steps to build")

    def add(self, step: Read | Test | Loop | list[int]) -> int:
        self.program.append(step)
        return len(self.program) - 1

    def before(self, item: Any, after: int) -> int:
        """The place that matches the item and then goes on from `after`."""
        self.spend(15)
        if isinstance(item, Look):
            return self.add(Test(item, MATCHED if item.behind else self.before(item.item, MATCHED), after))
        if isinstance(item, Repeat):
            return self.repeated(item, after)
        if isinstance(item, Group):
            return self.add([self.series(body, after) for body in item.alternatives])
        return self.series(item, after) if isinstance(item, str) and len(item) > 1 else self.add(Read(item, after))

    def series(self, items: Sequence[Any], after: int) -> int:
        for item in reversed(items):
            after = self.before(item, after)
        return after

    def repeated(self, item: Repeat, after: int) -> int:
        loop = Loop(len(self.program), None, after, item.lazy)
        first = self.add(loop)
        if item.most is None:
            loop.body = self.before(item.item, first)
        for _ in range(item.least, item.most or 0):
            first = self.add(Loop(loop.number, self.before(item.item, first), after, item.lazy))
        return self.series([item.item] * item.least, first)

    def threads(self, first: int, behind: Behind) -> Threads:
        """The places that read or end, reached from this one without reading."""
        found, seen, pending = [], set(), [(first, TRUE, frozenset[int]())]
        while pending:
            place, condition, entered = way = pending.pop()
            self.ambiguous |= way in seen
            if way in seen or condition == FALSE:
                continue
            seen.add(way)
            self.spend(2)
            step = self.program[place]
            if place == MATCHED or isinstance(step, Read):
                found.append((place, condition))
            elif isinstance(step, Test):
                holds = int(step.look.item in behind) if step.look.behind else self.succeeds(step.entry, behind)
                sides = (condition, FALSE) if step.look.positive else (FALSE, condition)
                pending.append((step.after, self.conditions.choose(holds, *sides), entered))
            elif isinstance(step, Loop):
                ways = [(step.after, condition, entered - {step.number})]
                if step.body is not None and step.number not in entered:
                    ways.insert(0 if step.lazy else 1, (step.body, condition, entered | {step.number}))
                pending += ways
            else:
                pending += [(target, condition, entered) for target in reversed(step)]
        return tuple(found)

    def decided(self, threads: Threads, by_reading: int) -> int:
        """The condition that the first thread to succeed ends here; if it reads on instead, `by_reading`."""
        result, choose = FALSE, self.conditions.choose
        for place, condition in reversed(threads):
            if place == MATCHED:
                result = choose(condition, TRUE, result)
            else:
                result = choose(choose(condition, self.conditions.node(place), FALSE), by_reading, result)
        return result

    def succeeds(self, first: int, behind: Behind) -> int:
        return self.decided(self.threads(first, behind), TRUE)

    def ending(self, threads: Threads) -> int:
        return self.decided(threads, FALSE)

    def derived(self, condition: int, letter: int) -> int:
        """What the condition asks of the text after that letter."""
        if condition <= TRUE:
            return condition
        self.spend(1)
        place, then, otherwise = self.conditions.nodes[condition]
        if letter not in self.letters[place]:
            return self.derived(otherwise, letter)
        holds = self.succeeds(self.program[place].after, self.behind[letter])  # type: ignore[union-attr]
        return self.conditions.choose(holds, self.derived(then, letter), self.derived(otherwise, letter))

    def ranked(self, threads: Sequence[tuple[int, int]]) -> Threads:
        """A thread lives only where no better one has its place, or has matched."""
        kept, choose = [], self.conditions.choose
        taken = {MATCHED: FALSE}
        self.spend(2 * len(threads))
        for place, condition in threads:
            self.ambiguous |= taken.get(place, FALSE) != FALSE
            if condition := choose(taken[MATCHED], FALSE, choose(taken.get(place, FALSE), FALSE, condition)):
                kept.append((place, condition))
                taken[place] = choose(condition, TRUE, taken.get(place, FALSE))
        return tuple(kept)

    def starts(self, behind: Behind = frozenset()) -> tuple[Threads, ...]:
        return tuple(self.ranked(self.threads(entry, behind)) for entry in self.entries)

    def row(self, threads: Threads) -> list[Threads]:
        """[letter] the threads after it."""
        self.spend(20 + len(self.alphabet) // 4)
        moved: list[list[tuple[int, int]]] = [[] for _ in self.alphabet]
        for place, condition in threads:
            for letter in self.letters[place]:
                left = self.derived(condition, letter)
                onward = self.threads(self.program[place].after, self.behind[letter])  # type: ignore[union-attr]
                moved[letter] += [(target, self.conditions.choose(left, more, FALSE)) for target, more in onward]
        return [self.ranked(group) if group else () for group in moved]


class Matches:
    """Minimal automata for some patterns. A *context* is what their look-behinds make of the character before."""

    def __init__(self, backtracker: Backtracker) -> None:
        self.alphabet = backtracker.alphabet
        try:
            self.tabulate(backtracker)
        except RecursionError:
            raise LimitError("too many of its alternatives can follow one match") from None

    def tabulate(self, runner: Backtracker) -> None:
        letters = range(len(self.alphabet))
        starts = {behind: runner.starts(behind) for behind in (frozenset[Terminal](), *set(runner.behind))}
        contexts = dict(zip(starts, numbered(starts.values()), strict=True))
        after = [contexts[behind] for behind in runner.behind]
        states, table = explored(
            [((), 0), *((threads, 0) for group in starts.values() for threads in group)],
            lambda state: [(t, context if t else 0) for t, context in zip(runner.row(state[0]), after, strict=True)],
        )
        conditions, rows = explored(
            [TRUE, FALSE, runner.succeeds(runner.at_end, frozenset()), *(runner.ending(t) for t, _ in states)],
            lambda condition: [runner.derived(condition, letter) for letter in letters],
        )
        at_end = [ALWAYS if runner.conditions.if_none_holds(condition) else NEVER for condition in conditions]
        kinds, rows = minimised(rows, at_end)
        verdicts = dict(zip(kinds, at_end, strict=True))
        ends = [(kinds[conditions[runner.ending(threads)]], context) for threads, context in states]
        ends = [(guard, 0 if guard == NEVER else context) for guard, context in ends]
        guards = {key: n for n, key in enumerate(dict.fromkeys([*((guard, 0) for guard in range(len(rows))), *ends]))}
        merged, self.moves = minimised(table, numbered(ends))
        # [guard][letter] the next guard, and last, ALWAYS or NEVER for the end of the text
        self.rows = [[*rows[guard], verdicts[guard]] for guard, _ in guards]
        self.contexts = [context for _, context in guards]  # [guard]; 0 is also that of the start of the text
        self.leaves = {state: guards[end] for state, end in zip(merged, ends, strict=True)}  # if the match ends there
        self.starts = {contexts[b]: [merged[states[t, 0]] for t in group] for b, group in starts.items()}  # [context]

    def letters_in(self, dfa: Dfa) -> list[int]:
        """[letter] its number in `dfa`, whose letters must be no finer, or -1."""
        pieces = partition([*self.alphabet, *dfa.alphabet])
        numbers = {piece: number for number, letter in enumerate(dfa.alphabet) for piece in pieces[letter]}
        return [numbers.get(pieces[letter][0], -1) for letter in self.alphabet]
