import multiprocessing
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from oracle import all_strings, derive, judge, random_grammar

from gramga import Examples, GramgaError, Grammar, recognize

ANBN = Grammar.from_text("S -> 'a' S 'b' |")


def assert_matches_oracle(grammars, strings, **options):
    result = recognize(grammars, strings, **options)
    for grammar, accepted, prefix in zip(grammars, result.accepted, result.prefix, strict=True):
        verdicts = {string: judge(grammar, string) for string in set(strings)}
        found = list(zip(accepted.tolist(), prefix.tolist(), strict=True))
        assert found == [verdicts[string] for string in strings], grammar


@pytest.mark.parametrize("seed", range(8))
def test_random_grammars_on_all_short_strings(seed):
    rng = random.Random(seed)
    grammars = [random_grammar(rng, "ab", rng.randint(1, 5), rng.randint(1, 10), 4) for _ in range(30)]
    assert_matches_oracle(grammars, all_strings("ab", 5))


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 255, 256, 257, 513])
def test_lane_boundaries(count):
    rng = random.Random(count)
    strings = rng.choices(all_strings("abc", 4), k=count)
    assert_matches_oracle([random_grammar(rng) for _ in range(5)], strings)


@pytest.mark.parametrize("length", [1, 2, 15, 16, 31, 32, 33, 63, 64, 65, 127, 128])
def test_length_boundaries(length):
    rng = random.Random(length)
    for _ in range(8 if length < 60 else 3):
        grammar = random_grammar(rng)
        strings = [derive(grammar, rng, length) for _ in range(2)]
        assert_matches_oracle([grammar], [*strings, tuple(rng.choices("ab", k=length))])


@pytest.mark.parametrize("nonterminals", [31, 33, 63, 64, 65, 130])
def test_many_symbols(nonterminals):
    rng = random.Random(nonterminals)
    terminals = [f"t{k}" for k in range(rng.choice([3, 70, 300]))]
    grammar = random_grammar(rng, terminals, nonterminals, 4 * nonterminals)
    strings = [derive(grammar, rng, 8) for _ in range(6)]
    assert_matches_oracle([grammar], strings + [string[::-1] for string in strings])


def test_the_portable_kernel_passes_the_same_tests():
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "boundaries or random_grammars"]
    done = subprocess.run(command, env=os.environ | {"GRAMGA_NO_AVX2": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_prefix_may_lead_nowhere():
    assert Grammar.from_text("S -> 'a' X\nX -> X").prefix_length("ab") == 1


def test_an_unknown_symbol_is_a_rejection():
    assert (ANBN.accepts("aa?bb"), ANBN.prefix_length("aa?bb")) == (False, 2)


def test_long_strings():
    assert recognize(ANBN, ["a" * 3000 + "b" * 3000, "a" * 3000 + "b" * 3001]).prefix.tolist() == [[6000, 6000]]


@pytest.mark.parametrize(("grammars", "length"), [(40, 5), (2, 10)])
def test_workers_do_not_change_the_result(grammars, length):
    rng = random.Random(1)
    batch = [random_grammar(rng) for _ in range(grammars)], all_strings("ab", length)
    for one, three in zip(recognize(*batch), recognize(*batch, workers=3), strict=True):
        np.testing.assert_array_equal(one, three)


def count_on_threads():
    return int(recognize([ANBN] * 4, ["ab", "ba"], workers=2).accepted.sum())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_after_a_fork():
    count_on_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_on_threads).get(30) == 4


def test_words_and_examples():
    grammar = Grammar.from_text("S -> 'if' S | 'x'")
    assert recognize(grammar, ["if  if x", ("if", "x"), "ifx"]).accepted.tolist() == [[True, True, False]]
    assert recognize(ANBN, Examples(["ab"], ["aab"])).prefix.tolist() == [[2, 3]]


@pytest.mark.parametrize(
    ("grammars", "strings", "workers", "message"),
    [
        ([ANBN], "ab", 1, "collection of strings"),
        (["S -> 'a'"], ["a"], 1, "expected Grammar"),
        ([ANBN], [None], 1, "string 0"),
        ([ANBN], ["a", ("a", 1)], 1, "string 1"),
        ([ANBN], ["a"], 0, "workers"),
        ([ANBN, Grammar.from_text("S -> 'if'")], ["a"], 1, "some words"),
    ],
)
def test_bad_arguments(grammars, strings, workers, message):
    with pytest.raises(GramgaError, match=message):
        recognize(grammars, strings, workers=workers)
