"""Lark, for its default Earley parser."""

import re
import string
from collections.abc import Sequence

from gramga.grammar.rewriting import namer
from gramga.notations.writing import CharacterClass, Element, compact, escaped, safe_names
from gramga.rules import Nonterminal, Rule, SymbolKind, bodies_by_head, terminals_of

# Lark undoes \" and \' before it compiles a pattern, so quotes need no backslash there.
PATTERN_SPECIAL = string.punctuation.translate(dict.fromkeys(map(ord, "\"'_")))


def pattern(text: str) -> str:
    # A class keeps Lark from reading an escaped backslash together with the quote after it.
    return "[\\\\]".join(escaped(part, PATTERN_SPECIAL) for part in text.split("\\"))


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    names = safe_names(rules, ["start"])
    fresh = namer([])
    words = {
        word: fresh(word.upper() if re.fullmatch("[A-Za-z][A-Za-z0-9]*", word) else "SIGN")
        for word in (terminals_of(rules) if symbols == "words" else ())
    }

    def element(part: Element) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        if isinstance(part, CharacterClass):
            return f"/{part.written(lambda character: escaped(character, PATTERN_SPECIAL))}/"
        if words:
            return words[part]
        return f"/{pattern(part)}/" if "\\" in part else '"' + escaped(part, '"') + '"'

    lines = [f"start: {names[rules[0].head]}"]
    for head, bodies in bodies_by_head(rules).items():
        alternatives = bodies if words else compact(bodies)
        written = (" ".join(map(element, body)) for body in alternatives)
        lines.append(f"!{names[head]}: {' | '.join(written)}".rstrip())  # ! keeps every token in the tree
    if symbols == "words":
        lines += ["", *(rf"{name}: /(?<!\S){pattern(word)}(?!\S)/" for word, name in words.items())]
        lines.append(r"%ignore /\s+/")
    return "\n".join(lines) + "\n"
