"""ABNF into a `Syntax`. A rule runs until the next line that defines one, so indentation does not matter."""

import re
from functools import cache
from typing import Any, NamedTuple

import lark

from gramga.errors import InputError
from gramga.grammar.expressions import (
    EMPTY,
    Alternatives,
    Item,
    alternatives_of,
    choice,
    nonterminals_in,
    repeat,
    sequence,
)
from gramga.grammar.syntax import Syntax
from gramga.notations.abnf.core import CORE_RULES, OF_BYTES
from gramga.notations.reading import either_case, read_tree
from gramga.rules import LAST_CODE_POINT, CharClass, Nonterminal

# A repeat must stand apart from what is before it and touch what is after it, or `a* b` would be read as `a *b`.
NOTATION = r"""
start: rule*
rule: HEAD SIGN alternation
alternation: concatenation ("/" concatenation)*
concatenation: (element | repetition)+
repetition: REPEAT element
?element: NAME -> reference | PROSE -> reference | STRING -> string | VALUE -> value
    | "(" alternation ")" | "[" alternation "]" -> option

HEAD.2: /(?<![^\n])[ \t]*+[A-Za-z][A-Za-z0-9_-]*+(?=(?:\s|;[^\n]*+)*+=)/
SIGN: "=/" | "="
NAME: /[A-Za-z][A-Za-z0-9_-]*/
REPEAT: /(?<![\w")\]>-])(?:[0-9]{0,18}[*#][0-9]{0,18}+|[0-9]{1,18}+)(?=[A-Za-z"%<(\[])/
STRING: /(?:%[sSiI])?"[^"\n]*"/
VALUE: /%[bdxBDX][0-9A-Za-z.-]+/
PROSE: /<[^>\n]*>/
%ignore /[^\S\n]+|\n|;[^\n]*/
"""
BASES = {"b": (2, "[01]"), "d": (10, "[0-9]"), "x": (16, "[0-9a-f]")}


class Definition(NamedTuple):
    name: str
    line: int
    adds: bool  # it has `=/`
    item: Item


@lark.v_args(inline=True)
class Builder(lark.visitors.Transformer_NonRecursive[Any, Any]):
    """Every spelling of a name gives one nonterminal. Prose is a nonterminal too, which no rule can define."""

    def __init__(self, text: str) -> None:
        super().__init__()
        heads = re.findall(r"(?m)^[ \t]*+([A-Za-z][\w-]*+)[ \t]*+=", text)
        self.spellings = {name.lower(): name for name in reversed(heads)}
        self.first_lines: dict[Nonterminal, int] = {}

    def named(self, name: str) -> Nonterminal:
        usual = name.upper() if name.upper() in CORE_RULES else name
        return Nonterminal(self.spellings.setdefault(name.lower(), usual))

    def start(self, *definitions: Definition) -> tuple[Definition, ...]:
        return definitions

    def rule(self, head: lark.Token, sign: str, item: Item) -> Definition:
        return Definition(head.strip(), head.line or 1, sign == "=/", item)

    def alternation(self, *items: Item) -> Item:
        return choice(items)

    def concatenation(self, *items: Item) -> Item:
        return sequence(items)

    def repetition(self, count: str, item: Item) -> Item:
        if "#" in count:
            raise InputError(f'{count} is HTTP\'s list, which is not ABNF; write it out, as in x *("," x)')
        low, star, high = count.partition("*")
        least = int(low or 0)
        most = int(high) if high else None if star else least
        return EMPTY if least == most == 0 else repeat(item, least, most)

    def option(self, item: Item) -> Item:
        return repeat(item, 0, 1)

    def reference(self, name: lark.Token) -> Item:
        self.first_lines.setdefault(found := self.named(str(name)), name.line or 1)
        return found

    def string(self, spelled: str) -> Item:
        mode, text, _ = spelled.split('"')
        if not text.isascii():
            raise InputError(f"{spelled:.60} is not ASCII; write other characters as values, such as %xE9")
        return sequence([text]) if mode.lower() == "%s" or text.lower() == text.upper() else either_case(text)

    def value(self, spelled: str) -> Item:
        base, digit = BASES[spelled[1].lower()]
        if not re.fullmatch(rf"(?i){digit}{{1,40}}+(?:-{digit}{{1,40}}|(?:\.{digit}{{1,40}}+)*+)", spelled[2:]):
            raise InputError(f"{spelled:.60} is no value, range or series of values in base {base}")
        points = [int(digits, base) for digits in re.split("[.-]", spelled[2:])]
        if max(points) > LAST_CODE_POINT:
            raise InputError(f"{spelled:.60} goes beyond the last code point, %x10FFFF")
        return CharClass([(points[0], points[1])]) if "-" in spelled else "".join(map(chr, points))


@cache
def core_rule(name: str) -> Alternatives:
    (definition,) = read_tree(NOTATION, f"{name} = {CORE_RULES[name]}", name, Builder(""))
    return alternatives_of(definition.item)


def read(text: str, source: str, start: str | None) -> Syntax:
    text = re.sub("\r\n?", "\n", text)
    builder = Builder(text)
    definitions = read_tree(NOTATION, text, source, builder)
    if not definitions:
        raise InputError(f'{source}: there is no rule; a rule looks like greeting = "hello" SP 1*ALPHA')
    lines: dict[Nonterminal, int] = {}
    for name, line, adds, _ in definitions:
        if not adds and lines.setdefault(builder.named(name), line) != line:
            raise InputError(f"{source}, line {line}: {name} is defined twice; =/ adds alternatives")
    heads = [builder.named(definition.name) for definition in definitions]
    core = {
        head: core_rule(head.name.upper())
        for head in (*heads, *builder.first_lines)
        if head not in lines and head.name.upper() in CORE_RULES
    }
    rules = {head: list(core.get(head, ())) for head in (*heads, *core)}
    for head, (name, line, _, item) in zip(heads, definitions, strict=True):
        if head not in lines and head not in core:
            raise InputError(f"{source}, line {line}: =/ adds to {name}, which no = defines")
        rules[head] += alternatives_of(item)
        for used in nonterminals_in([(item,)]):
            if used not in rules:
                cause = "and that is prose, which no program can follow" if used.name[0] == "<" else "which has no rule"
                line = max(line, builder.first_lines[used])
                raise InputError(f"{source}, line {line}: {name} uses {used.name:.60}, {cause}")
    syntax = Syntax(
        {head: tuple(bodies) for head, bodies in rules.items()},
        "bytes" if text.partition("\n")[0].strip() == OF_BYTES else "characters",
        places={head: f"{source}, line {line}" for head, line in lines.items()},
    )
    return syntax if start is None else syntax.starting_at(builder.named(start).name)
