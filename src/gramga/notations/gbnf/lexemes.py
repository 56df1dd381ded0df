"""Which parts of a grammar llguidance may read as lexemes, with no loss of members.

It makes a lexeme of each literal, each class, and each rule that leads to no recursion. Its lexer reads on while any
lexeme that the parser expects can, and never goes back. So a lexeme is *greedy* if it can read past the end of one
that is expected with it, itself included, into what may follow that one. Greedy lexemes are broken into their parts
until none is left. A single character is never greedy. Every estimate here errs towards breaking.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from gramga.errors import LimitError
from gramga.grammar.automata import Nfa, Subsets
from gramga.grammar.classes import set_bits
from gramga.grammar.expressions import Group, Item, Repeat, alternatives_of, group, walk
from gramga.grammar.facts import spread
from gramga.grammar.syntax import Token
from gramga.notations.descent import Definitions, with_parts
from gramga.notations.gbnf.leads import leads
from gramga.rules import CharClass, Nonterminal

LARGEST, DEEPEST = 5000, 40  # of a lexeme, with its repeats and rules written out
MOST_STEPS = 300_000  # in running all lexemes together
MOST_ROUNDS = 20


class Overlaps:
    """All lexemes run together, on the first bytes of characters. Sets of lexemes are bits, as sets of bytes are."""

    def __init__(self, lexemes: Sequence[Item], rules: Definitions) -> None:
        definitions = {head: alternatives_of(item) for head, item in rules.items()}
        self.nfa = nfa = Nfa([Token(None, ((lexeme,),)) for lexeme in lexemes], definitions)
        self.subsets = Subsets(nfa)
        self.firsts, self.nullable = [0] * len(lexemes), 0
        self.ties: list[set[int]] = [set() for _ in lexemes]  # [lexeme] the sets that match one text with it
        self.overruns = [defaultdict[int, int](int) for _ in lexemes]  # [lexeme][bytes] those that read on from its end
        self.exploding: int | None = None
        order, seen, steps = [self.closure(nfa.starts)], set(), 0
        for number, states in enumerate(order):
            ends, onward, moves = self.look(states)
            if not number:
                self.nullable = ends
                self.firsts = [onward[lexeme] for lexeme in range(len(lexemes))]
            for ended in set_bits(ends) if number else ():
                self.ties[ended].add(ends)
                for lexeme, bits in onward.items():
                    self.overruns[ended][bits] |= 1 << lexeme
            for following in map(self.closure, moves):
                steps += len(following)
                order += [following] * (following not in seen)
                seen.add(following)
            if steps > MOST_STEPS:
                self.exploding = Counter(nfa.owners[state] for state in states).most_common(1)[0][0]
                break

    def closure(self, states: Iterable[int]) -> frozenset[int]:
        return frozenset(thread >> 1 for state in states for thread in self.subsets.closure(2 * state))

    def look(self, states: Iterable[int]) -> tuple[int, dict[int, int], Iterable[list[int]]]:
        """The lexemes that end here, the bytes that each can read, and the states after each kind of byte."""
        ends, onward, targets = 0, defaultdict[int, int](int), defaultdict[int, list[int]](list)
        for state in sorted(states):
            if isinstance(reads := self.nfa.reads[state], str | CharClass):
                onward[self.nfa.owners[state]] |= leads(reads)
                targets[leads(reads)] += self.nfa.targets[state]
            else:
                ends |= 1 << self.nfa.owners[state]
        moves: dict[int, list[int]] = {-1: []}
        for bits, added in targets.items():
            cut = (pair for old, moved in moves.items() for pair in ((old & bits, moved + added), (old & ~bits, moved)))
            moves = {part: moved for part, moved in cut if part}
        return ends, onward, filter(None, moves.values())


class Network:
    """The parser's rules as one finite automaton over lexemes, in which a rule returns to any of its callers."""

    def __init__(self, rules: Definitions) -> None:
        self.fresh = count()
        self.ends = {head: (next(self.fresh), next(self.fresh)) for head in rules}
        self.lexemes: dict[Item, int] = {}
        self.reads: list[tuple[int, int, int]] = []  # from a place, a lexeme, to a place
        self.links: list[tuple[int, int]] = []  # that read nothing
        for head, item in rules.items():
            self.connect(item, *self.ends[head])

    def connect(self, item: Item, before: int, after: int) -> None:
        if isinstance(item, Group):
            for body in item.alternatives:
                places = [before, *(next(self.fresh) for _ in body)]
                for at, part in enumerate(body):
                    self.connect(part, places[at], places[at + 1])
                self.links.append((places[-1], after))
        elif isinstance(item, Repeat):
            first, last = next(self.fresh), next(self.fresh)
            self.connect(item.item, first, last)
            self.links += [(before, first), (last, after)]
            self.links += [(before, after)] * (not item.least) + [(last, first)] * (item.most != 1)
        elif isinstance(item, Nonterminal) and item in self.ends:
            self.links += [(before, self.ends[item][0]), (self.ends[item][1], after)]
        else:
            self.reads.append((before, self.lexemes.setdefault(item, len(self.lexemes)), after))

    def greedy(self, rules: Definitions) -> list[Item]:
        lexemes = list(self.lexemes)
        overlaps = Overlaps(lexemes, rules)
        if overlaps.exploding is not None:
            return [lexemes[overlaps.exploding]]
        links = self.links + [(a, b) for a, lexeme, b in self.reads if overlaps.nullable >> lexeme & 1]
        row = rows(links, [(a, tie, b) for a, lexeme, b in self.reads for tie in overlaps.ties[lexeme]])
        expected, ahead, earlier = defaultdict[int, int](int), defaultdict[int, int](int), defaultdict(list)
        for before, after in links:
            earlier[after].append(before)
        for before, lexeme, _ in self.reads:
            expected[row(before)] |= 1 << lexeme
            ahead[before] |= overlaps.firsts[lexeme]
        spread(ahead, earlier)
        found = 0
        for before, lexeme, after in self.reads:
            for bits, readers in overlaps.overruns[lexeme].items():
                found |= readers & expected[row(before)] if bits & ahead[after] else 0
        return [lexemes[number] for number in set_bits(found)]


def rows(links: Iterable[tuple[int, int]], moves: Iterable[tuple[int, int, int]]) -> Callable[[int], int]:
    """For each place, one that stands for all where the parser may be at the same time.

    Linked places are merged, and then those that one label leads to from one place: a congruence closure.
    """
    leaders: dict[int, int] = {}
    targets = defaultdict[int, dict[int, int]](dict)
    pending = [*links, *((targets[before].setdefault(label, after), after) for before, label, after in moves)]

    def leader(place: int) -> int:
        while place in leaders:
            leaders[place] = leaders.get(leaders[place], leaders[place])
            place = leaders[place]
        return place

    while pending:
        small, large = sorted(map(leader, pending.pop()), key=lambda place: len(targets[place]))
        if small != large:
            leaders[small] = large
            pending += [(targets[large].setdefault(label, to), to) for label, to in targets.pop(small).items()]
    return leader


class Cut:
    """`measures` has the rules that may be lexemes. A loop over a class is tried as one too, under a new name."""

    def __init__(self, rules: Definitions, flat: Iterable[Nonterminal], fresh: Callable[[str], str]) -> None:
        self.rules, self.fresh = dict(rules), fresh
        self.measures: dict[Nonterminal, tuple[int, int]] = {}
        for head in flat:
            if self.fits(rules[head]):
                self.measures[head] = self.measure(rules[head])
        self.broken: set[Item] = set()
        self.loops: dict[Item, Nonterminal] = {}
        self.all_broken = False

    def measure(self, item: Item) -> tuple[int, int]:
        """Its size and depth, written out."""
        if isinstance(item, Repeat):
            size, depth = self.measure(item.item)
            return size * (item.most or item.least + 1), depth + 1
        if isinstance(item, Group):
            parts = [self.measure(part) for body in item.alternatives for part in body]
            return sum(size for size, _ in parts), 1 + max((depth for _, depth in parts), default=0)
        if isinstance(item, Nonterminal):
            size, depth = self.measures.get(item, (LARGEST + 1, 0))
            return size, depth + 1
        return len(item) if isinstance(item, str) else 1, 0

    def fits(self, item: Item) -> bool:
        size, depth = self.measure(item)
        return size <= LARGEST and depth <= DEEPEST

    def shown(self, item: Item, owner: Nonterminal, used: list[Item]) -> Item:
        """As the parser sees it. Its leaves are added to `used`."""
        if isinstance(item, Repeat) and item.most != 1 and not self.all_broken and self.is_run(item):
            if item not in self.loops:
                self.loops[item] = Nonterminal(self.fresh(f"{owner.name}_run"))
                self.rules[self.loops[item]], self.measures[self.loops[item]] = item, self.measure(item)
            if self.loops[item] not in self.broken:
                item = self.loops[item]
        if isinstance(item, Group | Repeat):
            return with_parts(item, lambda part: self.shown(part, owner, used))
        if isinstance(item, str) and (self.all_broken or item in self.broken):
            return group([item])
        used.append(item)
        return item

    def is_run(self, loop: Repeat) -> bool:
        return any(isinstance(part, CharClass | Nonterminal) for part in walk([(loop,)])) and self.fits(loop)

    def is_lexeme(self, head: Nonterminal) -> bool:
        return head in self.measures and head not in self.broken and not self.all_broken

    def parser_rules(self, start: Nonterminal) -> tuple[Definitions, bool]:
        """And whether any of their lexemes may be longer than a character."""
        found, used, long = {}, list[Item]([start]), False
        for item in used:
            if isinstance(item, Nonterminal) and not self.is_lexeme(item) and item not in found:
                found[item] = self.shown(self.rules[item], item, used)
            long = long or (
                self.is_lexeme(item) if isinstance(item, Nonterminal) else type(item) is str and len(item) > 1
            )
        return found, long

    def settled(self, start: Nonterminal) -> Definitions:
        """The rules that are no lexemes, once no lexeme is greedy."""
        for _ in range(MOST_ROUNDS):
            rules, long = self.parser_rules(start)
            try:
                greedy = Network(rules).greedy(self.rules) if long else []
            except LimitError:
                break
            if not greedy:
                return rules
            self.broken.update(greedy)
        self.all_broken = True
        return self.parser_rules(start)[0]
