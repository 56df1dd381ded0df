"""GBNF, for llama.cpp and llguidance. Words are parted by exactly one space."""

from collections.abc import Sequence

from gramga.analysis.rewriting import spaced, without_left_recursion
from gramga.formats.exports.notation import CharacterClass, Element, compact, escaped, safe_names
from gramga.rules import Nonterminal, Rule, SymbolKind, bodies_by_head


def in_class(character: str) -> str:
    return f"\\x{ord(character):02x}" if character in "[]\\^-/&~" else escaped(character, "")


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    rules = without_left_recursion(spaced(rules) if symbols == "words" else rules)
    names = safe_names(rules, ["root", "start"], "-")

    def element(part: Element) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        return part.written(in_class) if isinstance(part, CharacterClass) else '"' + escaped(part, '"\\') + '"'

    lines = [f"root ::= {names[rules[0].head]}"]
    for head, bodies in bodies_by_head(rules).items():
        written = (" ".join(map(element, body)) or '""' for body in compact(bodies))
        lines.append(f"{names[head]} ::= {' | '.join(written)}")
    return "\n".join(lines) + "\n"
