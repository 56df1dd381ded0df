import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_grammars

import gramga
from gramga import Examples, GramgaError, Grammar
from gramga._support import limits
from gramga.rules import Nonterminal, Rule

S = Nonterminal("S")


def test_text_round_trip():
    for grammar in random_grammars(1, 100):
        assert Grammar.from_text(str(grammar)) == grammar == pickle.loads(pickle.dumps(grammar))
        assert hash(Grammar.from_text(str(grammar))) == hash(grammar)


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.lists(st.text(min_size=1) | st.sampled_from(["|", "->", "#", "\\", "'\"", "\n", "\x85", "\ud800"])))
def test_any_terminal_stays_text(terminals):
    grammar = Grammar([Rule(S, tuple(terminals))], "words")
    assert Grammar.from_text(str(grammar)) == grammar
    assert grammar.accepts(terminals)


@settings(derandomize=True, max_examples=500, database=None, deadline=None)
@given(st.lists(st.sampled_from([*"Sa|'\"\\#\n x0N{", "->", "S ->", "'a'", "\0", "symbols:"])).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        grammar = Grammar.from_text(text)
    except GramgaError as error:
        assert str(error).startswith("grammar")
    else:
        assert Grammar.from_text(str(grammar)) == grammar


def test_as_people_save_it():
    text = "\ufeff# a comment\r\n\r\n  S->'a' S \"b\"|T  \r\nT ->\rS -> 'c'\r\n"
    assert str(Grammar.from_text(text)) == "S -> 'a' S 'b' | T | 'c'\nT ->"


def test_a_symbol_is_a_terminal_by_its_quotes_not_its_case():
    assert Grammar.from_text("s -> 'S' x\nx -> 'X'").accepts("SX")


def test_kinds_of_symbols():
    words = Grammar.from_text("# symbols: words\nS -> 'a' 'b'")
    assert (words.accepts("a b"), words.accepts("ab"), str(words)[:16]) == (True, False, "# symbols: words")
    assert Grammar.from_text("S -> 'ab'").symbols == "words"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rule"),
        ("S -> 'a'\nT 'b'", "line 2: expected a name"),
        ("S -> 'a' Epsilon", "line 1: Epsilon has no rule.*empty alternative"),
        ("\nS -> ''", "line 2: a terminal cannot be empty"),
        ("S -> 'a", "not closed"),
        ("S -> 'a' # why", "unexpected '#'"),
        (r"S -> '\d'", "bad escape"),
        ("# symbols: bits\nS ->", "line 1.*characters, words, bytes"),
    ],
)
def test_bad_text(text, message):
    with pytest.raises(GramgaError, match=message):
        Grammar.from_text(text)


def test_a_grammar_is_immutable():
    grammar = Grammar.from_text("S -> 'a'")
    for name in ("rules", "terminals", "code", "other"):
        with pytest.raises(AttributeError):
            setattr(grammar, name, ())


def test_examples_keep_order_repeats_and_empty_strings():
    examples = Examples(["ba", "", "ba"], [("if", "x")])
    assert (examples.positive, examples.negative) == ((("b", "a"), (), ("b", "a")), (("if", "x"),))
    assert Examples(["a  b"], symbols="words").positive == (("a", "b"),)
    assert pickle.loads(pickle.dumps(examples)) == examples


def test_examples_from_arrays_and_columns():
    frame = pd.DataFrame({"text": ["ab", "c"]}, index=[5, 3])
    assert Examples(frame["text"], np.array(["d"])) == Examples(["ab", "c"], ["d"])


@pytest.mark.parametrize("bad", ["ab", b"ab", None, [None], [float("nan")], [[""]], pd.DataFrame({"a": ["b"]})])
def test_bad_examples(bad):
    with pytest.raises(GramgaError):
        Examples(bad)


@pytest.mark.parametrize(
    ("limit", "call"),
    [
        ("STRING_LENGTH", lambda: Examples(["abcd"])),
        ("EXAMPLES", lambda: Examples([*"abcd"])),
        ("CORPUS_SYMBOLS", lambda: Examples(["ab", "cd"])),
        ("GRAMMAR_SIZE", lambda: Grammar.from_text("S -> 'a' 'b' 'c'")),
        ("RESULT_CELLS", lambda: gramga.recognize(Grammar.from_text("S ->"), [*"abcd"])),
        ("SAMPLE_LENGTH", lambda: Grammar.from_text("S ->").sample(1, max_length=4)),
        ("LEARNED_ALPHABET", lambda: gramga.learn(["abcd"])),
    ],
)
def test_limits(monkeypatch, limit, call):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(GramgaError, match="is 4, above the limit of 3"):
        call()


def test_every_public_name_loads():
    assert all(getattr(gramga, name).__name__ == name for name in gramga.__all__)


def test_global_generators_are_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    gramga.learn(["ab", "aabb"], ["a"], time_limit=0).grammar.sample(3)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
