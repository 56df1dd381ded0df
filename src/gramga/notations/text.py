"""gramga's own grammar text: `S -> 'a' S 'b' |`, with groups, repeats, classes and `%` lines."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.expressions import (
    END,
    START,
    Alternatives,
    Group,
    Item,
    Repeat,
    Tallied,
    Tally,
    Weight,
    group,
    repeat,
)
from gramga.grammar.syntax import Syntax, Token
from gramga.grammar.weights import OTHERS, any_number_of, tallied, weight
from gramga.notations.classes import read_class, write_class
from gramga.rules import NAME, CharClass, Nonterminal, SymbolKind, symbol_kind

LITERAL = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
CLASS = r"\[\^?+\]?+(?:[^\]\\]|\\.)*+\]"
BOUNDS = r"(?:[?*+]|\{(?:[0-9]{1,18},?[0-9]{0,18}|,[0-9]{1,18})\})\??"
NUMBER = r"[0-9.]++(?:e[+-]?[0-9]++)?"
ENTRY = re.compile(rf"({LITERAL}|[0-9]{{1,18}}|\*):({NUMBER})")
TALLY = rf"<(?:\s*+(?:{LITERAL}|[0-9]{{1,18}}|\*):{NUMBER})++\s*+>"
PIECE = re.compile(rf"\s*+(?:({LITERAL}|{NAME.pattern}|[|()^$]|{CLASS}|{BOUNDS}|@{NUMBER}|{TALLY})|(\S).*)")
GAP = re.compile(rf"%gap\s++({LITERAL}|{NAME.pattern}|{CLASS}|\^)\s*+({TALLY})")
ESCAPES = re.compile(r"""(?:[^\\]|\\[\\'"abfnrtvxuUN0-7])*+""")
MODE = re.compile(r"#\s*symbols:\s*(\S+)")
SIGNS: dict[str, tuple[int, int | None]] = {"?": (0, 1), "*": (0, None), "+": (1, None)}
EMPTY_HINT = "the empty string is an empty alternative, as in S -> 'a' S |"
WEIGHT_HINT = "weights look like 'a' @3, [ab]<'a':3> or X*<0:1 2:5>"
WIDTH = 100


def read_literal(piece: str) -> str:
    literal = piece[1:-1]
    if not literal:
        raise InputError(f"a terminal cannot be empty; {EMPTY_HINT}")
    if "\\" not in literal:
        return literal
    try:
        if ESCAPES.fullmatch(literal):
            return str(ast.literal_eval(piece))
    except (SyntaxError, ValueError):
        pass
    raise InputError(f"{piece} has a bad escape; a backslash is written \\\\")


@lru_cache(256)  # many small grammars share a few names
def read_name(piece: str) -> Nonterminal | None:
    return Nonterminal(piece) if NAME.fullmatch(piece) else None


def read_repeat(item: Item, piece: str) -> Item:
    lazy = len(piece) > 1 and piece.endswith("?")
    if piece[0] in SIGNS:
        return repeat(item, *SIGNS[piece[0]], lazy)
    least, comma, most = piece.strip("{}?").partition(",")
    return repeat(item, int(least or 0), int(most) if most else None if comma else int(least), lazy)


def read_tally(item: Any, piece: str) -> Any:
    def key(text: str) -> object:
        return OTHERS if text == "*" else int(text) if text.isdigit() else read_literal(text)

    return tallied(item, [(key(text), weight(value)) for text, value in ENTRY.findall(piece)])


class TextReader:
    """`bodies` are the alternatives of the innermost open group, and `outer` those of the groups around it."""

    def __init__(self, source: str, of_bytes: bool) -> None:
        self.source, self.of_bytes, self.line = source, of_bytes, 0
        self.leaves: dict[str, Item] = {"^": START, "$": END}  # by their spelling
        self.first_lines: dict[Nonterminal, int] = {}
        self.rules: dict[Nonterminal, list[list[Item]]] = {}
        self.places: dict[Nonterminal, str] = {}
        self.tokens: list[tuple[Nonterminal | None, list[list[Item]], str]] = []
        self.gaps: dict[Item, Tally] = {}
        self.bodies: list[list[Any]] = []
        self.outer: list[tuple[list[list[Item]], int]] = []

    def leaf(self, piece: str) -> Item:
        if name := read_name(piece):
            self.first_lines[name] = self.line
            return name
        if self.of_bytes and not piece.isascii():
            raise InputError(f"{piece:.60} is not ASCII, and the symbols are bytes; write a byte as \\xe9")
        return read_class(piece, self.of_bytes) if piece[0] == "[" else read_literal(piece)

    def end_rule(self) -> None:
        if self.outer:
            self.line = self.outer[-1][1]
            raise InputError("a group that opens with ( is not closed")

    def start_rule(self, line: str) -> str:
        """Return what is left of the line."""
        self.end_rule()
        place = f"{self.source}, line {self.line}"
        if skip := line[0] == "%" and re.match(r"%skip\b", line):
            self.bodies = [[]]
            self.tokens.append((None, self.bodies, place))
            return line[skip.end() :]
        if line.startswith("%gap"):
            if not (gap := GAP.fullmatch(line)):
                raise InputError(
                    f"expected a token and weights of counts, as in %gap ',' <0:1 1:9>; found {line!r:.60}"
                )
            token = START if gap[1] == "^" else self.leaf(gap[1])
            self.bodies, self.gaps[token] = [], read_tally(any_number_of(token), gap[2]).tally
            return ""
        name, arrow, rest = line.partition("->")
        is_token = line[0] == "%" and name.startswith(("%token ", "%token\t"))
        if not arrow or not (head := read_name((name.removeprefix("%token") if is_token else name).strip())):
            wanted = "%token NAME -> or %skip" if line[0] == "%" else "a name, then ->"
            raise InputError(f"expected {wanted}, then its alternatives; found {line!r:.60}")
        if is_token:
            self.bodies = []
            self.tokens.append((head, self.bodies, place))
        else:
            self.bodies = self.rules.setdefault(head, [])
            self.places.setdefault(head, place)
        self.bodies.append([])
        return rest

    def read_line(self, line: str) -> None:
        leaves, last = self.leaves, ""
        for piece, stray in PIECE.findall(line if line[0] == "|" and self.bodies else self.start_rule(line)):
            if last[:1] == "@" and piece not in ("|", ")"):
                raise InputError(f"the weight {last} must end its alternative")
            if piece in leaves:
                self.bodies[-1].append(leaves[piece])
            elif piece == "|":
                self.bodies.append([])
            elif stray in ("'", '"', "["):
                raise InputError(f"a {'class' if stray == '[' else 'terminal'} that opens with {stray} is not closed")
            elif stray in ("@", "<"):
                raise InputError(f"unexpected {stray!r}; a terminal needs quotes, and {WEIGHT_HINT}")
            elif stray or (piece == ")" and not self.outer):
                raise InputError(f"unexpected {stray or piece!r}; a terminal needs quotes, and a comment its own line")
            elif piece == "(":
                limits.check_limit("the depth of nested groups", len(self.outer) + 1, limits.NESTING)
                self.outer.append((self.bodies, self.line))
                self.bodies = [[]]
            elif piece == ")":
                inner, (self.bodies, _) = group(self.bodies), self.outer.pop()
                self.bodies[-1].append(inner)
            elif piece[0] == "@":
                self.bodies[-1].append(Weight(weight(piece[1:])))
            elif piece[0] == "<":
                self.bodies[-1].append(read_tally(self.bodies[-1].pop() if self.bodies[-1] else None, piece))
            elif piece[0] in "?*+{":
                if not self.bodies[-1] or last[0] in "?*+{":
                    raise InputError(f"{piece} must follow a symbol, a class or a group in ( )")
                self.bodies[-1].append(read_repeat(self.bodies[-1].pop(), piece))
            else:
                leaves[piece] = self.leaf(piece)
                self.bodies[-1].append(leaves[piece])
            last = piece

    def syntax(self, symbols: SymbolKind | None) -> Syntax:
        self.end_rule()
        named = {name for name, _, _ in self.tokens}
        for name, self.line in self.first_lines.items():  # noqa: B020
            if name not in self.rules and name not in named:
                raise InputError(f"{name.name} has no rule; a terminal needs quotes, and {EMPTY_HINT}")
        if self.gaps and None not in named:
            raise InputError("%gap weighs skipped text, but there is no %skip line")
        if symbols is None:
            spelled = self.tokens or CharClass in map(type, self.leaves.values())
            symbols = symbol_kind(None, () if spelled else [s for s in self.leaves.values() if type(s) is str])
        rules = {head: tuple(map(tuple, bodies)) for head, bodies in self.rules.items()}
        tokens = [Token(name, tuple(map(tuple, bodies)), place) for name, bodies, place in self.tokens]
        return Syntax(rules, symbols, tuple(tokens), self.places, tuple(self.gaps.items()))


def read(text: str, source: str, symbols: SymbolKind | None = None) -> Syntax:
    """Errors name `source` and the line. `symbols` overrides what the text says or implies."""
    limits.check_limit(f"{source}: the length of the text", len(text), 16 * limits.GRAMMAR_SIZE)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = list(enumerate(map(str.strip, text.split("\n")), 1))
    symbols, stated, reader = symbols and symbol_kind(symbols), None, TextReader(source, False)
    try:
        for reader.line, line in lines if "symbols:" in text else ():
            stated = symbol_kind(mode[1]) if (mode := MODE.fullmatch(line)) else stated
        reader.of_bytes = (symbols or stated) == "bytes"
        for reader.line, line in lines:
            if line and line[0] != "#":
                reader.read_line(line)
        if reader.rules:
            return reader.syntax(symbols or stated)
    except InputError as error:
        raise type(error)(f"{source}, line {reader.line}: {error}") from None
    raise InputError(f"{source}: there is no rule; a rule looks like S -> 'a' S 'b' |")


def write_bounds(item: Repeat) -> str:
    signs = {bounds: sign for sign, bounds in SIGNS.items()}
    most = "" if item.least == item.most else "," if item.most is None else f",{item.most}"
    return signs.get((item.least, item.most), f"{{{item.least}{most}}}")


def write_tally(tally: Tally, quote: Callable[[str], str]) -> str:
    keys = ("*" if key is OTHERS else quote(key) if isinstance(key, str) else key for key, _ in tally)
    return f"<{' '.join(f'{key}:{write_weight(value)}' for key, (_, value) in zip(keys, tally, strict=True))}>"


def write_weight(value: float) -> str:
    return repr(value).removesuffix(".0")


def write_alternatives(alternatives: Alternatives, quote: Callable[[str], str], of_bytes: bool) -> list[str]:
    """Each has a space before each of its items."""

    def written(item: Item | Weight | Tallied) -> str:
        if isinstance(item, str):
            return quote(item)
        if isinstance(item, Nonterminal):
            return item.name
        if isinstance(item, CharClass):
            return write_class(item, of_bytes)
        if isinstance(item, Group):
            return f"({' |'.join(write_alternatives(item.alternatives, quote, of_bytes)).lstrip()})"
        if isinstance(item, Repeat):
            inner = written(item.item)
            nested = isinstance(item.item.item if isinstance(item.item, Tallied) else item.item, Repeat)
            return (f"({inner})" if nested else inner) + write_bounds(item) + "?" * item.lazy
        if isinstance(item, Tallied):
            return written(item.item) + write_tally(item.tally, quote)
        if isinstance(item, Weight):
            return f"@{write_weight(item.value)}"
        return item.sign

    return [" ".join(["", *map(written, body)]) for body in alternatives]


def write_lines(syntax: Syntax, quote: Callable[[str], str]) -> Iterator[str]:
    """A plain grammar has one line a head, as every release reads it. In others, long lines go on with `|`."""
    heads = [(f"{head.name} ->", alternatives) for head, alternatives in syntax.rules.items()]
    heads += [(f"%token {t.name.name} ->" if t.name else "%skip", t.alternatives) for t in syntax.tokens]
    for line, alternatives in heads:
        first, *others = write_alternatives(alternatives, quote, syntax.symbols == "bytes")
        if syntax.is_plain:
            yield " |".join([line + first, *others])
            continue
        line += first
        for other in others:
            if other and len(line) + len(other) + 2 > WIDTH:
                yield line
                line = "   "
            line += f" |{other}"
        yield line
    for token, tally in syntax.gaps:
        yield f"%gap{write_alternatives(((token,),), quote, syntax.symbols == 'bytes')[0]} {write_tally(tally, quote)}"


def write(syntax: Syntax) -> str:
    """The kind of symbols is stated unless terminals of that length imply it."""
    implied = symbol_kind(None, syntax.literals)
    mode = [] if syntax.symbols == implied else [f"# symbols: {syntax.symbols}"]
    return "\n".join([*mode, *write_lines(syntax, ascii if syntax.symbols == "bytes" else repr)])
