import random
from array import array
from functools import cache

import numpy as np
import pytest
from oracle import language, random_grammars

from gramga import Examples, Grammar, learn
from gramga._core.learner.chain import MOVES, Chain, normal_form
from gramga.learner.evolve.island import Estimate, start_run
from gramga.learner.evolve.settings import SETTINGS
from gramga.learner.objective import Objective
from gramga.learner.problem import Problem
from gramga.rules import completed, decode

BRACKETS = Grammar.from_text("S -> '(' S ')' S | '[' S ']' S |")
LONGEST = 3


@cache
def language_of(code):
    return language(Grammar(completed(decode(array("i", code), "abc"))), "abc", LONGEST)


@pytest.fixture(scope="module")
def situations():
    """Grammars, each with its language and a working set of some of its members and of a few that it rejects."""
    found, rng = [], np.random.default_rng(1)
    nested = Grammar.from_text("S -> 'a' S 'b' S | 'c' S |")
    for grammar in [nested, *random_grammars(3, 40)]:
        if len(grammar.terminals) <= 3 and (code := normal_form(grammar.code)):
            members = sorted({*sorted(language_of(code))[::3], ("a", "c"), ("b", "b", "a")})
            problem = Problem.of(members, [1] * len(members), [], tuple("abc"), 10, rng)
            objective = Objective(problem, SETTINGS)
            found.append((code, language_of(code), Estimate(objective, start_run(objective, [code], rng)).weighted(1)))
    return found


@pytest.mark.parametrize("move", MOVES)
def test_a_move_widens_and_narrows_only_as_it_claims(situations, move):
    chain, made = Chain(), 0
    for code, before, working_set in situations:
        for moved, widens, narrows in {chain.moved(working_set, code, move, seed) for seed in range(12)} - {None}:
            assert widens or language_of(moved) <= before, (code, moved)
            assert narrows or language_of(moved) >= before, (code, moved)
            made += 1
    assert made >= 5


def flipped(positive, negative, count, rng):
    """The examples with that many labels of each side wrong, and those strings."""
    positive, negative = (rng.sample(sorted(set(side)), len(set(side))) for side in (positive, negative))
    wrong = {*positive[:count], *negative[:count]}
    return positive[count:] + negative[:count], negative[count:] + positive[:count], wrong


def test_noisy_data_does_not_run_to_the_limit():
    sides = BRACKETS.sample(200, seed=1, max_length=20), BRACKETS.near_misses(200, seed=2, max_length=20)
    positive, negative, wrong = flipped(*sides, 8, random.Random(1))
    result = learn(positive, negative, seed=1)
    assert (result.stop_reason, {mistake.text for mistake in result.mistakes}) == ("converged", wrong)


@pytest.mark.parametrize("wrong_labels", [0, 23])
def test_rare_members_are_fitted_and_wrong_labels_listed(wrong_labels):
    rare = ["([x])[]()[()]([])", "[[]x]()(([]))[][]", "x(()[])[[()]]()[]", "()[](x[[]])(())()", "[(()())[]]x[()][]"]
    sides = BRACKETS.sample(12_000, seed=1, max_length=30), BRACKETS.near_misses(8000, seed=2, max_length=30)
    positive, negative, wrong = flipped(*sides, wrong_labels, random.Random(1))
    result = learn(Examples(positive + rare, negative), seed=1)
    assert (result.stop_reason, {mistake.text for mistake in result.mistakes}) == ("converged", wrong)
    assert result.grammar.accepts("x()")


def test_the_recall_is_near_that_on_new_members():
    """A long tail of words, many of which the sample has once or not at all."""
    rng = random.Random(1)

    def sentences(count):
        def noun():
            return f"noun{rng.randrange(200)}" if rng.random() < 0.1 else rng.choice(["cat", "dog", "owl"])

        return [("the", *rng.choices(["big", "old"], k=rng.randrange(6)), noun()) for _ in range(count)]

    known = set(sentences(300))
    result = learn(sorted(known), seed=1, time_limit=1)
    new = sorted(set(sentences(300)))
    assert result.recall == pytest.approx(sum(map(result.grammar.accepts, new)) / len(new), abs=0.1)
    assert result.recall < 0.95


def test_the_recall_is_full_for_a_whole_language_and_absent_for_a_small_sample():
    assert learn(BRACKETS.shortest(100), seed=1).recall == 1
    assert learn(BRACKETS.shortest(20), seed=1, time_limit=0.1).recall is None
