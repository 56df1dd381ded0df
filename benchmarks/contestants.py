"""Other recognisers. Each takes a grammar and returns a function from a text to a verdict."""

import json

import kbnf
import llguidance
import nltk
from peers import END, Guidance, lark_verdict, matcher, tokenizer_of

from gramga.rules import bodies_by_head


def written(grammar, rule, empty):
    def body(symbols):
        return " ".join(json.dumps(s) if isinstance(s, str) else f"n{s.name.lower()}" for s in symbols) or empty

    groups = bodies_by_head(grammar.rules).items()
    return "".join(rule.format(f"n{head.name.lower()}", " | ".join(map(body, group))) for head, group in groups)


def start_of(grammar):
    return f"n{grammar.rules[0].head.name.lower()}"


def as_lark(grammar, empty=""):
    return f"start: {start_of(grammar)}\n" + written(grammar, "{}: {}\n", empty)


def as_guidance(grammar):
    return Guidance.from_lark(as_lark(grammar, '""'))


def with_lark(grammar, **options):
    return lark_verdict(as_lark(grammar), lexer="basic", **options)


def with_nltk(grammar):
    loaded = nltk.CFG.fromstring(grammar.export("nltk"))
    parser = nltk.EarleyChartParser(loaded, max_time=None)

    def accepts(text):
        edges = parser.chart_parse(text).select(start=0, end=len(text)) if {*text} <= {*grammar.terminals} else []
        return any(edge.is_complete() and edge.lhs() == loaded.start() for edge in edges)

    return accepts


def with_llguidance(grammar):
    tokenizer, compiled = tokenizer_of(), as_guidance(grammar)

    def accepts(text):
        tokens = list((text + END).encode())
        return matcher(tokenizer, compiled).validate_tokens(tokens) == len(tokens)

    assert not llguidance.LLMatcher.validate_grammar(compiled)
    return accepts


def with_kbnf(grammar):
    source = f'start ::= {start_of(grammar)} "$";\n' + written(grammar, "{} ::= {};\n", '""')
    config = kbnf.Config()
    config.expected_output_length = 2**32 - 1
    engine = kbnf.InternalEngine(source, kbnf.Vocabulary({0: kbnf.Token(b"$")}, {0: "$"}), config)

    def accepts(text):
        engine.reset()
        try:
            return engine.try_accept_new_bytes(f"{text}$".encode()) == kbnf.AcceptTokenResult.Finished
        except ValueError:
            return False

    return accepts


def with_xgrammar(grammar):
    import xgrammar

    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]))
    compiled = compiler.compile_grammar(f"root ::= {start_of(grammar)}\n" + written(grammar, "{} ::= {}\n", '""'))

    def accepts(text):
        reader = xgrammar.GrammarMatcher(compiled, terminate_without_stop_token=True)
        return reader.accept_string(text) and reader.is_terminated()

    return accepts


CONTESTANTS = {
    "gramga": lambda grammar: grammar.accepts,
    "kbnf": with_kbnf,
    "llguidance": with_llguidance,
    "xgrammar": with_xgrammar,
    "lark-lalr": lambda grammar: with_lark(grammar, parser="lalr"),
    "lark-earley": lambda grammar: with_lark(grammar, ambiguity="forest"),
    "nltk": with_nltk,
}
