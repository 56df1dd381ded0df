"""GBNF, for llama.cpp and llguidance. Words are parted by exactly one space."""

from gramga.grammar.rewriting import spaced, without_left_recursion
from gramga.grammar.syntax import Syntax
from gramga.notations.classes import NAMED_ESCAPES, written_ranges
from gramga.notations.writing import check_text, safe_names, trim_rules
from gramga.rules import CharClass, Nonterminal, Symbol, bodies_by_head


def written(character: str, special: str) -> str:
    """Only two-digit codes are used, because llguidance drops the leading zeros of longer ones."""
    if character in special or (character <= "\xff" and not character.isprintable()):
        return NAMED_ESCAPES.get(character) or f"\\x{ord(character):02x}"
    return character


def write(syntax: Syntax) -> str:
    check_text(syntax, "gbnf")
    rules, symbols = trim_rules(syntax, "gbnf"), syntax.symbols
    rules = without_left_recursion(spaced(rules) if symbols == "words" else rules)
    names = safe_names((head for head, _ in rules), ["root", "start"], "-")

    def element(part: Symbol) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        if isinstance(part, CharClass):
            return "[" + written_ranges(part, lambda character: written(character, "[]\\^-/&~")) + "]"
        return '"' + "".join(f"\\{c}" if c in '"\\' else written(c, "") for c in part) + '"'

    lines = [f"root ::= {names[rules[0].head]}"]
    for head, bodies in bodies_by_head(rules).items():
        alternatives = (" ".join(map(element, body)) or '""' for body in bodies)
        lines.append(f"{names[head]} ::= {' | '.join(alternatives)}")
    return "\n".join(lines) + "\n"
