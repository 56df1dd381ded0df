"""GBNF, for llama.cpp and llguidance. Words are parted by exactly one space."""

from collections.abc import Sequence

from gramga.grammar.rewriting import spaced, without_left_recursion
from gramga.notations.writing import NAMED_ESCAPES, CharacterClass, Element, compact, safe_names
from gramga.rules import Nonterminal, Rule, SymbolKind, bodies_by_head


def written(character: str, special: str) -> str:
    """Only two-digit codes are used, because llguidance drops the leading zeros of longer ones."""
    if character in special or (character <= "\xff" and not character.isprintable()):
        return NAMED_ESCAPES.get(character) or f"\\x{ord(character):02x}"
    return character


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    rules = without_left_recursion(spaced(rules) if symbols == "words" else rules)
    names = safe_names(rules, ["root", "start"], "-")

    def element(part: Element) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        if isinstance(part, CharacterClass):
            return part.written(lambda character: written(character, "[]\\^-/&~"))
        return '"' + "".join(f"\\{c}" if c in '"\\' else written(c, "") for c in part) + '"'

    lines = [f"root ::= {names[rules[0].head]}"]
    for head, bodies in bodies_by_head(rules).items():
        alternatives = (" ".join(map(element, body)) or '""' for body in compact(bodies))
        lines.append(f"{names[head]} ::= {' | '.join(alternatives)}")
    return "\n".join(lines) + "\n"
