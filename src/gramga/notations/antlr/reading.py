"""A combined grammar, or a lexer and a parser, as a `Syntax` with the tokens that ANTLR would cut."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gramga.errors import InputError, choose
from gramga.grammar.compaction import pruned, useful, with_rules
from gramga.grammar.expressions import Item, alternatives_of, nonterminals_in
from gramga.grammar.facts import shortest_derivations
from gramga.grammar.rewriting import left_recursive_groups
from gramga.grammar.syntax import Syntax, Token
from gramga.notations.antlr.bodies import EOF, LexerBody, ParserBody, Types, kind_of
from gramga.notations.antlr.endings import Endings
from gramga.notations.antlr.files import Definition, File, lexer_and_parser, words_in
from gramga.notations.antlr.nesting import Unrolling
from gramga.notations.antlr.patterns import Patterns, expanded, users_of
from gramga.notations.reading import at_line
from gramga.rules import Nonterminal, namer

PARSERS_CHANNEL = ("0", "DEFAULT_TOKEN_CHANNEL")


def type_of(rule: Definition) -> str | None:
    """What the parser sees of the rule's matches after its commands; None if nothing."""
    kind: str | None = rule.name
    hidden = False
    for command in rule.body.find_data("command"):
        match command.children:
            case ["skip", None]:
                kind = None
            case ["type", str(name)] if name[0].isupper() and name != EOF.name:
                kind = str(name)
            case ["channel", str(name)]:
                hidden = name not in PARSERS_CHANNEL
            case [name, _]:
                raise rule.error(f"has the command {name}; only skip, channel(...) and type(NAME) are read", command)
    return None if hidden else kind


def alias_of(rule: Definition) -> str | None:
    """The literal that is all of a lexer rule. In the parser, it stands for that rule."""
    alternatives: list[Any] = rule.body.children
    elements, others = alternatives[0].children[:-2], alternatives[1:]
    is_alias = not (others or rule.is_fragment or rule.options) and list(map(kind_of, elements)) == ["STRING"]
    return str(elements[0]) if is_alias else None


class Lexicon:
    """The lexer's `tokens`, the `fragments` that they draw on, and their `types`."""

    def __init__(self, lexer: File, parser: File) -> None:
        self.lexer, self.fresh = lexer, namer([*lexer.rules, *parser.rules])
        self.rules = {Nonterminal(name): rule for name, rule in lexer.rules.items() if rule.is_lexical}
        self.tokens: list[Token] = []
        self.types = Types({}, {alias: r.name for r in reversed(self.rules.values()) if (alias := alias_of(r))})
        bodies = {head: self.body(rule).read() for head, rule in self.rules.items()}
        for rule in parser.rules.values() if lexer is parser else ():
            for word in words_in(rule.body):
                if word.type == "STRING" and not rule.is_lexical:
                    self.add_literal(word, rule)
        for head in (head for cycle in left_recursive_groups(expanded(bodies)) for head in cycle if head in bodies):
            raise self.rules[head].error("begins with itself, which a lexer rule cannot")
        unrolling = Unrolling(bodies, self.fresh)
        productive = shortest_derivations(expanded(unrolling.rules))
        self.fragments = {head: kept for head, item in unrolling.rules.items() if (kept := pruned(item, productive))}
        self.patterns, self.used = Patterns(self.fragments), set(nonterminals_in([tuple(self.fragments.values())]))
        for head, rule in self.rules.items():
            if not rule.is_fragment:
                self.add_token(head, rule, type_of(rule))
                if head in unrolling.twins:
                    self.add_token(unrolling.twins[head], rule, "")

    def body(self, rule: Definition) -> LexerBody:
        options = self.lexer.options | rule.options
        return LexerBody(rule, self.lexer.rules, options.get("caseInsensitive") == "true")

    def add_literal(self, spelling: str, rule: Definition) -> None:
        """An implicit token. It stays a literal, unless its case is ignored."""
        if spelling not in self.types.aliases:
            item = self.body(rule).read(spelling)
            if not isinstance(item, str):
                name = Nonterminal(self.fresh(f"T_{spelling[1:-1]}" if spelling[1:-1].isidentifier() else "T_"))
                self.tokens.append(Token(name, alternatives_of(item), rule.place))
                item = name
            self.types.aliases[spelling] = spelling
            self.types.tokens[spelling] = [item]

    def add_token(self, head: Nonterminal, rule: Definition, kind: str | None) -> None:
        """An empty match never takes ANTLR's lexer any further, so it is left out."""
        try:
            item = self.patterns.nonempty(self.fragments[head]) if head in self.fragments else None
        except InputError as error:
            raise rule.error(str(error)) from None
        if item is None:
            return
        name = None
        if kind is not None:
            is_whole = item == self.fragments[head]
            name = head if is_whole or head not in self.used else Nonterminal(self.fresh(f"{head.name}_"))
            self.types.tokens.setdefault(kind, []).extend([name] if kind else [])
        self.tokens.append(Token(name, alternatives_of(item), rule.place))

    def under(self, rules: Mapping[Nonterminal, Item]) -> Syntax:
        """Those parser rules with this lexer. One more holds every literal, since even `~'a'` makes a token of it."""
        literals = [((item,),) for items in self.types.tokens.values() for item in items if isinstance(item, str)]
        reserved = Nonterminal(self.fresh("LITERAL"))
        # With no token at all, gramga would not cut the text by the longest literal.
        tokens = tuple(self.tokens or (Token(Nonterminal(self.fresh("RESERVED")), one) for one in literals[:1]))
        fragments = {head: alternatives_of(item) for head, item in self.fragments.items()}
        drawn_on = {*Syntax(fragments, tokens=tokens).fragments} - {token.name for token in tokens}
        bodies = {head: alternatives_of(item) for head, item in rules.items()}
        bodies[reserved] = ((), *(body for (body,) in literals))
        return Syntax(bodies | {head: fragments[head] for head in fragments if head in drawn_on}, "characters", tokens)


def usual_start(rules: Mapping[Nonterminal, Item]) -> Nonterminal:
    """The first rule that leads to EOF and that no other uses; failing that, the first that does one or the other."""
    uses = {head: nonterminals_in([(item,)]) for head, item in rules.items()}
    used = {each for head in rules for each in uses[head] if each != head}
    ending = users_of([EOF], uses)
    return min(rules, key=lambda head: (head not in ending, head in used))


def read(text: str, source: str, start: str | None) -> Syntax:
    lexer, parser = lexer_and_parser(text, source)
    written = {Nonterminal(name): rule for name, rule in parser.rules.items() if not rule.is_lexical}
    if not written:
        raise parser.error(parser.name, f"{parser.name} has no parser rule")
    lexicon = Lexicon(lexer, parser)
    rules = {head: ParserBody(rule, parser.rules, lexicon.types).read() for head, rule in written.items()}
    first = usual_start(rules) if start is None else choose("start rule", start, {head.name: head for head in rules})
    with at_line(written[first].source, written[first].line):
        rules = Endings(rules, first, lexicon.fresh).rules
    places = {head: rule.place for head, rule in (written | lexicon.rules).items()}
    syntax = replace(lexicon.under({first: rules[first]} | rules), places=places)
    return with_rules(syntax, {head: alternatives_of(item) for head, item in useful(syntax).items()})
