import json
import math
import pickle
import re
from collections import Counter
from contextlib import suppress

import pytest
from logs import GRAMMAR, log_lines
from written import JSON, texts, written_grammars

from gramga import GramgaError, GramgaWarning, Grammar

FINITE = """
S -> 'id=' [a-c]<'a':6 'b':1>{1,2}<2:3> @3 | (D @1 | 'x' @4)?<0:2> 'y' @1
D -> [0-1]
"""


def test_surprise_is_the_bits_of_the_choices():
    grammar = Grammar.from_text(FINITE)
    a, c = (6 + 1 / 3) / 8, 1 / 3 / 8
    assert grammar.surprise("id=ac") == pytest.approx(-math.log2(3 / 4 * 3.5 / 4 * a * c))
    assert grammar.surprise("1y") == pytest.approx(-math.log2(1 / 4 * 0.5 / 3 * 1 / 5 * 1 / 2))
    assert grammar.surprise("id=") == math.inf
    assert Grammar.from_text("S -> 'to' | 'be' | 'or' | 'not'").surprise("be") == 2


@pytest.mark.parametrize(
    "text",
    [
        FINITE,
        "S -> 'a'*<1:5 3:2> 'b'?",
        "S -> N ',' @2 | [+-]<'+':3>\n%token N -> '1'{1,2}<1:3>\n%skip ' '\n%gap N <1:4>\n%gap ^ <0:99>",
    ],
)
def test_samples_are_drawn_as_often_as_their_surprise_says(text):
    grammar, count = Grammar.from_text(text), 40_000
    drawn = Counter(grammar.sample(count, seed=1))
    for string, times in drawn.most_common(15):
        expected = count * 2 ** -grammar.surprise(string)
        assert abs(times - expected) < 5 * math.sqrt(expected), string
    assert 0.99 < sum(2 ** -grammar.surprise(string) for string in drawn) < 1 + 1e-9


def test_fitted_grammars_keep_their_language_and_read_back():
    fitted, strings = 0, texts(4)
    for written in written_grammars(5, 60):
        grammar = Grammar.from_text(written.text)
        members = list(filter(grammar.accepts, strings))
        for invert in (False, True) if members else ():
            weighted = grammar.weighted(members[::3], invert=invert)
            assert weighted == Grammar.from_text(str(weighted)) == pickle.loads(pickle.dumps(weighted)), written.text
            assert weighted._syntax == grammar._syntax
            assert [s for s in strings[::7] if weighted.surprise(s) < math.inf] == list(
                filter(written.accepts, strings[::7])
            )
            assert all(map(written.accepts, (s for s in weighted.sample(8, seed=1) if len(s) < 9)))
            fitted += 1
    assert fitted > 50


def test_weights_are_counts():
    grammar = Grammar.from_text("S -> ('a' | 'b' | 'c') [0-9]+")
    samples = ["a1", "a12", "b11"]
    assert str(grammar.weighted(samples)) == "S -> ('a' @2 | 'b' @1 | 'c' @0.5) [0-9]<'1':4 '2':1>+<1:1 2:2>"
    assert grammar.weighted(samples).weighted(samples) == grammar.weighted(samples) != grammar
    odd = Counter(string[0] for string in grammar.weighted(samples, invert=True).sample(1000, seed=1))
    assert odd["c"] > odd["b"] > odd["a"]


def test_each_field_of_a_log_looks_like_its_own_data():
    samples = Grammar.from_text(GRAMMAR).weighted(log_lines(1000)).sample(500, seed=1)
    likely = r"Dec ([12]?\d|3[01]) ([01]\d|2[0-3]):[0-5]\d:[0-5]\d web\d sshd\[\d+\]: .*"
    assert sum(bool(re.fullmatch(likely, line)) for line in samples) > 490
    assert len({line.partition("[")[2][:5] for line in samples}) > 400


def test_weights_of_whole_texts():
    grammar = Grammar.from_text("S -> N<'12':5 *:3> ';'\n%token N -> [1-2]{2}")
    assert [grammar.surprise(text) for text in ("12;", "21;")] == pytest.approx(
        [math.log2(8 / 5), math.log2(8 / 3 * 4)]
    )
    assert 670 < grammar.sample(1000, seed=1).count("12;") < 770
    with pytest.raises(GramgaError, match="line 1: '13' has a weight, but is no text"):
        Grammar.from_text("S -> N<'13':5>\nN -> [1-2]{2}").sample(1)


def test_samples_keep_the_spacing_of_the_data():
    documents = [json.dumps({"k": list(range(n)), "m": None}) for n in range(1, 5)] * 50
    samples = Grammar.from_text(JSON).weighted(documents).sample(300, seed=1)
    tidy = [text for text in samples if not re.search(r"[,:]\S|\s[,:\]}]", text)]
    assert len(tidy) > 270


def test_weights_that_would_never_end_are_tempered():
    samples = Grammar.from_text("S -> S S S @99 | 'a'").sample(300, seed=1)
    assert 1 < sum(map(len, samples)) / 300 < 5000


def test_weights_hold_within_a_range_of_lengths():
    grammar = Grammar.from_text("S -> [ab]<'a':999>+")
    assert grammar.sample(50, seed=1, min_length=3, max_length=3).count("aaa") > 45
    assert [len(s) for s in grammar.sample(2, seed=1, min_length=500, max_length=500)] == [500, 500]


def test_exports_and_simplify_see_no_weights():
    grammar, bare = Grammar.from_text(FINITE), Grammar.from_text(re.sub(r"<.*?>| @\d", "", FINITE))
    assert (grammar.export("lark"), grammar.simplify(), grammar.size) == (
        bare.export("lark"),
        bare.simplify(),
        bare.size,
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A -> 'a' @0", "a weight must be a number"),
        ("A -> 'a' @1.2.3", "a weight must be a number"),
        ("A -> 'a' @1e999", "a weight must be a number"),
        ("A -> 'a' @-1", "weights look like"),
        ("A -> 'a' @2 'b'", "must end its alternative"),
        ("A -> 'a' @2*", "must end its alternative"),
        ("A -> 'a'<1:2>", "must follow"),
        ("A -> [ab]<'c':2>", "no character of its class"),
        ("A -> [ab]<'a':2 'a':1>", "two weights"),
        ("A -> 'a'+<0:2>", "no count of its repeat"),
        ("A -> 'a'+<99999999:2>", "above the limit"),
        ("A -> S<3:1>", "no text in quotes"),
        ("%gap <0:1>", "expected a token"),
        ("%gap 'a' <0:1>", "no %skip"),
    ],
)
def test_bad_weights_are_named(line, cause):
    with pytest.raises(GramgaError, match=f"line 2: .*{cause}"):
        Grammar.from_text(f"S -> 'a'\n{line}")


def test_extreme_weights_are_safe():
    grammar = Grammar.from_text("S -> S S @1e30 | [ab]<'a':1e30>*<0:1e-30 900:1e30> @1e-30")
    assert 0 < grammar.surprise("bb") < math.inf
    with suppress(GramgaError):
        assert set("".join(grammar.sample(2, seed=1))) <= {"a", "b"}


def test_non_members_are_listed_and_skipped():
    grammar = Grammar.from_text("S -> [ab]+")
    with pytest.warns(GramgaWarning, match=r"1 of 2 samples.*\n  samples\[1\]: 'ac'"):
        assert grammar.weighted(["ab", "ac"]) == grammar.weighted(["ab"])
    with pytest.raises(GramgaError, match="accepts none"):
        grammar.weighted(["c"])
    with pytest.raises(GramgaError, match="put it in a list"):
        grammar.weighted("ab")


def test_rank_finds_the_odd_lines(command, write):
    lines = log_lines(1500)
    lines[700] = "Dec 9 10:11:12 web1 sshd[411]: session closed for user zzqxj0kq"
    lines[900] = "kernel panic"
    grammar, log = write("g.cfg", GRAMMAR), write("a.log", "\n".join(lines))
    status, out, _ = command("check", grammar, log, "--rank")
    assert status == 1 and re.findall(r"line (\d+)", out)[:2] == ["901", "701"]
    status, out, err = command("weigh", grammar, log)
    assert status == 0 and "a.log, line 901: 'kernel panic'" in err
    ranked = json.loads(command("check", write("w.cfg", out), log, "--rank", "--json").out)["ranked"]
    assert [row["surprise"] for row in ranked[:2]] == [None, pytest.approx(Grammar.from_text(out).surprise(lines[700]))]
