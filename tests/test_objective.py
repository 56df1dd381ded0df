import math
from array import array
from itertools import product

import numpy as np
import pytest
from oracle import language, random_grammars

from gramga import Grammar
from gramga._core.learner.chain import normal_form
from gramga._core.learner.likelihood import derivation_bits
from gramga._core.stream.derivation import rule_uses
from gramga.learner.evolve.settings import SETTINGS
from gramga.learner.evolve.weighing import pruned
from gramga.learner.objective import Objective, form_of, packed
from gramga.learner.problem import Problem
from gramga.rules import completed, decode


def problem_of(members, alphabet, non_members=()):
    members, non_members = ([*map(tuple, side)] for side in (members, non_members))
    return Problem.of(members, [1] * len(members), non_members, tuple(alphabet), 500, np.random.default_rng(1))


def code_of(grammar, alphabet):
    numbers = (n if n >= 0 else ~alphabet.index(grammar.terminals[~n]) for n in array("i", grammar.code))
    return normal_form(array("i", numbers).tobytes())


def measured(grammar, members, alphabet):
    problem, code = problem_of(members, alphabet), code_of(grammar, alphabet)
    nodes, drawn = rule_uses(packed(code, problem), problem.corpus, problem.members)
    bits, shortest = derivation_bits(code, nodes, problem.lengths[problem.members])
    return bits - drawn.sum(), shortest


def test_no_grammar_spells_distinct_strings_in_fewer_bits_than_tell_them_apart():
    tried = 0
    for grammar in random_grammars(5, 120):
        members = language(grammar, "ab", 6)
        longest = sorted(member for member in members if len(member) == 6)
        if len(longest) >= 8 and {*grammar.terminals} <= {*"ab"}:
            bits, shortest = measured(grammar, longest, "ab")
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


def scores(texts, members, alphabet, non_members=()):
    objective = Objective(problem_of(members, alphabet, non_members), SETTINGS)
    return [objective.score(code_of(Grammar.from_text(text), alphabet)) for text in texts]


def test_too_wide_a_nonterminal_costs_more_than_its_rules_save():
    exact = "S -> A '=' B\nA -> 'a' A | 'b' A |\nB -> 'a' B | 'b' B | 'c' B |"
    merged = "S -> B '=' B\nB -> 'a' B | 'b' B | 'c' B |"
    members = sorted({*Grammar.from_text(exact).sample(300, seed=1, max_length=10)})
    narrow, wide = scores([exact, merged], members, "abc=")
    assert narrow.bits < wide.bits and narrow.size > wide.size


def test_a_rule_that_no_member_needs_never_pays():
    text = "S -> 'x' G T | 'y' T\nG -> 'a' | 'b'{}\nT -> 'c' T | 'a' T |"
    plain, padded = (Grammar.from_text(text.format(extra)) for extra in ("", " | 'b' 'b'"))
    members = sorted({*plain.sample(400, seed=1, max_length=9)})
    assert measured(padded, members, "abcxy")[0] >= measured(plain, members, "abcxy")[0]


def test_disbelieving_every_member_does_not_pay():
    members = ["a" * i + "b" * j + "a" * k + "c" for i, j, k in product(range(4, 14, 2), repeat=3)]
    whole, none = scores(["S -> 'a' S | 'b' S | 'c'", "S -> 'c'"], members, "abc", [m[:-1] for m in members])
    assert whole.bits < none.bits


def test_the_form_of_a_grammar():
    assert form_of(code_of(Grammar.from_text("S -> A 'x' A | 'x'\nA -> '(' A ')' A |"), "()x")) == (12, 2, 1)


def test_a_rule_for_one_wrong_label_is_pruned():
    text = "S -> '(' S ')' S | '[' S ']' S |"
    target = Grammar.from_text(text)
    non_members = sorted({*target.near_misses(200, seed=1)} - {"(]])", ")[(]"}, key=len)
    objective = Objective(problem_of([*target.shortest(200), "(]])", ")[(]"], "()[]", non_members), SETTINGS)
    padded = objective.score(code_of(Grammar.from_text(text + " | '(' ']' ']' ')'"), "()[]"))
    assert pruned(objective, padded)[1:3] == (2, target.size)
