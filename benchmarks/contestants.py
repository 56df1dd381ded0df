"""The recognisers, each with its own notation, so that building one can be timed or left out on every side alike."""

import json
from collections.abc import Callable
from typing import NamedTuple

import kbnf
import nltk
import pytest
from peers import END, Guidance, lark_verdict, matcher, tokenizer_of

from gramga import Grammar
from gramga.rules import bodies_by_head

WAYS = pytest.mark.parametrize("way", ["built", "from text"])
BYTE_TOKENIZER = tokenizer_of()


class Contestant(NamedTuple):
    write: Callable  # a Grammar in its notation; never timed
    build: Callable  # from that text, a function from a string to a verdict


def in_one_way(way, build, use):
    """(call, setup) for `timed`. Every round builds afresh, so no side starts with a warm cache."""
    if way == "built":
        return use, lambda: (build(),)
    return lambda: use(build()), tuple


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


def as_kbnf(grammar):
    return f'start ::= {start_of(grammar)} "$";\n' + written(grammar, "{} ::= {};\n", '""')


def as_xgrammar(grammar):
    return f"root ::= {start_of(grammar)}\n" + written(grammar, "{} ::= {}\n", '""')


def with_nltk(source):
    loaded = nltk.CFG.fromstring(source)
    parser = nltk.EarleyChartParser(loaded, max_time=None)
    terminals = {symbol for rule in loaded.productions() for symbol in rule.rhs()}

    def accepts(text):
        edges = parser.chart_parse(text).select(start=0, end=len(text)) if {*text} <= terminals else []
        return any(edge.is_complete() and edge.lhs() == loaded.start() for edge in edges)

    return accepts


def with_llguidance(source):
    reader = matcher(BYTE_TOKENIZER, source)

    def accepts(text):
        tokens = list((text + END).encode())
        return reader.validate_tokens(tokens) == len(tokens)

    return accepts


def kbnf_reader(source):
    """It takes bytes, which end in `$`."""
    config = kbnf.Config()
    config.expected_output_length = 2**32 - 1
    engine = kbnf.InternalEngine(source, kbnf.Vocabulary({0: kbnf.Token(b"$")}, {0: "$"}), config)

    def accepts(data):
        engine.reset()
        try:
            return engine.try_accept_new_bytes(data) == kbnf.AcceptTokenResult.Finished
        except ValueError:
            return False

    return accepts


def with_kbnf(source):
    accepts = kbnf_reader(source)
    return lambda text: accepts(f"{text}$".encode())


def with_xgrammar(source):
    xgrammar = pytest.importorskip("xgrammar")
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1)
    reader = xgrammar.GrammarMatcher(compiler.compile_grammar(source), terminate_without_stop_token=True)

    def accepts(text):
        reader.reset()
        return reader.accept_string(text) and reader.is_terminated()

    return accepts


CONTESTANTS = {
    "gramga": Contestant(str, lambda source: Grammar.from_text(source).accepts),
    "kbnf": Contestant(as_kbnf, with_kbnf),
    "llguidance": Contestant(as_guidance, with_llguidance),
    "xgrammar": Contestant(as_xgrammar, with_xgrammar),
    "lark-lalr": Contestant(as_lark, lambda source: lark_verdict(source, lexer="basic", parser="lalr")),
    "lark-earley": Contestant(as_lark, lambda source: lark_verdict(source, lexer="basic", ambiguity="forest")),
    "nltk": Contestant(lambda grammar: grammar.export("nltk"), with_nltk),
}
