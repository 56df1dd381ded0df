"""ABNF is read as RFCs print it, and its export is judged by the abnf package."""

import random
from functools import cache

import abnf
import pytest
from test_exports import cases
from written import ALPHABET, JSON, texts, written_grammars

from gramga import GramgaError, Grammar, read_grammar
from gramga.notations.abnf import read as read_syntax
from gramga.notations.abnf.core import CORE_RULES
from gramga.rules import join

SAMPLE = """; An order
   Order   = verb SP 1*2item [ ";" note ]   ; a comment, with "quotes" and x = y

   verb    = "get" / %s"Put"
           / %i"x"
   ITEM    = 2digit / %x41.42 / %d97-99 / %b100001
   note
           = *( char ) 0<anything> ""
   item   =/ 3*"-"
   char    = %x100-10FFFF
"""


def read(text, start=None):
    return Grammar(read_syntax(text, "g.abnf", start))


def package_verdict(text, start=None):
    class Rule(abnf.Rule):
        pass

    if text:
        Rule.load_grammar(text)
    rule = Rule.get(start or text.split()[0])

    def accepts(string):
        try:
            rule.parse_all(string)
        except abnf.ParseError:
            return False
        return True

    return accepts


@cache
def exports():
    found = [(grammar, [join(string, grammar.symbols) for string in strings]) for grammar, strings in cases(30)]
    found += [(Grammar.from_text(each.text), texts(3, ALPHABET)) for each in written_grammars(3, 40)]
    cased = Grammar.from_text("Digit -> [aA] [bB] | 'a\"'{2} | [Aa]+ '1' | [0-9A-Fa-f] 'B' | [A-Za-z1] | [ßẞ]")
    json = Grammar.from_text(JSON)
    found += [(cased, texts(4, 'aAbB"1')), (json, json.sample(40, seed=1) + json.near_misses(40, seed=1))]
    return [(g.export("abnf"), {text: g.accepts(text) for text in strings}) for g, strings in found if g.shortest(1)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_form_is_read(line_end, tmp_path):
    (tmp_path / "order.abnf").write_bytes(SAMPLE.replace("\n", line_end).encode("utf-8-sig"))
    grammar = read_grammar(tmp_path / "order.abnf")
    assert all(map(grammar.accepts, ["GeT 12", "Put ABc", "X !;", "x ----;😀Ā"]))
    assert not any(map(grammar.accepts, ["put 12", "get 1", "get aB", "get aaa", "x --", "x !;a", "get"]))
    assert read(SAMPLE, start="VERB").accepts("gET")
    assert str(grammar).splitlines()[1].startswith("Order -> verb SP ITEM{1,2}")


@pytest.mark.parametrize("name", CORE_RULES)
def test_core_rules(name):
    ours, theirs = read(f"a = {name.lower()}").accepts, package_verdict("", name)
    strings = [*map(chr, range(300)), *texts(4, "\r\n \t")]
    assert list(map(ours, strings)) == list(map(theirs, strings))


def test_a_grammar_may_redefine_or_extend_a_core_rule():
    grammar = read('a = digit HEXDIG BIT\ndigit = "x"\nBIT =/ "2"')
    assert [grammar.accepts(text) for text in ("x12", "x10", "110", "xx0")] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a = b\nb = "x"\n  / <any text>', "line 3: b uses <any text>, and that is prose"),
        ("a = *<text>", "line 1: a uses <text>"),
        ('a = "x"\n  b', "line 2: a uses b, which has no rule"),
        ('a = "x"\n\nA = "y"', "line 3: A is defined twice"),
        ('a = "x"\nb =/ "y"', "line 2: =/ adds to b"),
        ('a = "x"* "y"', "line 1: unexpected"),
        ('a = "x"*"y"', "line 1: unexpected"),
        ('a = "x" | "y"', "line 1: unexpected '|"),
        ('a = "x" b = "y"', "line 1: unexpected '="),
        ("a = 1#DIGIT", "line 1: 1# is HTTP's list"),
        ('a = "é"', "not ASCII"),
        ("a = %d12A", "no value"),
        ("a = %x41.42-43", "no value"),
        ("a = %x42-41", "no range"),
        ("a = %x110000", "beyond the last code point"),
        ("a = 3*2DIGIT", "wrong way round"),
        ("; nothing", "no rule"),
        ("\na = 1000000000DIGIT", "line 2: the count of a repeat"),
        pytest.param("a = " + "[" * 5000 + "a" + "]" * 5000, "line 1: the depth", id="deep"),
    ],
)
def test_errors_name_their_place_and_cause(text, message):
    with pytest.raises(GramgaError, match=f"g.abnf.*({message.replace('|', '[|]')})"):
        read(text)


def test_damaged_text_is_read_or_refused():
    rng, loaded = random.Random(1), 0
    for _ in range(600):
        at = rng.randrange(len(SAMPLE))
        text = SAMPLE[:at] + rng.choice(["", *'()[]<>"%/*=;.-#\n\0é9']) + SAMPLE[at + rng.randrange(3) :]
        try:
            loaded += bool(read(text).size)
        except GramgaError as error:
            assert str(error).startswith("g.abnf"), text
    assert 100 < loaded < 500


@pytest.mark.parametrize("verdict_of", [package_verdict, lambda text: read(text).accepts], ids=["abnf", "gramga"])
def test_exports_are_exact(verdict_of):
    for export, verdicts in exports():
        accepts = verdict_of(export)
        assert [text for text, verdict in verdicts.items() if accepts(text) != verdict] == [], export


def test_the_export_keeps_names_and_compact_forms():
    text = 'greeting = "hello" " " name [%s"Jr"]\nname = 1*ALPHA 2*3(DIGIT / "-")\n'
    assert read(text.replace("1*ALPHA", "1*(%x41-5A / %x61-7A)").replace("DIGIT", "%x30-39")).export("abnf") == text


def test_bytes_come_back_as_bytes():
    grammar = read(Grammar.from_text(r"S -> '\x89P' [^\x00]+", "bytes").export("abnf"))
    assert grammar.symbols == "bytes"
    assert grammar.accepts(b"\x89P\xff") and not grammar.accepts(b"\x89p\xff")
