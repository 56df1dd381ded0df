"""Lark, for its default Earley parser."""

import re
import string

from gramga.grammar.syntax import Syntax
from gramga.notations.classes import written_ranges
from gramga.notations.writing import check_text, escaped, safe_names, trim_rules
from gramga.rules import CharClass, Nonterminal, Symbol, bodies_by_head, namer

# Lark undoes \" and \' before it compiles a pattern, so quotes need no backslash there.
PATTERN_SPECIAL = string.punctuation.translate(dict.fromkeys(map(ord, "\"'_")))


def pattern(text: str) -> str:
    # A class keeps Lark from reading an escaped backslash together with the quote after it.
    return "[\\\\]".join(escaped(part, PATTERN_SPECIAL) for part in text.split("\\"))


def write(syntax: Syntax) -> str:
    check_text(syntax, "lark")
    rules, symbols = trim_rules(syntax, "lark"), syntax.symbols
    names = safe_names((head for head, _ in rules), ["start"])
    fresh = namer([])
    words = {
        word: fresh(word.upper() if re.fullmatch("[A-Za-z][A-Za-z0-9]*", word) else "SIGN")
        for word in (syntax.literals if symbols == "words" else ())
    }

    def element(part: Symbol) -> str:
        if isinstance(part, Nonterminal):
            return names[part]
        if isinstance(part, CharClass):
            return f"/[{written_ranges(part, lambda character: escaped(character, PATTERN_SPECIAL))}]/"
        if words:
            return words[part]
        return f"/{pattern(part)}/" if "\\" in part else '"' + escaped(part, '"') + '"'

    lines = [f"start: {names[rules[0].head]}"]
    for head, bodies in bodies_by_head(rules).items():
        written = (" ".join(map(element, body)) for body in bodies)
        lines.append(f"!{names[head]}: {' | '.join(written)}".rstrip())  # ! keeps every token in the tree
    if symbols == "words":
        lines += ["", *(rf"{name}: /(?<!\S){pattern(word)}(?!\S)/" for word, name in words.items())]
        lines.append(r"%ignore /\s+/")
    return "\n".join(lines) + "\n"
