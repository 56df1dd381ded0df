"""GBNF into a `Syntax`. A rule runs until the next line that defines one."""

import re
from typing import Any

import lark

from gramga.errors import InputError
from gramga.grammar.classes import ANY
from gramga.grammar.expressions import EMPTY, Item, alternatives_of, choice, nonterminals_in, sequence
from gramga.grammar.syntax import Syntax
from gramga.notations.reading import read_tree
from gramga.notations.text import read_repeat
from gramga.rules import LAST_CODE_POINT, NAME, CharClass, Nonterminal, namer

NOTATION = r"""
start: rule*
rule: HEAD "::=" alternatives
alternatives: series ("|" series)*
series: item*
?item: NAME -> reference | STRING -> string | CLASS -> characters | "." -> anything | TOKEN -> model_token
    | "(" alternatives ")" | item BOUNDS -> repetition

HEAD.2: /(?<![^\n])[ \t]*+[A-Za-z0-9_-]++(?=[ \t]*+::=)/
NAME: /[A-Za-z0-9_-]+/
STRING: /"(?:[^"\\]|\\.)*+"/
CLASS: /\[(?:[^\]\\]|\\.)*+\]/
TOKEN: /!?<[^>\n]*>/
BOUNDS: /[?*+]|\{\s*+[0-9]{1,18}+\s*+(?:,\s*+[0-9]{0,18}+\s*+)?\}/
%ignore /[^\S\n]+|\n|#[^\n]*/
"""
CHARACTER = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|."
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"} | {sign: sign for sign in '\\"[]-'}


def read_character(spelled: str) -> str:
    if len(spelled) == 1:
        return spelled
    if len(spelled) > 2 and int(spelled[2:], 16) <= LAST_CODE_POINT:
        return chr(int(spelled[2:], 16))
    if spelled[1:] not in ESCAPES:
        raise InputError(f"{spelled} is no escape of a character; a backslash is written \\\\")
    return ESCAPES[spelled[1]]


@lark.v_args(inline=True)
class Builder(lark.visitors.Transformer_NonRecursive[Any, Any]):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.fresh = namer(re.findall(r"[\w-]+", text))
        self.nothing = Nonterminal(self.fresh("nothing"))  # for a class that holds no character
        self.names: dict[str, Nonterminal] = {}
        self.first_lines: dict[str, int] = {}
        self.rules: dict[Nonterminal, Item] = {}
        self.lines: dict[Nonterminal, int] = {}

    def named(self, name: str) -> Nonterminal:
        """GBNF's names may start with a digit or a hyphen, and gramga's may not."""
        if name not in self.names:
            self.names[name] = Nonterminal(name if NAME.fullmatch(name) else self.fresh(f"_{name}"))
        return self.names[name]

    def rule(self, name: lark.Token, item: Item) -> None:
        if (head := self.named(name.strip())) in self.rules:
            raise InputError(f"{name.strip()} is defined twice, first on line {self.lines[head]}")
        self.rules[head], self.lines[head] = item, name.line or 1

    def alternatives(self, *items: Item) -> Item:
        return choice(items)

    def series(self, *items: Item) -> Item:
        return sequence(items)

    def repetition(self, item: Item, bounds: str) -> Item:
        return read_repeat(item, "".join(bounds.split()))

    def reference(self, name: lark.Token) -> Item:
        self.first_lines.setdefault(str(name), name.line or 1)
        return self.named(str(name))

    def string(self, spelled: str) -> Item:
        return "".join(map(read_character, re.findall(CHARACTER, spelled[1:-1], re.DOTALL))) or EMPTY

    def characters(self, spelled: str) -> Item:
        members = re.findall(f"({CHARACTER})(?:-({CHARACTER}))?", spelled[1:-1].removeprefix("^"), re.DOTALL)
        listed = CharClass((ord(read_character(low)), ord(read_character(high or low))) for low, high in members)
        found = ~listed if spelled[1] == "^" else listed
        if not members:
            raise InputError(f"the class {spelled} lists nothing")
        return found if found.ranges else self.nothing

    def anything(self) -> Item:
        return ANY

    def model_token(self, spelled: str) -> Item:
        raise InputError(f"{spelled:.60} stands for a language model's tokens, so it needs that model's vocabulary")


def read(text: str, source: str, start: str | None) -> Syntax:
    builder = Builder(text)
    read_tree(NOTATION, re.sub("\r\n?", "\n", text), source, builder)
    for name, line in builder.first_lines.items():
        if builder.named(name) not in builder.rules:
            raise InputError(f"{source}, line {line}: {name} has no rule")
    if not builder.rules or (start is None and Nonterminal("root") not in builder.rules):
        raise InputError(f'{source}: there is no rule named root, such as root ::= "a"+, and no other start is given')
    rules = {head: alternatives_of(item) for head, item in builder.rules.items()}
    if builder.nothing in nonterminals_in([tuple(builder.rules.values())]):
        rules[builder.nothing] = ((builder.nothing,),)
    places = {head: f"{source}, line {line}" for head, line in builder.lines.items()}
    start = "root" if start is None else builder.names[start].name if start in builder.names else start
    return Syntax(rules, places=places).starting_at(start)
