"""Patterns in and out, judged by Python's `re`."""

import random
import re

import pytest
from oracle import random_grammars
from written import JSON, texts, written_grammars

from gramga import GramgaError, Grammar
from gramga.errors import LimitError
from gramga.grammar.syntax import Syntax
from gramga.notations.regex.matching import ALWAYS, Backtracker, Matches
from gramga.notations.regex.reading import read_pattern
from gramga.notations.regex.trees import tree_of
from gramga.rules import Nonterminal

ATOMS = [*"aaabb ", "[ab]", "[^a]", ".", "ab", "(?i:A)", "a*+"]
LOOKS = [r"\b", r"\B", "^", "$", r"\Z", "(?m:^)", "(?m:$)", "(?<=a)", "(?<![b ])", ""]
REPEATS = ["*", "+", "?", "{2}", "{0,2}", "{1,}"]


def random_pattern(rng, depth, lazy=True):
    kind = rng.choice(["atom", "atom", "atom", "look", *["series", "series", "or", "repeat", "ahead"] * depth])
    if kind in ("atom", "look"):
        return rng.choice(ATOMS if kind == "atom" else LOOKS)
    one, other = (random_pattern(rng, depth - 1, lazy) for _ in range(2))
    bounds = rng.choice(REPEATS) + rng.choice(["", "", "?" * lazy])
    ahead = f"(?{rng.choice('=!')}{one})"
    forms = {"series": one + other, "or": f"(?:{one}|{other})", "repeat": f"(?:{one}){bounds}"}
    return forms.get(kind) or rng.choice([ahead + other, other + ahead])


def grammar_of(pattern, flags=0, symbols="characters"):
    return Grammar(Syntax({Nonterminal("S"): ((read_pattern(pattern, flags, symbols == "bytes"),),)}, symbols))


def match_ends(matches, text):
    letters = [next(n for n, letter in enumerate(matches.alphabet) if c in letter) for c in text]
    state = matches.starts[0][0]
    for end in range(len(text) + 1):
        guard = matches.leaves[state]
        for letter in [*letters[end:], -1]:
            guard = matches.rows[guard][letter]
        yield from [end] * (guard == ALWAYS)
        state = matches.moves[state][letters[end]] if end < len(text) else state


def test_a_match_ends_where_re_ends_it(count=300):
    rng, strings = random.Random(1), texts(4, "ab \n")
    for pattern in (random_pattern(rng, 4) for _ in range(count)):
        matches = Matches(Backtracker([tree_of(pattern)]))
        for text in rng.sample(strings, 60):
            found = re.match(pattern, text)
            assert list(match_ends(matches, text)) == ([found.end()] if found else []), (pattern, text)


def test_an_expression_has_the_strings_that_fullmatch_accepts(count=200):
    rng, strings = random.Random(2), texts(4, "ab \n")
    for pattern in (random_pattern(rng, 3, lazy=False) for _ in range(count)):
        members = [text for text in strings if re.fullmatch(pattern, text)]
        try:
            assert list(filter(grammar_of(pattern).accepts, strings)) == members, pattern
        except GramgaError as error:
            assert "matches nothing" in str(error) and not members


@pytest.mark.parametrize(
    "pattern", ["(?i)k", "(?ai)k", "(?i)[^r-t]", r"(?i)\W", "(?i:ß|İ)", r"(?a:\w)", r"\d", "(?s).", ".", "(?x) a #"]
)
def test_flags(pattern):
    characters = [*map(chr, range(0x400)), *"\u212a\u1e9e\u0663😀"]
    assert list(filter(grammar_of(pattern).accepts, characters)) == list(filter(re.compile(pattern).match, characters))


def test_a_pattern_keeps_its_form():
    assert str(grammar_of(r"v[0-9]+(\.x|yz){2,3}.*?", re.DOTALL)).endswith(r"('v' [0-9]+ ('.x' | 'yz'){2,3} [\s\S]*?)")
    assert grammar_of(r"[^\w]\xff", symbols="bytes").accepts(b"\xe9\xff")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"(a)\1", "back-reference"),
        ("(a)?(?(1)b)", "conditional"),
        ("(?>a|ab)", "atomic"),
        ("(?:ab)*+", "possessive"),
        ("..(?<=ab)", "look-behind"),
        ("^a*?", "lazy"),
        ("a(", "missing"),
        ("a^b", "matches nothing"),
        ("a{1000000000}", "limit"),
        ("(" * 150 + ")" * 150, "depth"),
        ("(" * 40_000 + ")" * 40_000, "deeply"),
        ("^[ab]*a[ab]{30}", "steps"),
    ],
    ids=lambda text: text[:20],
)
def test_refused_patterns(pattern, message, monkeypatch):
    monkeypatch.setattr("gramga.notations.regex.matching.MOST_STEPS", 100_000)
    with pytest.raises(GramgaError, match=message):
        read_pattern(pattern)


def test_exports_keep_the_language_and_read_back(count=50):
    written = (Grammar.from_text(each.text) for each in written_grammars(3, count))
    exported, strings = 0, texts(4)
    for grammar in (*written, *random_grammars(4, count)):
        try:
            pattern = grammar.export("regex")
        except GramgaError as error:
            assert "nests within itself" in str(error), grammar
            continue
        members = list(filter(grammar.accepts, strings))
        assert list(filter(re.compile(pattern).fullmatch, strings)) == members, grammar
        assert pattern == "(?!)" or list(filter(grammar_of(pattern).accepts, strings)) == members
        exported += 1
    assert exported > count / 2


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("S -> N ('.' N){3}\nN -> [0-9] | N [0-9]", r"[0-9]+(?:\.[0-9]+){3}"),
        ("S -> 'a' T |\nT -> 'b' S", "(?:ab)*"),
        ("S -> E S E | 'a'\nE -> E E |", "a"),
        ("S -> 'a' | '(' T ')'\nT -> '(' T ')'", "a"),
        ("S -> S", "(?!)"),
        ("S ->", "(?:)"),
        ("S -> (W ' '?)+\nW -> [a-z]+", "(?:[a-z] ?)+"),
        ("S -> 'go' 'on'*", r"\s*go(?:\s+on)*\s*"),
        ("# symbols: bytes\nS -> '\\xe9.' [^\\x80]", r"\xe9\.[^\x80]"),
    ],
)
def test_exports_are_short(text, pattern):
    assert Grammar.from_text(text).export("regex") == pattern


@pytest.mark.parametrize(
    ("text", "name"), [(JSON, "Value"), ("S -> 'x' T\nT -> 'a' U |\nU -> T 'b'", "T"), ("S -> 'a' S*", "S")]
)
def test_nesting_is_refused_by_name(text, name):
    with pytest.raises(GramgaError, match=rf"line \d: regex cannot express {name}, which nests"):
        Grammar.from_text(text).export("regex")


def test_a_blow_up_is_refused():
    doubling = "".join(f"N{k} -> N{k + 1} ',' N{k + 1} ';'\n" for k in range(60)) + "N60 -> 'a'"
    with pytest.raises(LimitError, match="regex cannot express"):
        Grammar.from_text(doubling).export("regex")
