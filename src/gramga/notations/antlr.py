"""ANTLR 4, as a combined grammar to be saved as Learned.g4.

Its lexer takes the longest match, so characters stay one token each: a keyword could swallow the start of
something else.
"""

from gramga.grammar.rewriting import without_left_recursion
from gramga.grammar.syntax import Syntax
from gramga.notations.writing import check_text, escaped, safe_names, trim_rules, without_classes
from gramga.rules import Symbol, bodies_by_head


def write(syntax: Syntax) -> str:
    check_text(syntax, "antlr")
    rules, symbols = trim_rules(syntax, "antlr"), syntax.symbols
    rules = without_left_recursion(without_classes(rules, "antlr"))
    # The suffix avoids the keywords of ANTLR and of every language that it generates.
    names = {head: f"{name}_rule" for head, name in safe_names((head for head, _ in rules), []).items()}

    def element(symbol: Symbol) -> str:
        return "'" + escaped(symbol, "'\\", "\\u{{{:x}}}") + "'" if isinstance(symbol, str) else names[symbol]  # type: ignore[index]

    lines = ["grammar Learned;", "", f"start : {names[rules[0].head]} EOF ;"]
    for head, bodies in bodies_by_head(rules).items():
        lines.append(f"{names[head]} : {' | '.join(' '.join(map(element, body)) for body in bodies)} ;")
    if symbols == "words":
        lines += ["", r"SPACE : [\p{White_Space}]+ -> skip ;", r"UNKNOWN : ~[\p{White_Space}]+ ;"]
    else:
        lines += ["", "UNKNOWN : . ;"]
    return "\n".join(lines) + "\n"
