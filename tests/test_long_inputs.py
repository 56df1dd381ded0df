import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle import all_strings, derive, judge, random_grammar, random_grammars

from gramga import Examples, GramgaError, Grammar, Recognizer, evaluate, recognize
from gramga.experiments.loads import LONG_LOADS

DYCK = Grammar.from_text("S -> '(' S ')' S |")


@pytest.mark.parametrize("seed", range(6))
def test_one_string_at_a_time_equals_the_oracle(seed):
    for grammar in random_grammars(seed, 40):
        for string in all_strings("ab", 5):
            assert (grammar.accepts(string), grammar.prefix_length(string)) == judge(grammar, string), grammar


@pytest.mark.parametrize("seed", range(6))
def test_both_recognisers_agree_past_a_word_of_origins(seed):
    rng = random.Random(seed)
    for _ in range(12):
        grammar = random_grammar(rng, "abc", rng.randint(1, 6), rng.randint(4, 14))
        strings = [derive(grammar, rng, rng.choice([20, 70, 140])) for _ in range(12)]
        strings += [string[:-1] for string in strings]
        (accepted,), (prefix,) = recognize(grammar, strings * 10)  # so many go into a block
        alone = [(grammar.accepts(string), grammar.prefix_length(string)) for string in strings]
        assert list(zip(accepted.tolist(), prefix.tolist(), strict=True)) == alone * 10, grammar


@pytest.mark.parametrize("name", LONG_LOADS)
def test_the_timed_loads_are_members(name):
    source, make_text, length = LONG_LOADS[name]
    grammar, text = Grammar.from_text(source), make_text(length, random.Random(1))
    assert grammar.accepts(text)
    assert (grammar.accepts(text + "?"), grammar.prefix_length(text + "?")) == (False, len(text))


@pytest.mark.parametrize("text", ["S -> 'a' S |", "S -> 'a' T N\nT -> S |\nN ->", "S -> S 'a' |"])
def test_recursion_is_linear(text):
    # A quadratic parse of this would not finish.
    assert Grammar.from_text(text).accepts("a" * 3_000_000)


def test_memory_stays_flat_on_shallow_input():
    script = (
        "import resource, gramga; g = gramga.Grammar.from_text(\"S -> '(' S ')' S |\"); s = '(()())' * 2_000_000\n"
        "peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss\n"
        "before = peak(); assert g.accepts(s); print(peak() - before)"
    )
    growth = int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert growth * (1 if sys.platform == "darwin" else 1024) < 10 * 2**20


def test_a_batch_of_mixed_lengths():
    long = "(" * 5000 + ")" * 5000
    examples = Examples(["()", long, long + ")"], ["(", long + "()"])
    assert recognize(DYCK, examples, workers=2).prefix.tolist() == [[2, 10_000, 10_000, 1, 10_002]]
    assert evaluate(DYCK, examples) == pytest.approx((2 / 3 + 20_002 / 20_003) / 2 / 2)


def test_a_large_alphabet():
    words = [f"w{k}" for k in range(5000)]
    grammar = Grammar.from_text("S -> W S | W\nW -> " + " | ".join(map(repr, words[1:])))
    assert recognize(grammar, [words[1:], words[::-1]]).prefix.tolist() == [[4999, 4999]]


def test_every_kind_of_input():
    numbers = np.array([0, 0, 1, 1] * 3000, np.uint8)
    for string in ("(())" * 3000, [*"(())"] * 3000, iter("()"), numbers, np.array([*"()"])):
        assert DYCK.accepts(string)
    assert DYCK.prefix_length(np.array([0, 1, 7])) == DYCK.prefix_length(np.array([0, 1, -1])) == 2
    assert recognize(DYCK, np.array([[0, 1], [0, 2**40]])).prefix.tolist() == [[2, 1]]
    assert recognize(DYCK, [numbers, numbers[:1]]).accepted.tolist() == [[True, False]]
    assert Grammar.from_text("S -> 'if' S |").prefix_length("if \n" * 50_000 + "x") == 50_000
    for bad in (None, b"()", [0, 1], np.zeros((2, 2), int)):
        with pytest.raises(GramgaError):
            DYCK.accepts(bad)


def test_threads_may_share_a_grammar():
    strings = ["()" * 5000 + ")" * (k % 2) for k in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(DYCK.accepts, strings)) == [True, False] * 100


def test_the_incremental_form_equals_the_oracle():
    rng = random.Random(1)
    for grammar in random_grammars(7, 80, "abc"):
        recognizer, string = Recognizer(grammar), ()
        for symbol in derive(grammar, rng, 8):
            assert recognizer.complete == judge(grammar, string)[0]
            assert recognizer.expected() == {t for t in "abc" if judge(grammar, (*string, t))[1] > len(string)}
            assert not recognizer.copy().feed("?")
            assert recognizer.feed(symbol)
            string += (symbol,)


def test_a_stuck_recognizer_stays_stuck_until_reset():
    recognizer = Recognizer(DYCK)
    assert (recognizer.feed("())"), recognizer.feed("()")) == (False, False)
    assert (recognizer.position, recognizer.complete, recognizer.expected()) == (2, False, frozenset())
    recognizer.reset()
    assert recognizer.complete


def test_a_parse_too_large_for_memory_is_an_error():
    # 50,000 states over 50,000 terminals.
    words = [f"w{k}" for k in range(50_000)]
    with pytest.raises(GramgaError, match="limit of 2,048 MB"):
        Grammar.from_text("S -> " + " ".join(map(repr, words))).accepts(words)


@pytest.mark.parametrize(
    "call",
    [
        "g.accepts('a' * 50_000)",
        "g.parse('a' * 3000)",
        "gramga.recognize([g] * 100_000, ['a' * 200] * 256, workers=2)",
        "gramga.recognize([g] * 4, ['a' * 50_000], workers=2)",
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    script = (
        "import gramga, signal; g = gramga.Grammar.from_text(\"S -> S S | 'a'\")\n"
        "signal.signal(signal.SIGALRM, signal.default_int_handler); signal.setitimer(signal.ITIMER_REAL, 0.5)\n"
    )
    done = subprocess.run([sys.executable, "-c", script + call], capture_output=True, timeout=20)
    assert done.returncode == -signal.SIGINT, done.stderr
