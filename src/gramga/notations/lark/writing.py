"""For Lark's default Earley parser, and for `parser="lalr"` where the rules allow."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from gramga.errors import InputError
from gramga.grammar.classes import partition
from gramga.grammar.compaction import readable, useful
from gramga.grammar.expressions import Group, Item, Items, Repeat, alternatives_of, choice, group, repeat, substituted
from gramga.grammar.lexer import Lexer
from gramga.grammar.lowering import lowered, whole
from gramga.grammar.syntax import Syntax
from gramga.grammar.tidying import SMALLEST_CLASS, finished
from gramga.notations.lark.clashes import keywords, without_clashes
from gramga.notations.lark.lalr import is_lalr
from gramga.notations.lark.terminals import Pattern, TokenPatterns
from gramga.notations.regex.writing import write_pattern
from gramga.notations.text import WIDTH, write_bounds
from gramga.notations.writing import check_text, escaped, is_left_plain, safe_names, trim_rules, without_start
from gramga.rules import CharClass, Nonterminal, bodies_by_head, namer, terminals_of

NO_MATCH = Pattern(r"[^\s\S]")
MOST_FORMS = 64  # Lark multiplies out the choices in a sequence
COUNTED_BY_RULES = 50  # and lists every count of a repeat below this


class Written(NamedTuple):
    text: str
    forms: int = 1


def quoted(pattern: Pattern) -> str:
    if pattern.literal and not pattern.ahead:
        return '"' + escaped(pattern.literal, '"\\') + '"'
    # Lark drops a backslash before a quote, even one that is itself escaped.
    return "/" + (pattern.body + pattern.ahead).replace("/", r"\/").replace('\\"', '\\\\"') + "/"


class Terminals:
    """Named tokens and keywords are defined after the rules, on first use. Other literals stand in the rules."""

    def __init__(self, patterns: Mapping[Any, Pattern], ignored: Iterable[Pattern]) -> None:
        tokens = safe_names((symbol for symbol in patterns if isinstance(symbol, Nonterminal)), [])
        self.names: dict[Any, str] = {token: name.upper() for token, name in tokens.items()}
        self.patterns, self.ignored, self.fresh = patterns, ignored, namer(self.names.values())
        self.used: dict[Any, None] = {}

    def leaf(self, symbol: Any) -> str:
        if symbol not in self.patterns:
            return quoted(Pattern(write_pattern(symbol), "", symbol if isinstance(symbol, str) else None))
        if symbol not in self.names:
            if not (self.patterns[symbol].ahead and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", str(symbol))):
                return quoted(self.patterns[symbol])
            self.names[symbol] = self.fresh(symbol.upper())
        self.used[symbol] = None
        return self.names[symbol]

    def lines(self) -> list[str]:
        defined = [f"{self.names[symbol]}: {quoted(self.patterns[symbol])}" for symbol in self.used]
        return [*defined, *(f"%ignore {quoted(pattern)}" for pattern in self.ignored)]


class RuleWriter:
    """No rule uses `start`, since Lark can fail on ignored text after a start symbol that recurs."""

    def __init__(self, heads: Iterable[Nonterminal], used: Container[Nonterminal], terminals: Terminals) -> None:
        first, *others = heads
        self.names = safe_names([first, *others], ["start"] * (first.name.lower() != "start" or first in used))
        self.fresh, self.leaf = namer(["start", *self.names.values()]), cache(terminals.leaf)
        self.lines = [f"start: {self.names[first]}"] * (self.names[first] != "start")

    def add(self, name: str, bodies: list[str]) -> None:
        line = f"!{name}: {' | '.join(bodies)}".rstrip()  # ! keeps every token in the tree
        self.lines.append(line if len(line) <= WIDTH else f"!{name}: " + "\n    | ".join(bodies).rstrip(" "))

    def add_plain(self, rules: Mapping[Nonterminal, list[Any]]) -> None:
        names, leaf = self.names, self.leaf
        for head, bodies in rules.items():
            self.add(names[head], [" ".join([names.get(symbol) or leaf(symbol) for symbol in body]) for body in bodies])

    def add_all(self, rules: Mapping[Nonterminal, Item]) -> None:
        for head, item in rules.items():
            self.add(self.names[head], [self.series(body).text for body in alternatives_of(item)])

    def apart(self, text: str) -> Written:
        """As a rule of its own, which leaves no node in the tree."""
        self.add(name := self.fresh("_part"), [text])
        return Written(name)

    def series(self, items: Items) -> Written:
        texts: list[str] = []
        forms = 1
        for part in map(self.written, reversed(items)):
            if min(forms, part.forms) > 1 and forms * part.forms > MOST_FORMS:
                texts, forms = [self.apart(" ".join(reversed(texts))).text], 1
            texts.append(part.text)
            forms *= part.forms
        return Written(" ".join(reversed(texts)), forms)

    def written(self, item: Item) -> Written:
        if isinstance(item, Group):
            texts, forms = zip(*map(self.series, item.alternatives), strict=True)
            return Written(f"({' | '.join(texts).strip()})", sum(forms))
        if not isinstance(item, Repeat):
            return Written(self.names.get(item) or self.leaf(item))  # type: ignore[arg-type]
        if item.most == 0:
            return Written("()")
        if item.most is None and item.least > 1:
            return self.series((repeat(item.item, item.least, item.least), repeat(item.item, 0, None)))
        inner = self.written(item.item)
        text = f"({inner.text})" if isinstance(item.item, Repeat) else inner.text
        if item.most is None or (item.least, item.most) == (0, 1):
            return Written(text + write_bounds(item), (1 if item.most is None else inner.forms) + (not item.least))
        text = self.apart(text).text if inner.forms > 1 else text
        counts = f"{item.least}" if item.least == item.most else f"{item.least}..{item.most}"
        return Written(f"{text}~{counts}", item.most - item.least + 1 if item.most < COUNTED_BY_RULES else 1)


def lexed(lexer: Lexer, rules: Mapping[Nonterminal, Item]) -> tuple[Terminals, Mapping[Nonterminal, Item]]:
    """A class in a rule becomes the choice among tokens that it is."""
    found = TokenPatterns(lexer).patterns
    patterns = {lexer.symbol(k): found.get(k, NO_MATCH) for k in range(len(lexer.tokens)) if k not in lexer.skipped}
    written = terminals_of(lowered(lexer.syntax, whole))
    classes = {terminal: choice(pieces) for terminal, pieces in partition(written).items()}
    ignored = [found[k] for k in sorted(lexer.skipped) if k in found]
    return Terminals(patterns, ignored), {head: substituted(item, classes) for head, item in rules.items()}


def spelled(rules: Mapping[Nonterminal, Item]) -> tuple[Terminals, Mapping[Nonterminal, Item]]:
    follows = keywords(rules)
    barred = {word: f"(?!{write_pattern(~after)})" if ~after else "" for word, after in follows.items()}
    patterns = {word: Pattern(write_pattern(word), ahead, word) for word, ahead in barred.items()}
    return Terminals(patterns, []), without_clashes(rules, follows)


def words(syntax: Syntax) -> Terminals:
    return Terminals({word: Pattern(write_pattern(word), r"(?!\S)") for word in syntax.literals}, [Pattern(r"\s+")])


def compacted(syntax: Syntax) -> Syntax:
    """Plain rules with classes and keywords. Any more rewriting could spoil LALR(1), and often brings it about."""
    rules = trim_rules(syntax, "lark")
    plain = Syntax.of(rules, syntax.symbols)
    if not is_lalr(rules):
        return readable(plain)
    if syntax.symbols == "words":
        return plain
    joined = {}
    for head, bodies in plain.rules.items():
        lone = {body: str(body[0]) for body in bodies if len(body) == 1 and isinstance(body[0], str)}
        if len(lone) >= SMALLEST_CLASS:
            bodies = (*(body for body in bodies if body not in lone), (CharClass.of(lone.values()),))
        joined[head] = alternatives_of(finished(group(bodies), spelled=True))
    return Syntax(joined)


def write(syntax: Syntax) -> str:
    check_text(syntax, "lark")
    syntax = without_start(syntax)
    terminals = words(syntax) if syntax.symbols == "words" else Terminals({}, [])
    if is_left_plain(syntax):
        bodies = bodies_by_head(trim_rules(syntax, "lark"))
        writer = RuleWriter(bodies, syntax.vocabulary, terminals)
        writer.add_plain(bodies)
    else:
        rules: Mapping[Nonterminal, Item] = useful(compacted(syntax) if syntax.is_plain else syntax)
        if rules[syntax.start] == syntax.start:
            raise InputError("the grammar's language is empty, which lark cannot express")
        if syntax.symbols != "words":
            terminals, rules = lexed(Lexer(syntax), rules) if syntax.tokens else spelled(rules)
        writer = RuleWriter(rules, syntax.vocabulary, terminals)
        writer.add_all(rules)
    return "\n".join([*writer.lines, "", *terminals.lines()]).rstrip("\n") + "\n"
