"""One deterministic automaton for a list of tokens, by Thompson's construction and subsets of its states."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gramga._support import limits
from gramga.errors import LimitError
from gramga.grammar.classes import partition
from gramga.grammar.expressions import END, START, Alternatives, Anchor, Group, Item, Repeat
from gramga.grammar.syntax import Token
from gramga.rules import CharClass, Nonterminal, Terminal

NO_TOKEN = -1


@dataclass(frozen=True)
class Dfa:
    """A token starts in state 0, or the text's first in `opening`. Those accept nothing and are never entered again."""

    alphabet: list[Terminal]  # disjoint; the number after the last stands for the end of the text
    moves: list[dict[int, int]]  # [state][letter] the next state
    accepts: list[int]  # [state] the first token that ends here, or NO_TOKEN
    altered: set[int]  # tokens that are not simply their patterns: they lose a tie, are lazy, or hold `^` or `$`
    opening: int = 0


class Nfa:
    """A state reads one of its `letters`, or if it has none, goes on at once to each of its `targets` in turn."""

    def __init__(self, tokens: Sequence[Token], definitions: Mapping[Nonterminal, Alternatives]) -> None:
        self.tokens, self.definitions, self.steps = tokens, definitions, 0
        self.reads: list[Terminal | Anchor | None] = []
        self.targets: list[list[int]] = []  # none, at the end of a token
        self.owners: list[int] = []  # [state] its token
        self.lazy: set[int] = set()  # the states at which a lazy repeat decides
        self.anchored: set[int] = set()  # the tokens that may hold `^` or `$`
        self.open: list[Nonterminal] = []
        self.starts = []
        for self.number, token in enumerate(tokens):
            self.open = [token.name] if token.name else []
            self.starts.append(self.either(token.alternatives, self.add(None, []), 0))

    def add(self, reads: Terminal | Anchor | None, targets: list[int]) -> int:
        self.reads.append(reads)
        self.targets.append(targets)
        self.owners.append(self.number)
        return len(self.reads) - 1

    def either(self, alternatives: Alternatives, after: int, depth: int) -> int:
        firsts = []
        for body in alternatives:
            firsts.append(after)
            for item in reversed(body):
                firsts[-1] = self.before(item, firsts[-1], depth + 1)
        return firsts[0] if len(firsts) == 1 else self.add(None, firsts)

    def before(self, item: Item, after: int, depth: int) -> int:
        """The state that reads the item and then goes on from `after`."""
        self.steps += len(item) if isinstance(item, str) else 1
        if self.steps > 5 * limits.LEXER_STATES or depth > limits.NESTING:
            raise self.tokens[self.number].error("is too large, or nests too deeply, for a lexer", LimitError)
        if isinstance(item, str):
            for character in reversed(item):
                after = self.add(character, [after])
            return after
        if isinstance(item, Group):
            return self.either(item.alternatives, after, depth)
        if isinstance(item, Repeat):
            return self.repeated(item, after, depth + 1)
        if isinstance(item, Anchor):
            self.anchored.add(self.number)
        if not isinstance(item, Nonterminal):
            return self.add(item, [after])
        if item in self.open:
            raise self.tokens[self.number].error(f"uses {item.name} within itself, and a token cannot nest")
        self.open.append(item)
        first = self.either(self.definitions[item], after, depth)
        self.open.pop()
        return first

    def repeated(self, item: Repeat, after: int, depth: int) -> int:
        first = once = after
        if item.most == 0:  # what it holds is never looked at
            self.anchored.add(self.number)
        for _ in range(1 if item.most is None else item.most - item.least):
            decision = self.add(None, [])
            once = self.before(item.item, decision if item.most is None else first, depth)
            self.targets[decision] += [after, once] if item.lazy else [once, after]
            self.lazy.update([decision] * item.lazy)
            first = decision
        looped = item.most is None and item.least > 0  # the loop's own copy serves as the first
        first = once if looped else first
        for _ in range(item.least - looped):
            first = self.before(item.item, first, depth)
        return first


class Subsets:
    """A *thread* is twice a state of the NFA, plus 1 once it has passed a lazy repeat.

    As in ANTLR, threads keep their order, and a token's end cuts off its later threads that have passed one.
    """

    def __init__(self, nfa: Nfa) -> None:
        self.nfa, self.steps = nfa, 0
        self.closures: dict[tuple[int, bool], list[int]] = {}
        self.ordered = {nfa.owners[state] for state in nfa.lazy}

    def spend(self, steps: int, states: int, threads: Sequence[int]) -> None:
        self.steps += steps
        if self.steps > limits.LEXER_STEPS or states > limits.LEXER_STATES:
            owners = [self.nfa.owners[thread >> 1] for thread in threads]
            cause = f"needs a lexer beyond the limit of {limits.LEXER_STATES:,} states or {limits.LEXER_STEPS:,} steps"
            raise self.nfa.tokens[max(set(owners), key=owners.count)].error(cause, LimitError)

    def closure(self, first: int, opening: bool = False) -> list[int]:
        """The threads that read or end, reached from this one without reading, in order."""
        if (first, opening) not in self.closures:
            found, seen, pending = [], set(), [first]
            while pending:
                if (thread := pending.pop()) not in seen:
                    seen.add(thread)
                    state = thread >> 1
                    reads = self.nfa.reads[state]
                    if self.nfa.targets[state] and (reads is None or (opening and reads == START)):
                        passed = thread & 1 | (state in self.nfa.lazy)
                        pending += [2 * target + passed for target in reversed(self.nfa.targets[state])]
                    else:
                        found.append(thread)
            self.spend(len(seen), 0, [first])
            self.closures[first, opening] = found
        return self.closures[first, opening]

    def subset(self, firsts: Sequence[int], opening: bool = False) -> tuple[int, ...]:
        owners, targets = self.nfa.owners, self.nfa.targets
        threads = [thread for first in firsts for thread in self.closure(first, opening)]
        self.spend(len(threads), 0, firsts)
        if not self.ordered:
            return tuple(sorted(set(threads)))
        kept, ended = {}, NO_TOKEN
        for thread in threads:
            owner = owners[thread >> 1]
            if not targets[thread >> 1]:
                ended = owner
            elif thread & 1 and owner == ended:
                continue
            kept[thread] = owner, 0 if owner in self.ordered else thread
        return tuple(sorted(kept, key=kept.__getitem__))


def determinised(tokens: Sequence[Token], definitions: Mapping[Nonterminal, Alternatives]) -> Dfa:
    nfa = Nfa(tokens, definitions)
    pieces = partition(reads for reads in nfa.reads if isinstance(reads, str | CharClass))
    numbers = {piece: n for n, piece in enumerate(dict.fromkeys(p for group in pieces.values() for p in group))}
    read: dict[object, list[int]] = {None: [], START: [], END: [len(numbers)]}
    read.update((terminal, [numbers[piece] for piece in group]) for terminal, group in pieces.items())
    letters = [read[reads] for reads in nfa.reads]
    subsets = Subsets(nfa)
    dfa = Dfa(list(numbers), [], [], subsets.ordered | nfa.anchored, int(START in nfa.reads))
    order = [subsets.subset([2 * start for start in nfa.starts], bool(state)) for state in range(dfa.opening + 1)]
    states: dict[tuple[int, ...], int] = {}
    after: dict[tuple[int, ...], int] = {}
    for threads in order:
        ends, moved = [], defaultdict(list)
        for thread in threads:
            if not (targets := nfa.targets[thread >> 1]):
                ends.append(nfa.owners[thread >> 1])
            for letter in letters[thread >> 1]:
                moved[letter].append(2 * targets[0] + (thread & 1))
        subsets.spend(len(threads) + sum(map(len, moved.values())), len(order), threads)
        if len(dfa.moves) <= dfa.opening:
            for token in (tokens[end] for end in ends if tokens[end].name):
                raise token.error("can be empty; write it with + and make its uses optional")
            dfa.altered.update(ends)
            ends = []
            moved.pop(len(numbers), None)
        dfa.accepts.append(ends[0] if ends else NO_TOKEN)
        dfa.altered.update(end for end in ends if end != ends[0])
        dfa.moves.append({})
        for letter, listed in moved.items():
            if (firsts := tuple(listed)) not in after:
                after[firsts] = states.setdefault(subset := subsets.subset(firsts), len(order))
                order += [subset] * (after[firsts] == len(order))
            dfa.moves[-1][letter] = after[firsts]
    return dfa
