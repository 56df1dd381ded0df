"""The JSON form of a fuzzingbook grammar."""

import json
from collections.abc import Sequence

from gramga.grammar.rewriting import spaced
from gramga.notations.writing import safe_names
from gramga.rules import Rule, Symbol, SymbolKind, bodies_by_head, terminals_of


def write(rules: Sequence[Rule], symbols: SymbolKind) -> str:
    rules = spaced(rules) if symbols == "words" else rules
    names = safe_names(rules, ["start", "langle"])

    def element(symbol: Symbol) -> str:
        # A bare < could open what looks like a nonterminal.
        return symbol.replace("<", "<langle>") if isinstance(symbol, str) else f"<{names[symbol]}>"

    grammar = {"<start>": [element(rules[0].head)]}
    for head, bodies in bodies_by_head(rules).items():
        grammar[element(head)] = ["".join(map(element, body)) for body in bodies]
    if any("<" in terminal for terminal in terminals_of(rules)):
        grammar["<langle>"] = ["<"]
    return json.dumps(grammar, indent=2, ensure_ascii=False) + "\n"
