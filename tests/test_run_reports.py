"""What `learn` says of a grammar is true of the grammar as it is printed."""

import datetime
import json
import random
import re

import numpy as np
import pytest
from oracle import judge

from gramga import Grammar, learn
from gramga._support.seeds import stream_seed
from gramga.grammar.sampling import mutants

SUMS = Grammar.from_text("S -> '(' S ')' | S '+' S | 'n'")
BRACKETS = Grammar.from_text("S -> '(' S ')' S | '[' S ']' S |")


def reread(result):
    return Grammar.from_text(str(result.grammar))


@pytest.mark.parametrize("seed", [1, 2])
def test_keywords_hide_no_accepted_non_member(seed):
    members = [*SUMS.sample(140, seed=seed, max_length=31), "max(n,n)", "sqrt(n)", "if n then n else n"]
    rng, non_members, reports = np.random.default_rng(seed), [], []
    while len(non_members) < 200:
        strings = SUMS.sample(max(200 - len(non_members), 16), seed=stream_seed(rng), max_length=31)
        non_members += [s for s in map("".join, mutants(strings, SUMS.terminals, rng)) if not SUMS.accepts(s)]
    del non_members[200:]
    result = learn(members, non_members, seed=seed, max_errors=0, progress=reports.append, time_limit=5)
    grammar = reread(result)
    assert not any(map(grammar.accepts, non_members)) and all(map(grammar.accepts, members))
    assert (result.errors, reports[-1].errors) == (0, 0)
    assert len(result.memorised) < 10


def test_max_errors_holds_for_non_members_too_long_to_search_on():
    members, long = ["a" * n for n in range(1, 60)], "a" * 2000
    reports = []
    assert learn(members, ["b", long], seed=1, progress=reports.append).mistakes == ((long, False, "negative[1]"),)
    assert min(report.errors for report in reports) == 1
    result = learn(members, ["b", long], seed=1, max_errors=0)
    assert (result.errors, reread(result).accepts(long), result.left_out) == (0, False, 1)
    assert result.memorised == tuple(members)


def test_answers_are_labels(command, write):
    rng, answers = random.Random(1), {}
    dates = [str(datetime.date(2000, 1, 1) + datetime.timedelta(rng.randrange(9000))) for _ in range(40)]

    def teacher(text):
        answers[text] = bool(re.fullmatch(r"20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", text))
        return answers[text]

    result = learn(dates, teacher=teacher, seed=1, max_queries=300, time_limit=4)
    wrong = {(text, answer) for text, answer in answers.items() if result.grammar.accepts(text) != answer}
    assert {(text, label) for text, label, _ in result.contradicted} == wrong != set()

    options = "--teacher-python", "datetime:date.fromisoformat", "--time-limit", 3, "--seed", 1, "--json"
    _, out, err = command("learn", write("x", "\n".join(dates)), *options)
    assert f"goes against {len(json.loads(out)['contradicted']):,} of the teacher's answers" in err
    assert "fits every example" not in err


@pytest.mark.parametrize("options", [{}, {"method": "hybrid", "generations": 10}], ids=str)
def test_copying_the_sample_changes_nothing(options):
    members, non_members = [*BRACKETS.shortest(15), "()"], BRACKETS.near_misses(5, seed=1)
    once, often = (learn(members * n, non_members * n, seed=1, **options) for n in (1, 100))
    assert (once.grammar, once.evaluations, 100 * once.errors) == (often.grammar, often.evaluations, often.errors)


def test_memorised_members_are_not_called_fitted(command, write):
    odd = "".join(random.Random(1).choices("xyz", k=300))
    members = ["a" * n + "b" * n for n in range(1, 9)]
    assert learn(members, seed=1).memorised == ()
    status, out, err = command("learn", write("x", "\n".join([*members, odd])), "--seed", 1, "--time-limit", 5)
    assert (status, judge(Grammar.from_text(out), odd)[0]) == (0, True)
    assert "memorised 1 member" in err and "left out 1 distinct example" in err and "fits" not in err


def test_examples_beyond_the_sample_are_counted():
    assert learn([f"{n:b}" for n in range(1, 2001)], seed=1, time_limit=0).left_out >= 2000 - 1536


def test_what_there_was_no_time_to_judge_is_said(command, write):
    path = write("x", f"n\nn+n\n{'+'.join('n' * 20_000)}\n")
    _, _, err = command("learn", path, "--start", write("g", str(SUMS)), "--time-limit", 0)
    assert "left 1 string unjudged" in err and "fits" not in err


def test_a_grammar_that_rejects_most_members_is_exit_1(command, write):
    path = write("x", "\n".join(f"{'()' * n}[]" for n in range(50)))
    status, out, err = command("learn", path, "--start", write("g", "S -> '[' ']'"), "--time-limit", 0)
    assert (status, out, "rejects most members: 98%" in err) == (1, "# symbols: characters\nS -> '[]'\n", True)
