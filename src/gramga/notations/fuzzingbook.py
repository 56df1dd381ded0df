"""The JSON form of a fuzzingbook grammar."""

import json

from gramga.grammar.rewriting import spaced
from gramga.grammar.syntax import Syntax
from gramga.notations.writing import check_text, safe_names, trim_rules, without_classes
from gramga.rules import Symbol, bodies_by_head, terminals_of


def write(syntax: Syntax) -> str:
    check_text(syntax, "fuzzingbook")
    rules = without_classes(trim_rules(syntax, "fuzzingbook"), "fuzzingbook")
    rules = spaced(rules) if syntax.symbols == "words" else rules
    names: dict[Symbol, str] = dict(safe_names((head for head, _ in rules), ["start", "langle"]).items())

    def element(symbol: Symbol) -> str:
        # A bare < could open what looks like a nonterminal.
        return symbol.replace("<", "<langle>") if isinstance(symbol, str) else f"<{names[symbol]}>"

    grammar = {"<start>": [element(rules[0].head)]}
    for head, bodies in bodies_by_head(rules).items():
        grammar[element(head)] = ["".join(map(element, body)) for body in bodies]
    if any("<" in terminal for terminal in terminals_of(rules)):
        grammar["<langle>"] = ["<"]
    return json.dumps(grammar, indent=2, ensure_ascii=False) + "\n"
