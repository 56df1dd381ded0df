import math
from array import array

import numpy as np
import pytest
from oracle import language, random_grammars

from gramga import Grammar
from gramga._core.learner.chain import normal_form
from gramga._core.learner.form import describe
from gramga._core.learner.likelihood import derivation_bits
from gramga._core.stream.derivation import rule_uses
from gramga.learner.objective import packed
from gramga.learner.problem import Problem
from gramga.rules import completed, decode


def problem_of(members, alphabet):
    return Problem.of([*map(tuple, members)], [1] * len(members), [], tuple(alphabet), np.random.default_rng(1))


def code_of(grammar, alphabet):
    numbers = (n if n >= 0 else ~alphabet.index(grammar.terminals[~n]) for n in array("i", grammar.code))
    return normal_form(array("i", numbers).tobytes())


def measured(grammar, members, alphabet):
    problem, code = problem_of(members, alphabet), code_of(grammar, alphabet)
    nodes, drawn = rule_uses(packed(code, problem), problem.corpus, problem.members)
    bits, missing, shortest = derivation_bits(code, nodes, problem.lengths[problem.members], problem.repeats)
    return bits - drawn.sum(), missing, shortest


def test_no_grammar_spells_distinct_strings_in_fewer_bits_than_tell_them_apart():
    tried = 0
    for grammar in random_grammars(5, 120):
        members = language(grammar, "ab", 6)
        longest = sorted(member for member in members if len(member) == 6)
        if len(longest) >= 8 and {*grammar.terminals} <= {*"ab"}:
            bits, _, shortest = measured(grammar, longest, "ab")
            assert bits >= len(longest) * math.log2(len(longest)), grammar
            assert shortest == min(map(len, members))
            tried += 1
    assert tried >= 8


@pytest.mark.parametrize("text", ["S -> 'a' S | 'b' S |", "S -> S S | 'a' | 'b'"], ids=["plain", "ambiguous"])
def test_the_bits_come_near_that_bound(text):
    grammar = Grammar.from_text(text)
    assert measured(grammar, grammar.shortest(256, min_length=8), "ab")[0] < 1.25 * 256 * 8


def test_drawn_derivations_spell_their_members():
    for grammar in random_grammars(6, 100):
        if {*grammar.terminals} <= {*"ab"} and (members := sorted(filter(None, language(grammar, "ab", 5)))):
            problem, code = problem_of(members, "ab"), code_of(grammar, "ab")
            numbers, rules = array("i", code), decode(array("i", code), "ab")
            by_end = dict(zip((k for k, n in enumerate(numbers) if n == 2**31 - 1), rules, strict=True))
            nodes, _ = rule_uses(packed(code, problem), problem.corpus, problem.members)
            for member in problem.members:
                form = [completed(rules)[0].head]
                for place in nodes[nodes[:, 0] == member, 2].tolist():
                    at = next(k for k, symbol in enumerate(form) if not isinstance(symbol, str))
                    assert place not in by_end or by_end[place].head == form[at]
                    form[at : at + 1] = by_end[place].body if place in by_end else ()
                assert tuple(form) == problem.corpus[member]


def test_a_rule_that_a_site_never_uses_is_noticed():
    exact = Grammar.from_text("S -> A '=' B\nA -> 'a' A | 'b' A |\nB -> 'a' B | 'b' B | 'c' B |")
    merged = Grammar.from_text("S -> B '=' B\nB -> 'a' B | 'b' B | 'c' B |")
    members = sorted({*exact.sample(300, seed=1, max_length=10)})
    assert measured(exact, members, "abc=")[1] == 0
    assert measured(merged, members, "abc=")[1] > 10


def test_a_rule_that_no_member_needs_never_pays():
    text = "S -> 'x' G T | 'y' T\nG -> 'a' | 'b'{}\nT -> 'c' T | 'a' T |"
    plain, padded = (Grammar.from_text(text.format(extra)) for extra in ("", " | 'b' 'b'"))
    members = sorted({*plain.sample(400, seed=1, max_length=9)})
    (bits, missing, _), (padded_bits, padded_missing, _) = (measured(g, members, "abcxy") for g in (plain, padded))
    assert padded_bits >= bits
    assert padded_missing > missing


def test_brackets_are_found_and_kept_together():
    together, parted = map(
        Grammar.from_text, ["S -> '(' S ')' S | 'x' S |", "S -> '(' A | 'x' S |\nA -> 'x' A | ')' S"]
    )
    problem = problem_of(together.shortest(100), "()x")
    assert problem.brackets.tolist() == [1, -1, 0]
    assert [describe(code_of(g, "()x"), problem.brackets) for g in (together, parted)] == [(9, 1, 1, 0), (13, 2, 2, 2)]
    assert not problem_of(["()", ")(", "(())"], "()").brackets.any()
