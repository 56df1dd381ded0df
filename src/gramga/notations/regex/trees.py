"""A pattern as an expression, in which `Look` may also stand. Choices keep their order, and repeats their greed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.classes import ANY, BYTES, narrowed
from gramga.grammar.expressions import EMPTY, Group, Item, Repeat, alternatives_of, choice, group, repeat, sequence
from gramga.grammar.tidying import finished
from gramga.notations.classes import parsed_class, parsed_pattern
from gramga.rules import CharClass

ENGINE: Any = re  # for its parser and compiler, which have no stubs
UNBOUNDED = ENGINE._parser.MAXREPEAT
NOTHING = CharClass([])
CASED_BELOW = 0x20000  # no later character has another case
ANCHORS = {
    "AT_BEGINNING_STRING": r"(?<![\s\S])",
    "AT_END_STRING": r"(?![\s\S])",
    "AT_BEGINNING": r"\A",
    "AT_END": r"(?=\n?\Z)",
    "AT_BOUNDARY": r"(?<=\w)(?!\w)|(?<!\w)(?=\w)",
    # Before Python 3.14, \B fails in the empty text.
    "AT_NON_BOUNDARY": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)" + ("" if re.match(r"\B", "") else r"(?!\A\Z)"),
}
LINE_ANCHORS = ANCHORS | {"AT_BEGINNING": r"(?<![^\n])", "AT_END": r"(?![^\n])"}
REFUSED = {
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a conditional group",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat other than *+ or ++ of one character",
    "ASSERT": "a look-behind other than of one character",
    "ASSERT_NOT": "a look-behind other than of one character",
}


@dataclass(frozen=True)
class Look:
    """It reads nothing. Behind, its item is one character or class."""

    item: Any
    behind: bool
    positive: bool


def not_before(item: Item) -> Any:
    return Look(item, behind=False, positive=False)


@cache
def cased() -> tuple[str, CharClass]:
    characters = "".join(c for c in map(chr, range(CASED_BELOW)) if c.lower() != c or c.upper() != c)
    return characters, CharClass.of(characters)


def characters_of(kind: Any, value: Any, flags: int) -> CharClass:
    if kind.name == "ANY":
        return ANY if flags & re.DOTALL else ~CharClass.of("\n")
    found = parsed_class(value if kind.name == "IN" else [(kind, value)], bool(flags & re.ASCII))
    if not flags & re.IGNORECASE:
        return found
    matcher = ENGINE._compiler.compile(ENGINE._parser.SubPattern(ENGINE._parser.State(), [(kind, value)]), flags)
    return CharClass.of([found - cased()[1], *matcher.findall(cased()[0])])


def tree_of(pattern: str, flags: int = 0, of_bytes: bool = False) -> Item:
    def series(nodes: Iterable[tuple[Any, Any]], flags: int, depth: int) -> Item:
        limits.check_limit("the depth of the pattern", depth, limits.NESTING)
        return sequence(one(kind, value, flags, depth + 1) for kind, value in nodes)

    def one(kind: Any, value: Any, flags: int, depth: int) -> Any:
        match kind.name:
            case "LITERAL" if not flags & re.IGNORECASE and not of_bytes:
                return chr(value)
            case "LITERAL" | "NOT_LITERAL" | "IN" | "ANY":
                found = characters_of(kind, value, flags)
                return narrowed(found & BYTES if of_bytes else found)
            case "FAILURE":
                return NOTHING
            case "BRANCH":
                return group(body for nodes in value[1] for body in alternatives_of(series(nodes, flags, depth)))
            case "SUBPATTERN":
                _, added, removed, nodes = value
                removed |= (re.ASCII | re.UNICODE) & ~added if added & (re.ASCII | re.UNICODE) else 0
                return series(nodes, (flags | added) & ~removed, depth)
            case "AT":
                anchors = LINE_ANCHORS if flags & re.MULTILINE else ANCHORS
                return series(parsed_pattern(anchors[value.name]), flags & ~re.IGNORECASE, depth)
            case "ASSERT" | "ASSERT_NOT":
                item = series(value[1], flags, depth)
                if value[0] > 0 or isinstance(item, str | CharClass):
                    return Look(item, value[0] < 0, kind.name == "ASSERT")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                item, most = series(value[2], flags, depth), None if value[1] == UNBOUNDED else value[1]
                repeated = repeat(item, value[0], most, kind.name == "MIN_REPEAT")
                if kind.name != "POSSESSIVE_REPEAT":
                    return repeated
                if most is None and isinstance(item, str | CharClass):
                    return sequence([repeated, not_before(item)])
        raise InputError(f"cannot read {pattern:.60}: it holds {REFUSED.get(kind.name, kind.name)}")

    limits.check_limit("the length of a pattern", len(pattern), limits.LEXER_STATES)
    parsed = parsed_pattern(pattern, flags | re.ASCII * of_bytes)
    return series(parsed, parsed.state.flags, 0)


def without_looks(tree: Item) -> Item | None:
    """The plain expression that is left if every `Look` holds; None if that matches nothing."""

    def relaxed(item: Any) -> Item | None:
        if isinstance(item, Repeat):
            inner = relaxed(item.item)
            return EMPTY if inner == EMPTY else replace(item, item=inner) if inner else None if item.least else EMPTY
        if isinstance(item, Group):
            bodies = [list(map(relaxed, body)) for body in item.alternatives]
            kept = [sequence(filter(None, body)) for body in bodies if None not in body]
            return choice(kept) if kept else None
        return EMPTY if isinstance(item, Look) else item or None

    found = relaxed(tree)
    return found and finished(found, spelled=True)
