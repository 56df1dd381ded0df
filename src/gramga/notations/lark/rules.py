"""From Lark's definitions to rules and patterns. Lark itself joins each pattern, so that its quirks are kept."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from lark import GrammarError, Token
from lark.lexer import Pattern, PatternStr
from lark.load_grammar import PrepareLiterals, TerminalTreeToPattern

from gramga._support import limits
from gramga.errors import InputError, choose
from gramga.grammar.expressions import Alternatives, Item, alternatives_of, choice, repeat, sequence
from gramga.notations.classes import parsed_pattern
from gramga.notations.lark.modules import Definition, Module
from gramga.notations.reading import at_line
from gramga.notations.text import SIGNS
from gramga.rules import Nonterminal, namer

JOINER: Any = TerminalTreeToPattern()
LITERALS: Any = PrepareLiterals()
MOST_INSTANCES = 10_000

Value = Definition | Nonterminal  # what a template may be given; a rule stays a definition until it is used


class Terminal(NamedTuple):
    pattern: str
    literal: str | None  # if it is one string
    named: bool
    place: str


def kind_of(node: Any) -> str:
    return str(node.type if isinstance(node, Token) else node.data)


def bounds_of(node: Any) -> tuple[int, int | None]:
    first, last = node.children[1], node.children[-1]
    least, most = SIGNS.get(first) or (int(first), int(last))
    if most is not None and most < least:
        raise InputError(f"~{least}..{most} has its bounds the wrong way round")
    return least, most


def literal_pattern(node: Any) -> Pattern:
    try:
        with warnings.catch_warnings(action="ignore"):
            made = LITERALS.literal(node) if isinstance(node, Token) else LITERALS.range(*node.children)
    except (GrammarError, ValueError) as error:
        cause = error.args[-1]
        raise InputError(f"cannot read {node!s:.60}: {getattr(cause, 'msg', cause)}") from None
    except AssertionError:
        raise InputError("each end of a range must be one character") from None
    pattern: Pattern = made.children[0]
    return pattern


class Located(Exception):
    """Carries an error that already names its line past the outer definitions."""


@contextmanager
def within(source: str, line: int) -> Iterator[None]:
    try:
        with at_line(source, line):
            yield
    except InputError as error:
        raise Located(error) from None


class Rules:
    """Those that the start rule leads to. In `bodies`, each terminal stands as a name, which `terminals` explains."""

    def __init__(self, module: Module, start: str) -> None:
        self.module, self.fresh = module, namer(module.definitions)
        self.bodies: dict[Nonterminal, Alternatives] = {}
        self.places: dict[Nonterminal, str] = {}
        self.terminals: dict[Nonterminal, Terminal] = {}
        self.patterns: dict[Definition, Pattern | None] = {}  # None while it is being made
        self.by_pattern: dict[Pattern, Nonterminal] = {}
        self.heads: dict[tuple[Definition, tuple[Value, ...]], Nonterminal] = {}
        self.unbuilt: list[tuple[Definition, tuple[Value, ...]]] = []
        self.instances = 0
        rules = {name: each for name, each in module.definitions.items() if not each.is_terminal}
        if not rules:
            raise InputError(f'{module.source}, line 1: there is no rule; a rule looks like start: "a" start?')
        try:
            with within(module.source, 1):
                self.head(choose("start rule", start, rules), ())
            for definition, arguments in self.unbuilt:
                self.build(definition, arguments)
            self.ignored = list(dict.fromkeys(map(self.ignore, module.ignored)))
        except Located as located:
            raise located.args[0] from None

    def head(self, definition: Definition, arguments: tuple[Value, ...]) -> Nonterminal:
        if not definition.parts:
            raise InputError(f"{definition.name} is only declared, and gramga cannot run the code that makes it")
        if len(arguments) != len(definition.parameters):
            raise InputError(f"{definition.name} takes {len(definition.parameters)} arguments, not {len(arguments)}")
        if (key := (definition, arguments)) not in self.heads:
            self.instances += bool(arguments)
            limits.check_limit(
                f"with {definition.name}, the number of uses of templates", self.instances, MOST_INSTANCES
            )
            name = self.fresh(f"{definition.name}_{arguments[0].name:.30}") if arguments else definition.name
            self.heads[key] = head = Nonterminal(name)
            if definition.is_terminal:
                self.heads[key] = self.terminal(self.pattern_of(definition, 0), definition.place, head)
            else:
                self.unbuilt.append(key)
        return self.heads[key]

    def terminal(self, pattern: Pattern, place: str, name: Nonterminal | None = None) -> Nonterminal:
        """One for each pattern, under the first name that it is given."""
        literal = pattern.value if isinstance(pattern, PatternStr) and not pattern.flags else None
        if pattern not in self.by_pattern:
            if not parsed_pattern(pattern.to_regexp()).getwidth()[0]:
                raise InputError(f"{name.name if name else pattern.raw!s:.60} can be empty, which Lark does not allow")
            wish = pattern.value.upper() if pattern.value.isascii() and pattern.value.isalpha() else "PATTERN"
            self.by_pattern[pattern] = head = name or Nonterminal(self.fresh(wish))
            self.terminals[head] = Terminal(pattern.to_regexp(), literal, bool(name), place)
        return self.by_pattern[pattern]

    def ignore(self, definition: Definition) -> Nonterminal:
        with within(definition.source, definition.line):
            node = definition.parts[0][0]
            while not isinstance(node, Token) and len(node.children) == 1 and node.data != "optional":
                (node,) = node.children
            if kind_of(node) == "TERMINAL":
                return self.head(self.module.find(node, self.module), ())
            return self.terminal(self.pattern_of(definition, 0), definition.place)

    def build(self, definition: Definition, arguments: tuple[Value, ...]) -> None:
        given = dict(zip(definition.parameters, arguments, strict=True))

        def value(node: Any, module: Module, depth: int) -> Value:
            limits.check_limit("the depth of nested templates", depth, 2 * limits.NESTING)
            if kind_of(node) in ("RULE", "TERMINAL"):
                return given.get(node) or self.module.find(node, module)
            if kind_of(node) != "instance":
                return self.terminal(literal_pattern(node), definition.place)
            template, *values = (value(child, module, depth + 1) for child in node.children)
            if not isinstance(template, Definition):
                raise InputError(f"{node.children[0]} is no template")
            return self.head(template, tuple(values))

        def item(node: Any, module: Module, depth: int) -> Item:
            limits.check_limit("the depth of nested groups", depth // 2, limits.NESTING)
            match kind_of(node):
                case "choice" | "sequence" as kind:
                    parts = [item(child, module, depth + 1) for child in node.children]
                    return choice(parts) if kind == "choice" else sequence(parts)
                case "optional":
                    return repeat(item(node.children[0], module, depth + 1), 0, 1)
                case "repeat":
                    return repeat(item(node.children[0], module, depth + 1), *bounds_of(node))
            with within(module.source, getattr(node, "meta", node).line):
                found = value(node, module, depth)
                return self.head(found, ()) if isinstance(found, Definition) else found

        head = self.heads[definition, arguments]
        with within(definition.source, definition.line):
            self.bodies[head] = alternatives_of(choice(item(node, module, 0) for node, module in definition.parts))
        self.places[head] = definition.place

    def pattern_of(self, definition: Definition, depth: int) -> Pattern:
        if not definition.is_terminal or not definition.parts:
            raise InputError(f"a terminal cannot use {definition.name}, which is no terminal with a pattern")
        if definition not in self.patterns:
            self.patterns[definition] = None
            with within(definition.source, definition.line):
                *extensions, (base, home) = definition.parts
                parts = [*extensions, *((node, home) for node in base.children)]
                self.patterns[definition] = either([self.pattern(node, module, depth + 1) for node, module in parts])
        if (pattern := self.patterns[definition]) is None:
            raise InputError(f"{definition.name} is used within itself, and a terminal cannot nest")
        return pattern

    def pattern(self, node: Any, module: Module, depth: int) -> Pattern:
        limits.check_limit("the depth of nested groups and terminals", depth, limits.NESTING)
        kind = kind_of(node)
        if kind in ("STRING", "REGEXP", "range"):
            return literal_pattern(node)
        if kind in ("RULE", "TERMINAL"):
            return self.pattern_of(module.find(node, module), depth)
        parts = [self.pattern(child, module, depth + 1) for child in node.children[: 1 if kind == "repeat" else None]]
        check_length(parts)
        if kind == "choice":
            return either(parts)
        if kind == "sequence":
            joined: Pattern = JOINER.expansion(parts)
        elif kind == "optional":
            joined = JOINER.maybe(parts)
        elif node.children[1] in SIGNS:
            joined = JOINER.expr([*parts, node.children[1]])
        else:
            joined = JOINER.expr([*parts, "~", *bounds_of(node)[: len(node.children) - 1]])
        return joined


def check_length(patterns: list[Pattern]) -> None:
    limits.check_limit("the length of a pattern", sum(len(each.value) for each in patterns), limits.LEXER_STATES)


def either(patterns: list[Pattern]) -> Pattern:
    """Lark puts the widest first."""
    check_length(patterns)
    for pattern in patterns:
        parsed_pattern(pattern.to_regexp())
    joined: Pattern = JOINER.expansions(patterns)
    return joined
