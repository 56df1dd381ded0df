"""A combined grammar, to be saved as Learned.g4."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.classes import ANY, SURROGATES, least, partition, writable
from gramga.grammar.compaction import readable, useful, with_rules
from gramga.grammar.expressions import (
    Alternatives,
    Group,
    Item,
    Repeat,
    alternatives_of,
    choice,
    group,
    repeat,
)
from gramga.grammar.lowering import lowered
from gramga.grammar.simplification import trim
from gramga.grammar.syntax import Syntax, Token
from gramga.notations.antlr.descent import for_descent
from gramga.notations.antlr.lexing import with_tokens
from gramga.notations.antlr.names import Names
from gramga.notations.antlr.patterns import Patterns, substituted
from gramga.notations.classes import category, written_ranges
from gramga.notations.text import WIDTH
from gramga.notations.writing import check_text, escaped, is_left_plain, without_start
from gramga.rules import CharClass, Nonterminal, Terminal

ASTRAL = "\\u{{{:x}}}"
PRINTABLE_ASCII = CharClass([(0x20, 0x7E)])
DEFAULT_NAME = re.compile("[A-Z][0-9]*")
LONGEST = 16 * limits.GRAMMAR_SIZE
KNOWN_CLASSES = {"DIGIT": "0123456789", "SPACE": " \t\r\n\f\v"}


def in_ascii(text: str, special: str) -> str:
    """ANTLR reads a grammar in the locale's encoding, unless it is told otherwise."""

    def code(found: re.Match[str]) -> str:
        return (ASTRAL if found[0] > "\uffff" else "\\u{:04x}").format(ord(found[0]))

    return re.sub(r"[^\x00-\x7f]", code, escaped(text, special, ASTRAL))


def write_literal(text: str) -> str:
    """In parts if need be: ANTLR takes the escape of an astral character only at the start of a literal."""
    parts = ["'" + in_ascii(part, "'\\") + "'" for part in re.split("(?=[\U00010000-\U0010ffff])", text) if part]
    return f"({' '.join(parts)})" if len(parts) > 1 else parts[0]


def write_terminal(terminal: Terminal) -> str:
    return write_literal(terminal) if isinstance(terminal, str) else write_set(terminal)


def write_set(characters: CharClass) -> str:
    """Grammarinator draws only printable ASCII from a negated set, so that must hold some."""
    if characters == ANY:
        return "."
    negated = characters.ranges[-1][1] == ANY.ranges[0][1] and characters & PRINTABLE_ASCII
    inside = written_ranges(~characters if negated else writable(characters), lambda c: in_ascii(c, "]-\\"))
    return f"~[{inside}]" if negated else f"[{inside}]"


def name_for(characters: CharClass) -> str:
    known = (name for name, members in KNOWN_CLASSES.items() if not characters - CharClass.of(members))
    return next(known, "LETTER" if all(map(str.isalpha, characters)) else "CHARACTER")


def write_alternatives(alternatives: Alternatives, leaf: Callable[[Item], str], lexical: bool) -> list[str]:
    def atom(item: Item) -> str:
        return f"({written(item)})" if isinstance(item, Repeat) else written(item, enclosed=True)

    def written(item: Item, enclosed: bool = False) -> str:
        if isinstance(item, Group):
            inside = " | ".join(write_alternatives(item.alternatives, leaf, lexical))
            return f"({inside})" if enclosed or len(item.alternatives) > 1 else inside
        if not isinstance(item, Repeat):
            return leaf(item)
        one, lazy = atom(item.item), "?" * (item.lazy and lexical)
        limits.check_limit("the length of a repeat written out", len(one) * (item.most or item.least), LONGEST)
        if item.most is None:
            return " ".join([*[one] * (item.least - 1), f"{one}{'+' if item.least else '*'}{lazy}"])
        spare = item.most - item.least
        if lazy and spare:  # each copy must be tried before the next
            return " ".join([*[one] * item.least, f"({one} " * (spare - 1) + f"{one}??" + ")??" * (spare - 1)])
        return " ".join([one] * item.least + [f"{one}?"] * spare)

    return [" ".join(filter(None, map(written, body))) for body in alternatives]


def write_rule(head: str, alternatives: list[str]) -> str:
    line = f"{head} : {' | '.join(alternatives)} ;"
    return line if len(line) <= WIDTH else f"{head}\n    : " + "\n    | ".join(alternatives) + "\n    ;"


class Writer:
    """In `parser`, each word is a token as ANTLR spells it. `terminals` are those that need a lexer rule."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax, self.names, self.terminals = syntax, Names(), dict[Terminal, str]()
        named = [token.name for token in syntax.tokens if token.name]
        self.lexical = {head: self.names.lexical(head.name) for head in dict.fromkeys([*named, *syntax.fragments])}
        rules = set(syntax.reached([syntax.start], syntax.rules))
        parser = Syntax({head: bodies for head, bodies in syntax.rules.items() if head in rules}, "words")
        pieces = partition(item for item in parser.vocabulary if isinstance(item, str | CharClass))
        leaves: dict[Item, Item] = {terminal: self.words(pieces[terminal]) for terminal in pieces}
        leaves.update((head, self.lexical[head]) for head in named)
        items = {head: substituted(group(b), lambda i: leaves.get(i, i)) for head, b in parser.rules.items()}
        self.parser = for_descent(Syntax({head: alternatives_of(item) for head, item in items.items()}, "words"))

    def words(self, pieces: list[Terminal]) -> Item:
        """A class is a choice among the tokens that it is cut into."""
        pieces = [piece for piece in pieces if least(piece) not in SURROGATES]
        for piece in pieces:
            if piece not in self.terminals and not write_terminal(piece).startswith("'"):
                self.terminals[piece] = self.names.lexical(name_for(piece) if isinstance(piece, CharClass) else "TEXT")
        return choice(self.terminals.get(piece) or write_terminal(piece) for piece in pieces)

    def parser_rules(self) -> Iterator[str]:
        start, names = self.names.allowed("start"), self.names.syntactic(self.parser.rules)
        yield f"{start} : {names[self.parser.start]} EOF ;"
        for head, bodies in self.parser.rules.items():
            yield write_rule(names[head], write_alternatives(bodies, lambda leaf: names.get(leaf, leaf), False))  # type: ignore[arg-type]

    def lexer_leaf(self, leaf: Item) -> str:
        if isinstance(leaf, Nonterminal):
            return self.lexical[leaf]
        return write_terminal(leaf) if isinstance(leaf, str | CharClass) else "EOF"

    def lexer_rules(self) -> Iterator[str]:
        yield from (f"{name} : {write_terminal(terminal)} ;" for terminal, name in self.terminals.items())
        fragments = {head: group(self.syntax.definitions[head]) for head in self.syntax.fragments}
        patterns = Patterns(fragments)
        for token in self.syntax.tokens:
            bodies = [f"({body})" if self.is_taken(body) else body for body in self.pattern(token, patterns, True)]
            if token.name:
                yield write_rule(self.lexical[token.name], bodies)
            elif bodies:
                body = f"({' | '.join(bodies)})" if len(bodies) > 1 else bodies[0]
                yield write_rule(self.names.lexical("SKIPPED"), [f"{body} -> skip"])
        for head in filter(self.syntax.rules.__contains__, fragments):
            fragment = Token(head, self.syntax.rules[head], self.syntax.places.get(head, ""))
            yield write_rule(f"fragment {self.lexical[head]}", self.pattern(fragment, patterns, False))

    def pattern(self, token: Token, patterns: Patterns, filled: bool) -> list[str]:
        try:
            item = patterns.without_empty_loops(group(token.alternatives))
            kept = patterns.nonempty(item) if filled else item
            if kept is None and token.name:
                raise InputError("holds no character")
            return write_alternatives(alternatives_of(kept), self.lexer_leaf, True) if kept else []
        except InputError as error:
            raise token.error(f"cannot be written for antlr: it {error}", type(error)) from None

    def is_taken(self, body: str) -> bool:
        """A lexer rule that is only a literal of the parser's would take its place."""
        return body in self.parser.vocabulary


def lexed(syntax: Syntax) -> Syntax:
    """With a last token for all that is left, since ANTLR's lexer would only report that and drop it."""
    is_large = is_left_plain(syntax)
    if is_large:
        syntax = Syntax.of(trim(lowered(syntax)), syntax.symbols)
    elif syntax.is_plain or any(isinstance(item, Repeat) and item.most == 0 for item in syntax.vocabulary):
        syntax = readable(syntax, {head for head in syntax.rules if not DEFAULT_NAME.fullmatch(head.name)})
    else:
        syntax = with_rules(syntax, {head: alternatives_of(item) for head, item in useful(syntax).items()})
    if syntax.rules[syntax.start] == ((syntax.start,),):
        raise InputError("the grammar's language is empty, which antlr cannot express")
    rest: Item = ANY
    if syntax.symbols == "words":
        syntax = replace(syntax, tokens=(Token(None, ((repeat(category("s"), 1, None),),)),))
        rest = repeat(category("S"), 1, None)
    elif not syntax.tokens and not is_large:
        syntax = with_tokens(syntax)
    if syntax.tokens and syntax.tokens[-1].alternatives == ((rest,),):
        return syntax
    return replace(syntax, tokens=(*syntax.tokens, Token(Nonterminal(syntax.namer()("UNKNOWN")), ((rest,),))))


def write(syntax: Syntax) -> str:
    check_text(syntax, "antlr")
    writer = Writer(lexed(without_start(syntax)))
    return "\n".join(["grammar Learned;", "", *writer.parser_rules(), "", *writer.lexer_rules(), ""])
