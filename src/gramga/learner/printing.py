"""The one place where learned rules become the `Grammar` that the user gets."""

from collections.abc import Sequence
from dataclasses import replace

from gramga.grammar import Grammar
from gramga.grammar.compaction import readable
from gramga.grammar.expressions import nonterminals_in
from gramga.grammar.simplification import simplify
from gramga.grammar.syntax import Syntax
from gramga.learner.finish import named, place
from gramga.rules import Body, Nonterminal, Rule, SymbolKind, Symbols

TOP = Nonterminal("")  # no rule can have this name already


def memorised_in(rules: Sequence[Rule]) -> list[Body]:
    """The strings that have a rule to themselves, which derives nothing else."""
    start = rules[0].head
    if any(start in body for _, body in rules):
        return []
    return [body for head, body in rules if head == start and len(body) > 1 and all(type(s) is str for s in body)]


def with_members(syntax: Syntax, members: Sequence[Body]) -> Syntax:
    """Each as one alternative of a start symbol that no rule uses."""
    start = syntax.start
    listed = tuple(member if syntax.symbols == "words" else ("".join(map(str, member)),) for member in members)
    if not listed or syntax.rules[start] == ((start,),):
        return replace(syntax, rules={start: listed}) if listed else syntax
    if start in nonterminals_in(syntax.bodies()):
        return replace(syntax, rules={Nonterminal(syntax.namer()("Top")): ((start,), *listed), **syntax.rules})
    return replace(syntax, rules={**syntax.rules, start: (*syntax.rules[start], *listed)})


def printed(rules: Sequence[Rule], symbols: SymbolKind, members: Sequence[Symbols] = ()) -> Grammar:
    """The rules' language and those members, in the compact forms. What is memorised stays whole, so that it shows."""
    tops = [*(Rule(TOP, (first.head,)) for first in rules[:1]), *(Rule(TOP, member) for member in members)]
    plain = simplify([*tops, *rules])
    start, whole = plain[0].head, set(memorised_in(plain))
    plain.sort(key=lambda rule: (rule.head != start, place(rule.body)))
    general = [Rule(start, (start,)), *(rule for rule in plain if rule.head != start or rule.body not in whole)]
    return Grammar(named(with_members(readable(Syntax.of(simplify(general), symbols)), sorted(whole, key=place))))
