"""A grammar that does not nest, as one pattern for `re.fullmatch`."""

from collections import defaultdict
from collections.abc import Container
from contextlib import suppress

from gramga.errors import InputError, LimitError
from gramga.grammar.compaction import useful
from gramga.grammar.expressions import EMPTY, Group, Item, Repeat, group, nonterminals_in, walk
from gramga.grammar.facts import cycles
from gramga.grammar.lowering import lowered
from gramga.grammar.rewriting import spaced
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import finished, repeated
from gramga.notations.classes import category, write_class
from gramga.notations.regex.equations import Solver, Terms
from gramga.notations.regex.matching import explored
from gramga.notations.regex.reading import deterministic, fullmatcher
from gramga.notations.text import write_bounds
from gramga.notations.writing import check_text, without_lexer
from gramga.rules import CharClass, Nonterminal

SPECIAL = frozenset("\\.^$*+?{}[]|()")
SHORTHANDS = {rf"[{sign}\{c}]": f"\\{c.upper() if sign else c}" for c in "dsw" for sign in ("", "^")} | {r"[^\n]": "."}
READABLE = 200  # a longer pattern is worth trying to shorten
SHORTEST_DETOUR, DETOUR = 2000, 10  # a pattern that cannot backtrack may be this long, or this many times longer


def write_pattern(item: Item, of_bytes: bool = False) -> str:
    """Such that more may stand before and after it."""

    def character(c: str) -> str:
        if c.isprintable() and (c.isascii() or not of_bytes):
            return "\\" * (c in SPECIAL) + c
        return ascii(c)[1:-1]

    def options(item: Item) -> str:
        if not isinstance(item, Group):
            return written(item)
        return "|".join("".join(map(written, body)) for body in item.alternatives)

    def written(item: Item) -> str:
        if isinstance(item, str):
            return "".join(map(character, item))
        if isinstance(item, CharClass):
            text = write_class(item, of_bytes)
            return SHORTHANDS.get(text, text)
        if isinstance(item, Repeat):
            inner = item.item
            single = isinstance(inner, CharClass) or (isinstance(inner, str) and len(inner) == 1)
            return (written(inner) if single else f"(?:{options(inner)})") + write_bounds(item) + "?" * item.lazy
        if isinstance(item, Group):
            return f"(?:{options(item)})" if len(item.alternatives) > 1 else options(item)
        return r"\Z"

    return written(item)


def linear(item: Item, unknowns: Container[Nonterminal], step: int, solver: Solver) -> Terms | None:
    """The item as terms, if each unknown in it stands last (or first, if `step` is -1)."""

    def is_known(*items: Item) -> bool:
        return not any(used in unknowns for used in nonterminals_in([items]))

    if is_known(item):
        return {None: item}
    if isinstance(item, Repeat):
        return linear(group([(item.item,), ()]), unknowns, step, solver) if item.most == 1 else None
    if not isinstance(item, Group):
        return {item: EMPTY}
    options = defaultdict(list)
    for body in item.alternatives:
        *others, edge = body[::step] or [EMPTY]
        if not is_known(*others) or (terms := linear(edge, unknowns, step, solver)) is None:
            return None
        for unknown, rest in terms.items():
            options[unknown].append(solver.series([*others, rest][::step]))
    return {unknown: solver.either(each) for unknown, each in options.items()}


class Regular:
    """Rules that use each other embed none of themselves just if they all recur at the same end (Chomsky, 1959)."""

    def __init__(self, syntax: Syntax) -> None:
        """Refuse a grammar that nests. Its tokens count as terminals."""
        self.start, rules = syntax.start, useful(syntax)
        uses = {head: [used for used in nonterminals_in([(item,)]) if used in rules] for head, item in rules.items()}
        self.systems: list[tuple[dict[Nonterminal, Terms], int]] = []  # those that others use come first
        self.needed = {self.start}
        solver, empty = Solver(), dict[Nonterminal, Item]()
        for component in cycles({head: [head, *used] for head, used in uses.items()}):
            items = {head: solver.tidy(rules[head], empty) for head in component}
            self.needed.update(used for head in component for used in uses[head] if used not in items)
            parts = walk([tuple(items.values())])
            if rules[self.start] != self.start and all(isinstance(p, Group | Repeat) or p in items for p in parts):
                items = dict.fromkeys(component, EMPTY)  # with no terminal, they hold only the empty string
                empty |= items
            for step in (1, -1):
                system = {head: terms for head, item in items.items() if (terms := linear(item, items, step, solver))}
                if len(system) == len(items):
                    self.systems.append((system, step))
                    break
            else:
                place = syntax.place_of(head := component[0])
                raise InputError(f"{place}regex cannot express {head.name}, which nests within itself")

    def expression(self) -> Item | None:
        """None for the empty language."""
        solver, values = Solver(), dict[Nonterminal, Item]()
        for system, step in self.systems:
            filled = {h: {u: solver.tidy(item, values) for u, item in terms.items()} for h, terms in system.items()}
            for head in filter(self.needed.__contains__, system):
                if value := solver.solved(filled, head, step):
                    values[head] = value
        return values.get(self.start)


def with_white_space(syntax: Syntax) -> Item | None:
    """A grammar of words as an expression of characters."""
    check_text(syntax, "regex")
    gap, margin = repeated(category("s"), 1, None), repeated(category("s"), 0, None)
    rules = [(head, [gap if symbol == " " else symbol for symbol in body]) for head, body in spaced(lowered(syntax))]
    found = Regular(Syntax.of(rules, "characters")).expression()
    return found and Solver().series([margin, found, margin])


def unambiguous(item: Item, of_bytes: bool = False) -> str:
    """`re` tries every way to match, and an ambiguous pattern can have exponentially many."""
    direct = write_pattern(finished(item, spelled=True), of_bytes=of_bytes)
    with suppress(LimitError):
        backtracker = fullmatcher(item)
        explored(backtracker.starts(), backtracker.row)
        if (backtracker.ambiguous or len(direct) > READABLE) and (found := deterministic(backtracker)):
            safe = write_pattern(found, of_bytes=of_bytes)
            longest = max(SHORTEST_DETOUR, DETOUR * len(direct)) if backtracker.ambiguous else len(direct)
            return safe if len(safe) <= longest else direct
    return direct


def write(syntax: Syntax) -> str:
    """With no line end. For bytes, the pattern is ASCII, to be encoded."""
    try:
        regular = Regular(syntax)
        if syntax.symbols == "words":
            found = with_white_space(syntax)
        else:
            found = (Regular(without_lexer(syntax)) if syntax.tokens else regular).expression()
    except LimitError as error:
        raise LimitError(f"regex cannot express this grammar: {error}") from None
    return "(?!)" if found is None else unambiguous(found, syntax.symbols == "bytes") or "(?:)"
