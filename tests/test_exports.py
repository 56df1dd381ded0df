"""Each export is loaded by its real consumer."""

import json
import re
import xml.etree.ElementTree as ET
from itertools import pairwise

import nltk
import pytest
from oracle import all_strings, judge, random_grammars

from gramga import GramgaError, Grammar
from gramga.rules import Nonterminal, Rule, join

AWKWARD = [
    "'",
    '"',
    "\\",
    "\n",
    "\t",
    " ",
    "é",
    "😀",
    "<",
    ">",
    "]",
    "[",
    "^",
    "-",
    "/",
    "#",
    "\x01",
    "|",
    "\u2028",
    "n",
]
WORDS = ["if", "i", "IF", "<s>", 'a"b', "a'b", "\\", '\\"', "é/", "EOF", "+", "++"]
NAMES = [Nonterminal(name) for name in ("start", "root", "Root", "grammar", "EOF", "Ünï", "_x", "a-b", "a_b", "langle")]


def awkward(terminals, symbols):
    """Every terminal alone, as a class, and in every pair, as keywords; under reserved names."""
    chain = [Rule(name, (following,)) for name, following in pairwise(NAMES)]
    lone = [Rule(NAMES[-1], (terminal,)) for terminal in terminals]
    pairs = [Rule(NAMES[1], (a, b)) for k, a in enumerate(terminals) for b in terminals[k % 2 :: 2]]
    return Grammar(chain + lone + pairs, symbols), all_strings([*terminals, "z"], 2)


def cases(count):
    for grammar in random_grammars(5, count):
        if grammar.shortest(1):
            yield grammar, all_strings("ab", 5)
    for grammar in random_grammars(6, count // 3, ["if", "i"]):
        if grammar.shortest(1):
            yield Grammar(grammar.rules, "words"), all_strings(["if", "i", "ifi"], 3)
    yield awkward(AWKWARD, "characters")
    yield awkward(WORDS, "words")


def assert_same_language(grammar, strings, accepts):
    wrong = [s for s in strings if accepts(join(s, grammar.symbols)) != judge(grammar, s)[0]]
    assert not wrong, grammar


def test_nltk():
    plain = awkward([terminal for terminal in AWKWARD + WORDS if terminal != "\n"], "words")
    for grammar, strings in [*list(cases(45))[:-2], plain]:
        loaded = nltk.CFG.fromstring(grammar.export("nltk"))
        assert [
            (rule.lhs().symbol(), [str(s) if nltk.grammar.is_nonterminal(s) else (s,) for s in rule.rhs()])
            for rule in loaded.productions()
        ] == [(head.name, [(s,) if isinstance(s, str) else s.name for s in body]) for head, body in grammar.rules]
        parser, known = nltk.EarleyChartParser(loaded), set(grammar.terminals)
        for string in strings[:7]:  # its chart keeps every derivation, so longer strings can take minutes
            edges = parser.chart_parse(string).select(start=0, end=len(string)) if known.issuperset(string) else []
            accepted = any(edge.is_complete() and edge.lhs() == loaded.start() for edge in edges)
            assert accepted == judge(grammar, string)[0], (grammar, string)


def test_fuzzingbook():
    for grammar, strings in cases(40):
        loaded = json.loads(grammar.export("fuzzingbook"))
        names = {name: Nonterminal(f"N{k}") for k, name in enumerate(loaded)}
        rules = [
            Rule(
                names[name],
                tuple(s for part in re.split("(<[^<> ]*>)", body) for s in ([names[part]] if part in names else part)),
            )
            for name, bodies in loaded.items()
            for body in bodies
        ]
        assert all(name in names for bodies in loaded.values() for b in bodies for name in re.findall("<[^<> ]*>", b))
        assert_same_language(grammar, strings, Grammar(rules).accepts)


def test_svg_keeps_text_as_text():
    grammar = Grammar.from_text("S -> '<script>' T | '&\\x00' |\nT -> '\"' S")
    image = ET.fromstring(grammar._repr_svg_())
    texts = [element.text for element in image.iter("{http://www.w3.org/2000/svg}text")]
    assert sorted(texts) == sorted(["S", "<script>", "T", "&\\u0000", "T", '"', "S"])


@pytest.mark.parametrize(
    ("text", "to", "message"),
    [
        (r"S -> '\n'", "nltk", r"nltk cannot express the terminal '\\n'"),
        (r"S -> '\'\"'", "nltk", "no escapes"),
        ("S -> 'a b'", "lark", "the word 'a b'"),
        (r"S -> '\ud800'", "gbnf", "surrogate"),
        ("S -> S", "antlr", "empty"),
        ("S ->", "yacc", "choose from lark"),
    ],
)
def test_what_cannot_be_expressed_is_refused(text, to, message):
    with pytest.raises(GramgaError, match=message):
        Grammar.from_text(text).export(to)
