import pickle
from collections import Counter
from itertools import pairwise

import pytest
from oracle import all_strings, judge, language, random_grammars

from gramga import GramgaError, Grammar, ParseError, Tree
from gramga._support import limits
from gramga.grammar import rewriting
from gramga.rules import Nonterminal, Rule

ANBN = Grammar.from_text("S -> 'a' S 'b' |")
GRAMMARS = random_grammars(3, 250)
LANGUAGES = [language(grammar, "ab", 5) for grammar in GRAMMARS]
CASES = list(zip(GRAMMARS, LANGUAGES, strict=True))


def test_simplify_keeps_the_language_and_never_grows():
    for grammar, members in CASES:
        simple = grammar.simplify()
        assert language(simple, "ab", 5) == members, grammar
        assert simple.size <= grammar.size
        assert simple.simplify() == simple


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        ("S -> A | 'a' X\nA -> 'a' B\nB -> 'b'\nX -> X\nU -> 'u'", "S -> 'a' 'b'"),
        ("S -> A B\nA -> 'a' A |\nB -> 'a' B |", "S -> A A\nA -> 'a' A |"),
        ("S -> T | 'a'\nT -> S | 'b' T", "S -> 'a' | 'b' S"),
        ("S -> 'a' S", "S -> S"),
    ],
)
def test_simplify_by_example(text, simple):
    assert str(Grammar.from_text(text).simplify()) == simple


def test_a_deep_grammar_meets_no_recursion_limit():
    grammar = Grammar.from_text("".join(f"N{k} -> N{k + 1} 'a'\n" for k in range(5000)) + "N5000 ->")
    assert grammar.simplify().size == 5001
    assert len(grammar.parse("a" * 5000).leaves()) == 5000
    assert grammar.export("gbnf").count('"a"') == 5000


def test_rewrites_keep_the_language():
    for grammar, members in CASES:
        rules = rewriting.without_left_recursion(grammar.rules)
        assert language(Grammar(rules), "ab", 5) == members, grammar
        assert not members or not rewriting.left_recursive_groups(rules), grammar


def test_samples_are_exactly_the_members_in_range():
    for grammar, members in CASES:
        wanted = {"".join(string) for string in members if 1 <= len(string) <= 3}
        if wanted:
            assert set(grammar.sample(3000, seed=1, min_length=1, max_length=3)) == wanted, grammar
        else:
            with pytest.raises(GramgaError, match="no member"):
                grammar.sample(1, min_length=1, max_length=3)


def test_sampling_is_even_over_lengths_and_repeatable():
    counts = Counter(map(len, ANBN.sample(4000, seed=1, max_length=7)))
    assert sorted(counts) == [0, 2, 4, 6]
    assert all(880 < count < 1120 for count in counts.values())
    assert ANBN.sample(20, seed=1) == ANBN.sample(20, seed=1) != ANBN.sample(20, seed=2)


def test_sampling_leaves_cycles_and_goes_deep():
    maze = "".join(f"N{k} -> N0 | N{k + 1}\n" for k in range(80)) + "N80 -> 'a'"
    assert Grammar.from_text(maze).sample(2) == ["a", "a"]
    assert ANBN.sample(1, min_length=20_000, max_length=20_001) == ["a" * 10_000 + "b" * 10_000]


def test_near_misses():
    misses = ANBN.near_misses(200, seed=1, max_length=8)
    assert len(misses) == 200
    for miss in misses:
        assert not judge(ANBN, miss)[0]
        assert len(miss) <= 8
        assert abs(miss.count("a") - miss.count("b")) <= 2
    with pytest.raises(GramgaError, match="every string"):
        Grammar.from_text("S -> 'a' S |").near_misses(1)


def test_shortest_first():
    for grammar, members in CASES:
        ordered = sorted(("".join(string) for string in members), key=lambda text: (len(text), text))
        assert grammar.shortest(100, max_length=5) == ordered, grammar
        assert grammar.shortest(3, min_length=4, max_length=5) == [s for s in ordered if len(s) >= 4][:3]
    assert Grammar.from_text("S -> 'to' 'be' | 'be'").shortest(9) == ["be", "to be"]


def test_compare_finds_the_first_difference():
    for (first, ours), (second, theirs) in pairwise(CASES):
        expected = min(map("".join, ours ^ theirs), key=lambda text: (len(text), text), default=None)
        assert first.compare(second, max_length=5) == expected
        assert first.compare(first.simplify(), max_length=7) is None


def test_compare_with_classes_and_at_its_limit(monkeypatch):
    letters = " | ".join(map(repr, "abcdefghijklmnopqrstuvwxyz"))
    names = Grammar.from_text(f"S -> L S | L\nL -> {letters}")
    assert names.compare(Grammar.from_text(f"S -> L | L L | L L L L S | L L L | L L L L\nL -> {letters}")) is None
    assert names.compare(Grammar.from_text(f"S -> S S | L\nL -> {letters[:-6]}")) == "z"
    monkeypatch.setattr(limits, "COMPARED_STRINGS", 20)
    anything = Grammar.from_text("S -> 'a' S | S 'b' | S S |")
    with pytest.raises(GramgaError, match="agree up to length 4"):
        anything.compare(anything)


def test_trees_are_valid_derivations():
    for grammar, members in CASES:
        for string in all_strings("ab", 4):
            if string not in members:
                with pytest.raises(ParseError) as caught:
                    grammar.parse(string)
                assert caught.value.position == judge(grammar, string)[1]
                continue
            tree = grammar.parse(string)
            assert (tree.label, tuple(tree.leaves())) == (grammar.rules[0].head.name, string)
            for _, node in tree.walk():
                if isinstance(node, Tree):
                    body = tuple(c if isinstance(c, str) else Nonterminal(c.label) for c in node.children)
                    assert Rule(Nonterminal(node.label), body) in grammar.rules


def test_tree_text_and_error_text():
    assert repr(ANBN.parse("ab")) == "(S 'a' (S) 'b')"
    assert ANBN.parse("ab").pretty() == "S\n  'a'\n  S\n  'b'"
    with pytest.raises(ParseError, match="at symbol 3: expected the end, found 'b'"):
        ANBN.parse("abb")
    with pytest.raises(ParseError, match="at symbol 2: expected 'a' or 'b', found the end"):
        ANBN.parse("a")


def test_a_deep_tree():
    tree = Grammar.from_text("S -> 'a' T\nT -> S |").parse("a" * 100_000)
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert repr(tree).count(")") == 200_000
