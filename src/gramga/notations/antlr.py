"""ANTLR 4, as a combined grammar to be saved as Learned.g4.

Its lexer takes the longest match, so characters stay one token each: a keyword could swallow the start of
something else.
"""

from collections.abc import Sequence

from gramga.grammar.rewriting import without_left_recursion
from gramga.notations.writing import escaped, safe_names
from gramga.rules import Rule, Symbol, SymbolKind, bodies_by_head


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    rules = without_left_recursion(rules)
    # The suffix avoids the keywords of ANTLR and of every language that it generates.
    names = {head: f"{name}_rule" for head, name in safe_names(rules, []).items()}

    def element(symbol: Symbol) -> str:
        return "'" + escaped(symbol, "'\\", "\\u{{{:x}}}") + "'" if isinstance(symbol, str) else names[symbol]

    lines = ["grammar Learned;", "", f"start : {names[rules[0].head]} EOF ;"]
    for head, bodies in bodies_by_head(rules).items():
        lines.append(f"{names[head]} : {' | '.join(' '.join(map(element, body)) for body in bodies)} ;")
    if symbols == "words":
        lines += ["", r"SPACE : [\p{White_Space}]+ -> skip ;", r"UNKNOWN : ~[\p{White_Space}]+ ;"]
    else:
        lines += ["", "UNKNOWN : . ;"]
    return "\n".join(lines) + "\n"
