"""gramga's own grammar text: `S -> 'a' S 'b' |`, one head a line."""

import ast
import re
from collections.abc import Callable, Sequence

from gramga._support import limits
from gramga.errors import InputError
from gramga.rules import NAME, Body, Nonterminal, Rule, Symbol, SymbolKind, bodies_by_head, symbol_kind, terminals_of

TOKEN = re.compile(rf"""\s*(?:('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|({NAME.pattern})|(\|)|(\S))""")
ESCAPES = re.compile(r"""(?:[^\\]|\\[\\'"abfnrtvxuUN0-7])*+""")
MODE = re.compile(r"#\s*symbols:\s*(\S+)")
EMPTY_HINT = "the empty string is an empty alternative, as in S -> 'a' S |"


def read_terminal(literal: str) -> str:
    terminal = literal[1:-1]
    if not terminal:
        raise InputError(f"a terminal cannot be empty; {EMPTY_HINT}")
    if "\\" not in terminal:
        return terminal
    try:
        if ESCAPES.fullmatch(terminal):
            return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):
        pass
    raise InputError(f"{literal} has a bad escape; a backslash is written \\\\")


def read_line(line: str) -> list[Rule]:
    head, arrow, rest = line.partition("->")
    if not arrow or not NAME.fullmatch(head := head.strip()):
        raise InputError(f"expected a name, then ->, then its alternatives; found {line!r:.60}")
    bodies: list[list[Symbol]] = [[]]
    for literal, name, bar, stray in TOKEN.findall(rest):
        if stray in ("'", '"'):
            raise InputError(f"a terminal that opens with {stray} is not closed")
        if stray:
            raise InputError(f"unexpected {stray!r}; a terminal needs quotes, and a comment its own line")
        if bar:
            bodies.append([])
        else:
            bodies[-1].append(Nonterminal(name) if name else read_terminal(literal))
    return [Rule(Nonterminal(head), tuple(body)) for body in bodies]


def read_rules(text: str, source: str) -> tuple[list[Rule], SymbolKind | None]:
    """The rules, and the kind of symbols if the text states it. Errors name `source` and the line."""
    limits.check_limit(f"{source}: the length of the text", len(text), 16 * limits.GRAMMAR_SIZE)
    rules: list[Rule] = []
    lines: list[int] = []
    symbols = None
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))), 1):
        try:
            if mode := MODE.fullmatch(line):
                symbols = symbol_kind(mode[1])
            elif line and not line.startswith("#"):
                rules += read_line(line)
                lines += [number] * (len(rules) - len(lines))
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
    if not rules:
        raise InputError(f"{source}: there is no rule; a rule looks like S -> 'a' S 'b' |")
    heads = {head for head, _ in rules}
    for (_, body), number in zip(rules, lines, strict=True):
        for symbol in body:
            if isinstance(symbol, Nonterminal) and symbol not in heads:
                raise InputError(
                    f"{source}, line {number}: {symbol.name} has no rule; a terminal needs quotes, and {EMPTY_HINT}"
                )
    return rules, symbols


def write_plain(rules: Sequence[Rule], quote: Callable[[str], str]) -> list[str]:
    def alternative(body: Body) -> str:
        return "".join(f" {quote(symbol) if isinstance(symbol, str) else symbol.name}" for symbol in body)

    groups = bodies_by_head(rules).items()
    return [f"{head.name} ->{' |'.join(map(alternative, bodies))}" for head, bodies in groups]


def write_rules(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    mode = [] if symbols == symbol_kind(None, terminals_of(rules)) else [f"# symbols: {symbols}"]
    return "\n".join(mode + write_plain(rules, repr))
