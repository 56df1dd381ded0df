"""Groups, repeats, classes, long literals and lexers, through everything that takes a grammar."""

import json
import pickle
import random
import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written import ALPHABET, JSON, texts, written_grammars

import gramga
from gramga import Examples, GramgaError, Grammar, ParseError, Recognizer, Tree
from gramga.errors import LimitError
from gramga.grammar.compaction import readable
from gramga.rules import CharClass, Nonterminal, Rule

TEXTS = texts(4)
VALUE = Grammar.from_text(JSON)


@cache
def cases():
    written = written_grammars(1, 120)
    return [(each, Grammar.from_text(each.text), list(map(each.accepts, TEXTS))) for each in written]


def test_every_way_of_recognising_agrees_with_the_judge():
    assert sum(any(verdicts) for _, _, verdicts in cases()) > 80
    for written, grammar, verdicts in cases():
        plain = Grammar(grammar.rules, "characters")
        assert all(type(s) in (Nonterminal, CharClass) or len(s) == 1 for _, body in grammar.rules for s in body)
        assert list(map(grammar.accepts, TEXTS)) == list(map(plain.accepts, TEXTS)) == verdicts, written.text
        alone, together = gramga.recognize(grammar, TEXTS), gramga.recognize([VALUE, grammar], TEXTS)
        assert alone.accepted[0].tolist() == together.accepted[1].tolist() == verdicts, written.text
        assert alone.prefix[0].tolist() == together.prefix[1].tolist() == list(map(grammar.prefix_length, TEXTS))


def test_a_recognizer_expects_just_what_it_can_read():
    for written, grammar, verdicts in cases()[:60]:
        for text, verdict in zip(texts(3), verdicts, strict=False):
            reader = Recognizer(grammar)
            reader.feed(text)
            assert reader.complete == verdict, written.text
            assert [c in reader.expected() for c in ALPHABET] == [reader.copy().feed(c) for c in ALPHABET]


def test_text_and_pickles_read_back_equal():
    for _, grammar, _ in cases():
        assert Grammar.from_text(str(grammar)) == grammar == pickle.loads(pickle.dumps(grammar))
        assert hash(Grammar.from_text(str(grammar))) == hash(grammar)


def test_samples_are_members_and_near_misses_are_not():
    for written, grammar, verdicts in cases():
        if any(verdicts):
            assert all(map(written.accepts, grammar.sample(12, seed=1, max_length=7))), written.text
        if any(verdicts) and grammar.has_classes and not all(verdicts[1:]):
            assert not any(map(written.accepts, grammar.near_misses(4, seed=1, max_length=5))), written.text


def test_shortest_and_compare():
    def order(text):
        return len(text), text

    for (written, grammar, verdicts), (other, rival, theirs) in zip(cases(), cases()[1:], strict=False):
        first = grammar.shortest(30, max_length=4)
        assert first == sorted(set(first), key=order) and all(map(written.accepts, first))
        known = {text for text, verdict in zip(TEXTS, verdicts, strict=True) if verdict}
        assert {text for text in known if len(first) < 30 or order(text) <= order(first[-1])} <= {*first}
        found = grammar.compare(rival, max_length=4)
        differences = [text for text, a, b in zip(TEXTS, verdicts, theirs, strict=True) if a != b]
        assert found is None or written.accepts(found) != other.accepts(found)
        assert not differences or order(found) <= min(map(order, differences))


def test_simplifying_and_compacting_keep_the_language():
    for written, grammar, verdicts in cases():
        simple = grammar.simplify()
        assert simple.size <= grammar.size
        for changed in (simple, Grammar(readable(Grammar(grammar.rules, "characters")._syntax))):
            assert list(map(Grammar.from_text(str(changed)).accepts, TEXTS)) == verdicts, written.text
            assert changed.compare(grammar, max_length=6) is None


def test_trees_hold_the_users_rules_and_whole_tokens():
    for written, grammar, verdicts in cases():
        for text, verdict in zip(TEXTS[:85], verdicts, strict=False):
            if not verdict:
                with pytest.raises(ParseError):
                    grammar.parse(text)
                continue
            tree = grammar.parse(text)
            labels = {node.label for _, node in tree.walk() if isinstance(node, Tree)}
            assert labels <= {*written.rules, *(name for name, _ in written.tokens)}
            if written.tokens:
                assert tree.leaves() == [token for _, token in written.lexed(text)]
            else:
                assert "".join(tree.leaves()) == text
    assert (
        repr(VALUE.parse('{"a": [true]}'))
        == "(Value '{' (Pair (STRING '\"a\"') ':' (Value '[' (Value 'true') ']')) '}')"
    )
    assert (
        repr(Grammar.from_text("S -> 'id=' (D ',')* E?\nD -> [0-9]\nE -> 'e'").parse("id=7,"))
        == "(S 'id=' (D '7') ',')"
    )


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("[1 22]", 3, "expected ',' or ']', found '22'"),
        ("[tru]", 4, "expected the rest of 'true', found ']'"),
        ('"a\\q"', 3, "expected the rest of STRING, found 'q'"),
        ('{"a":1,', 7, "expected STRING, found the end"),
        ("1 x", 2, "expected the end, found 'x'"),
    ],
)
def test_errors_speak_of_tokens(text, position, message):
    with pytest.raises(ParseError, match=re.escape(f"at symbol {position + 1}: {message}")) as caught:
        VALUE.parse(text)
    assert caught.value.position == position == VALUE.prefix_length(text)


def test_json_agrees_with_pythons_parser():
    def is_json(text):
        try:
            json.loads(text, parse_constant=int)
        except ValueError:
            return False
        return True

    members, misses = VALUE.sample(500, seed=1), VALUE.near_misses(500, seed=1)
    assert all(map(is_json, members)) and not any(map(is_json, misses))
    assert sum(text == text.strip() for text in members) > 400  # skipped text does not crowd out the rest
    assert VALUE.accepts(json.dumps([list(map(json.loads, members))] * 20, indent=2).replace("Infinity", "1"))


@pytest.mark.parametrize(
    ("rules", "members", "others"),
    [
        ("S -> 'if' ID\n%token ID -> [a-z]+\n%skip ' '+", ["if x", " if iff "], ["ifx", "if if"]),
        ("S -> A\n%token A -> [ab]\n%token B -> [bc]", ["a", "b"], ["c"]),
        ("S -> B\n%token A -> [ab]\n%token B -> [bc]", ["c"], ["b"]),
        ("S -> ('a' | T)*\n%token T -> 'a'+ 'b' 'c'", ["aaa", "aabca"], ["aab"]),
        ("S -> N+\nD -> [0-9]\n%token N -> D D", ["12", "1234"], ["1", "123"]),
        ("S -> 'x'\n%skip '/*' [\\s\\S]*? '*/'", ["/* a */x/**/", "x/* /* */"], ["x/* */ */", "x/*"]),
        ("S -> 'x'+\n%skip '#' [a-z]* (';' | $)", ["x#a;x#b", "x#"], ["#x", "x#a;;"]),
        ("S -> 'a' | T\n%token T -> 'a' 'b'? $\n%skip ' '", ["a", " ab", "a "], ["ab "]),
        ("S -> 'x'*\n%token INDENT -> ^ ' '+\n%skip ' '+", ["", "x", "x  x "], [" ", " x"]),
        ("S -> T? 'a'*\n%token T -> ^ 'a' 'b'?\n%skip ' '", ["ab", "aba", "aa", " a"], [" ab", "aab"]),
        ("S -> T+\n%token T -> (B | ',') 'a'\nB -> ^", ["a", "a,a", ",a"], ["aa", ",aa"]),
        ("S -> [a-c] 'b'{0} T\n%token T -> 'd' ^{0} ${0}\n%skip ^ 'aa'", ["ad", "aabd"], ["aad", "aaaad"]),
    ],
)
def test_the_lexer_by_example(rules, members, others):
    grammar = Grammar.from_text(rules)
    for each in (grammar, Grammar(grammar.rules, "characters"), grammar.simplify()):
        assert list(map(each.accepts, members + others)) == [True] * len(members) + [False] * len(others)


@pytest.mark.parametrize("to", ["lark", "gbnf", "antlr", "abnf"])
def test_exports_keep_the_start_of_the_text(to, tmp_path):
    grammar = Grammar.from_text("S -> (N | '(' S ')')*\n%token N -> [a-c]+\n%token INDENT -> ^ ' '+\n%skip ' '+")
    (tmp_path / "Learned").write_text(grammar.export(to))
    assert gramga.read_grammar(tmp_path / "Learned", to).compare(grammar, max_length=6) is None


def test_errors_know_the_start_of_the_text():
    grammar = Grammar.from_text("S -> T+\n%token T -> ^ 'abc' | 'x'")
    for text, position in [("abx", 2), ("xab", 1)]:
        with pytest.raises(ParseError) as caught:
            grammar.parse(text)
        assert caught.value.position == position == grammar.prefix_length(text)
    assert re.fullmatch(grammar.export("regex"), "abcx") and not re.fullmatch(grammar.export("regex"), "xabc")
    assert "the start of the text" in grammar.export("svg")


def test_lazy_repeats_and_anchors_fold_into_plain_rules():
    starts = ["", "", " ^", " (^ | 'a')"]
    rng = random.Random(1)
    for written in written_grammars(2, 120)[1::2]:
        lines = [
            re.sub(r"[*+]", lambda sign: sign[0] + "?" * rng.randrange(2), line) + rng.choice(["", "", " ($ | 'b')"])
            if line[0] == "%"
            else line
            for line in written.text.split("\n")
        ]
        lines = [re.sub(r"^%(skip|token \w+ ->)", lambda head: head[0] + rng.choice(starts), line) for line in lines]
        grammar = Grammar.from_text("\n".join(lines))
        assert list(map(grammar.accepts, TEXTS)) == gramga.recognize(grammar, TEXTS).accepted[0].tolist(), grammar


def test_a_lexer_too_intricate_for_plain_rules_is_still_sampled(monkeypatch):
    """A line comment that opens a long one forbids its closing ever after, and each set of those is a guard."""
    brackets = "".join(f"\n%skip '#{c}' [\\s\\S]*? '{c}!'" for c in "abcdefghijklmnop")
    grammar = Grammar.from_text(f"S -> (N | '(' S ')')*\n%token N -> [a-z]+\n%skip '#' [a-z]* ';'\n%skip ' '{brackets}")
    monkeypatch.setattr("gramga._support.limits.LEXER_STEPS", 1_000_000)
    with pytest.raises(LimitError, match="accepts, parse and sample"):
        grammar.shortest(1)
    assert all(map(grammar.accepts, members := grammar.sample(100, seed=1, max_length=30))) and len(set(members)) > 80
    assert all(map(grammar.accepts, grammar.sample(100, seed=1)))
    assert not any(map(grammar.accepts, grammar.near_misses(20, seed=1)))


def test_samples_from_part_of_a_language_are_members(monkeypatch):
    monkeypatch.setattr("gramga.grammar.scannerless.QUICK_STEPS", 1)
    for written, _, verdicts in cases():
        if written.tokens and any(verdicts):
            assert all(map(written.accepts, Grammar.from_text(written.text).sample(12, seed=1, max_length=7)))
    assert Grammar.from_text("S -> 'a' 'b'\n%token T -> 'abc'").sample(1) == ["ab"]


def test_matches_that_fall_back_far_are_cut_right():
    """Each `a` is read to the end of the text and given back; without notes, that is 10^11 steps."""
    grammar = Grammar.from_text("S -> ('a' | 'c')* T?\n%token T -> 'a'+ 'b'")
    assert grammar.accepts("a" * 500_000)
    assert grammar.parse("a" * 700 + "c" + "a" * 900 + "b").leaves()[700:] == ["c", "a" * 900 + "b"]


def test_a_large_class_is_one_terminal():
    grammar = Grammar.from_text("S -> [^a]+ 'b'")
    assert grammar.terminals == ("b", CharClass([(0, 96), (99, 0x10FFFF)]))
    assert grammar.rules[1].body[0].ranges == ((0, 96), (98, 0x10FFFF))
    assert grammar.accepts("漢😀\U0010ffffb") and grammar.accepts(np.array([1, 0])) and grammar.accepts(["é", "b"])
    assert gramga.evaluate([grammar], Examples(["漢字b"], ["ab"]), fitness="f1").tolist() == [1]
    assert all(text.encode() for text in grammar.sample(3000, seed=1))


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(*[st.frozensets(st.sampled_from("]^-\\[&~|a\n\0 bcd\ud800é\U0010ffff"), min_size=1)] * 2)
def test_classes_are_sets_and_read_as_in_re(first, second):
    one, other = CharClass.of(first), CharClass.of(second)
    assert (one | other, one & other, one - other, ~~one) == (first | second, first & second, first - second, first)
    for characters in (one, ~one):
        grammar = Grammar([Rule(Nonterminal("S"), (characters,))])
        assert Grammar.from_text(str(grammar)) == grammar
        assert {c for c in first | second if re.fullmatch(str(grammar)[5:], c)} == (first | second) & characters


def test_named_classes_stay_short():
    grammar = Grammar.from_text(r"S -> [\w.] [^\s] [\d]")
    assert str(grammar) == r"S -> [\w.] [^\s] [\d]"
    assert grammar.accepts("ж!٣") and not grammar.accepts("ж\u2003٣")


def test_words_take_groups_and_repeats():
    grammar = Grammar.from_text("S -> 'the' ('big' | 'red')* 'dog'")
    assert (grammar.symbols, grammar.shortest(2)) == ("words", ["the dog", "the big dog"])
    assert grammar.parse("the red dog").children == ["the", "red", "dog"]


def test_a_word_with_a_space_keeps_samples_as_tuples():
    grammar = Grammar.from_text("S -> 'New York' | 'to' S")
    assert grammar.shortest(2) == [("New York",), ("to", "New York")]
    assert all(map(grammar.accepts, grammar.sample(20))) and not any(map(grammar.accepts, grammar.near_misses(20)))
    assert grammar.compare(Grammar.from_text("S -> 'to' S")) == ("New York",)


def test_bytes():
    one = Grammar.from_text("S -> '\\x80'", "bytes")
    assert (one.sample(1), one.shortest(2), one.parse(b"\x80").leaves()) == ([b"\x80"],) * 3
    assert str(one) == "# symbols: bytes\nS -> '\\x80'"
    assert gramga.recognize(one, [b"\x80", "\x80".encode()]).accepted.tolist() == [[True, False]]
    lexed = Grammar.from_text("# symbols: bytes\nS -> 'PK' T\n%token T -> '\\x00' [^\\x00]{2}")
    assert lexed.parse(bytearray(b"PK\0\xff\xfe")).leaves() == [b"PK", b"\0\xff\xfe"]
    assert lexed.accepts("PK\0é") and Recognizer(lexed).feed(b"PK\0\xff")
    assert {byte for text in lexed.sample(3000, seed=1) for byte in text[3:]} == {*range(1, 256)}
    assert lexed.compare(one) == b"\x80"


@pytest.mark.parametrize(
    ("rules", "compact"),
    [
        ("S -> D | D S\nD -> '0' | '1' | '2'", "S -> [0-2]+"),
        ("S -> '[' ']' | '[' L ']' | 'x'\nL -> S | L ',' S", "S -> '[' (S (',' S)*)? ']' | 'x'"),
        ("E -> T | T '+' E\nT -> 'n' | '(' E ')' | '-' T", "E -> T ('+' T)*\nT -> '-'* ('n' | '(' E ')')"),
        ("S -> 'i' 'd' '=' H H H H\nH -> 'a' | 'b' | 'c'", "# symbols: characters\nS -> 'id=' [a-c]{4}"),
        ("S -> D | D D | D D D\nD -> 'a' | 'b' | 'c'", "S -> [a-c]{1,3}"),
        ("S -> 'a' S 'b' |", "S -> 'a' S 'b' |"),
        ("S -> S '+' S | 'n'", "S -> S '+' S | 'n'"),
    ],
)
def test_compact_forms(rules, compact):
    assert str(Grammar(readable(Grammar.from_text(rules)._syntax))) == compact


def test_kept_nonterminals_are_not_written_out():
    syntax = Grammar.from_text("S -> A\nA -> B 'x'\nB -> 'y' | 'z'")._syntax
    assert str(Grammar(readable(syntax, [Nonterminal("A")]))) == "S -> A\nA -> ('y' | 'z') 'x'"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> 'a'\nT -> ('b'\n | 'c'\nU ->", "line 2: a group that opens with \\( is not closed"),
        ("S -> 'a')", "line 1: unexpected '\\)'"),
        ("S -> [a", "a class that opens with \\[ is not closed"),
        ("S -> [z-a]", "line 1: cannot read \\[z-a\\]: bad character range"),
        ("\nS -> [^\\s\\S]", "line 2: a rule of S holds a class of no characters"),
        ("S -> * 'a'", "\\* must follow a symbol"),
        ("S -> 'a'**", "\\* must follow a symbol"),
        ("S -> 'a'{3,2}", "line 1: a repeat of 3 to 2 times"),
        ("| 'a'", "line 1: expected a name"),
        ("S -> ^ 'a'", "line 1: a rule of S holds \\^"),
        ("S -> T\n%token T -> ^ 'a'?", "line 2: the token T can be empty"),
        ("S -> 'a' $", "line 1: a rule of S holds \\$"),
        ("S -> 'a'\n%ignore ' '", "line 2: expected %token NAME -> or %skip"),
        ("S -> T\n%token T -> 'a'*", "line 2: the token T can be empty"),
        ("S -> T\n%token T -> 'a' U\nU -> T |", "line 2: the token T uses T within itself"),
        ("S -> 'a'\n%token S -> 'a'", "line 2: the token S is defined twice"),
        ("# symbols: words\nS -> [ab]", "line 2: a rule of S holds a class, but the symbols are words"),
        ("# symbols: bytes\nS -> 'é'", "line 2: 'é' is not ASCII"),
        ("# symbols: bytes\nS -> '\\u0100'", "line 2: a rule of S holds a character above"),
    ],
)
def test_bad_text(text, message):
    with pytest.raises(GramgaError, match=f"^grammar, .*{message}|^grammar, {message}"):
        Grammar.from_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "S -> 'x'{1000000000}",
        "S -> 'x'{0,1999999}",
        "S -> T\n%token T -> ('x'{1000}){1000}",
        "S -> T\n%token T -> [ab]* 'a' [ab]{40}",
        "S -> " + "(" * 100_000 + "'a'" + ")" * 100_000,
        "S -> T\n%token T -> N0\n" + "".join(f"N{k} -> N{k + 1} 'a'\n" for k in range(5000)) + "N5000 -> 'a'",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_too_large_is_refused_with_its_line(text):
    with pytest.raises(LimitError, match=r"^grammar, line \d"):
        Grammar.from_text(text)


def test_repeats_of_repeats_and_the_deepest_nesting_work():
    assert Grammar.from_text("S -> ('x'{1000}){1000}").accepts("x" * 1_000_000)
    deep = Grammar.from_text("S -> " + "('a' | 'b' " * 99 + ")" * 99)
    assert pickle.loads(pickle.dumps(deep)).simplify().parse("b" * 98 + "a").leaves()
    assert deep.export("svg")


PIECES = [*"ST|()?*+$\n[]^-\\", "'a'", "'ab'", "[a-z]", "{2}", "{1,}", "S ->", "\n%token T ->", "\n%skip", "\nT ->"]


@settings(derandomize=True, max_examples=600, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_is_read_or_refused(text):
    try:
        grammar = Grammar.from_text(f"S -> {text}")
    except GramgaError as error:
        assert str(error).startswith("grammar, line")
    else:
        assert Grammar.from_text(str(grammar)) == grammar
        assert all(map(grammar.accepts, grammar.shortest(3)))


def test_a_literal_that_is_repeated_no_times_is_still_a_keyword():
    grammar = Grammar.from_text("S -> 'a'{0} T\n%token T -> [ab]")
    assert grammar.shortest(2) == grammar.simplify().shortest(2) == ["b"]
