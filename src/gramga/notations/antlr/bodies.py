"""The body of one rule, as an expression."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import lark

from gramga._support import limits
from gramga.errors import InputError
from gramga.grammar.classes import ANY, narrowed
from gramga.grammar.expressions import EMPTY, END, Item, choice, repeat, sequence
from gramga.notations.antlr.characters import in_any_case, read_character, read_literal, read_set, span
from gramga.notations.antlr.files import Definition
from gramga.notations.text import SIGNS
from gramga.rules import CharClass, Nonterminal

EOF = Nonterminal("EOF")
NOTHING = Nonterminal(" nothing")  # it has no rule, so what needs it is pruned
MOST_LISTED = 200_000


@dataclass
class Types:
    """The types of tokens, which are what a parser rule names."""

    tokens: dict[str, list[Item]]  # [type] those that reach the parser with it
    aliases: dict[str, str]  # [a literal, as it is spelled] its type
    listed: int = 0  # the tokens written out so far, where one item stands for several


class Body(ABC):
    """What lexer rules and parser rules share."""

    def __init__(self, rule: Definition) -> None:
        self.rule, self.at = rule, rule.body

    def read(self, part: Any = None) -> Item:
        """All of it, or one part."""
        try:
            if self.rule.code:
                self.at = self.rule.code[0]
                raise InputError("has an action, which is code and not grammar")
            return self.item(part or self.rule.body, 0)
        except InputError as error:
            raise type(error)(*self.rule.error(str(error), self.at).args) from None

    def item(self, node: Any, depth: int) -> Item:
        self.at = node
        if isinstance(node, lark.Token) or node.data in ("any", "negation", "range"):
            return self.leaf(node)
        if node.data == "group":
            limits.check_limit("nests too deeply: the depth", depth + 1, limits.NESTING)
            return self.item(node.children[-1], depth + 1)
        if node.data == "repeat":
            inner, sign = node.children
            return repeat(self.item(inner, depth), *SIGNS[sign[0]], len(sign) > 1 and self.rule.is_lexical)
        if node.data == "block":
            commanded = any(alternative.children[-2] for alternative in node.children)
            if commanded and (depth or len(node.children) > 1 or not self.rule.is_lexical):
                raise InputError("has a -> command, which may only end a lexer rule of one alternative")
            return choice([self.item(alternative, depth) for alternative in node.children])
        if node.data == "alternative":
            return sequence([self.item(element, depth) for element in self.elements(node)])
        if node.data == "action" and len(node.children) == 1:
            return EMPTY
        kind = "a predicate" if node.data == "predicate" else "an action"
        raise InputError(f"has {kind}, which is code and not grammar")

    def elements(self, alternative: Any) -> list[Any]:
        return list(alternative.children[:-2])

    @abstractmethod
    def leaf(self, node: Any) -> Item: ...


class LexerBody(Body):
    def __init__(self, rule: Definition, rules: Mapping[str, Definition], any_case: bool) -> None:
        super().__init__(rule)
        self.rules, self.any_case = rules, any_case

    def leaf(self, node: Any) -> Item:
        if kind_of(node) == "STRING":
            return in_any_case(read_literal(node)) if self.any_case else read_literal(node)
        if kind_of(node) != "NAME":
            characters = self.characters(node)
            return narrowed(characters) if characters.ranges else NOTHING
        if node != EOF.name and (node not in self.rules or not self.rules[node].is_lexical):
            raise InputError(f"uses {node}, which is no lexer rule")
        return END if node == EOF.name else Nonterminal(str(node))

    def characters(self, node: Any) -> CharClass:
        match kind_of(node):
            case "any":
                return ANY
            case "negation":
                return ~CharClass.of(map(self.characters, node.children))
            case "SET":
                return read_set(node, self.any_case)
            case "NAME":
                raise InputError(f"has ~{node}, but ~ takes only characters, ranges and sets")
        first, last = node.children if kind_of(node) == "range" else (node, node)
        return span(read_character(first), read_character(last), self.any_case)


class ParserBody(Body):
    def __init__(self, rule: Definition, rules: Mapping[str, Definition], types: Types) -> None:
        super().__init__(rule)
        self.rules, self.types = rules, types

    def elements(self, alternative: Any) -> list[Any]:
        """Without the arguments of rules, which look like sets."""
        found = super().elements(alternative)
        return [node for at, node in enumerate(found) if not (at and kind_of(node) == "SET" and calls(found[at - 1]))]

    def leaf(self, node: Any) -> Item:
        if calls(node):
            if node not in self.rules:
                raise InputError(f"uses {node}, which has no rule")
            return Nonterminal(str(node))
        if node == EOF.name:
            return EOF
        if kind_of(node) in ("any", "negation"):
            barred = {self.type_of(part) for part in node.children if kind_of(node) == "negation"}
            tokens = [token for kind, some in self.types.tokens.items() if kind not in barred for token in some]
        else:
            tokens = self.types.tokens.get(self.type_of(node), [])
        self.types.listed += len(tokens[1:])
        limits.check_limit("makes the tokens that . and ~ stand for too many: the sum", self.types.listed, MOST_LISTED)
        return choice(tokens or [NOTHING])

    def type_of(self, node: Any) -> str:
        if kind_of(node) not in ("NAME", "STRING") or calls(node):
            raise InputError("has a set, a range or a rule where a token is needed")
        if kind_of(node) == "STRING" and node not in self.types.aliases:
            raise InputError(f"uses {node:.60}, but no rule of the lexer is just that")
        return self.types.aliases.get(node, str(node))


def kind_of(node: Any) -> str:
    return str(node.type if isinstance(node, lark.Token) else node.data)


def calls(node: Any) -> bool:
    """It names a parser rule."""
    return kind_of(node) == "NAME" and not node[0].isupper()
