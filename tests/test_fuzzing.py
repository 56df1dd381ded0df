import json
import sys
import warnings
from hashlib import sha1
from itertools import product

import pytest
from hypothesis import find, given, settings
from oracle import judge, random_grammars
from written import JSON, written_grammars

from gramga import GramgaError, GramgaWarning, Grammar, Tree
from gramga.hypothesis import from_grammar

VALUE, QUIETLY = Grammar.from_text(JSON), settings(database=None, derandomize=True, deadline=None)
LET = "S -> ('let' NAME+ ';' | 'if' NAME)+\n%token NAME -> [filet]+\n%skip ' '+\n%skip '#' [a-z]* ('\\n' | $)"
SUMS = "E -> T | T '+' E\nT -> 'n' | '(' E ')' | '-' T | 'id=' Hex{32}\nHex -> [0-9a-f]"


def test_no_alternative_is_out_of_reach():
    samples = Grammar.from_text("S -> 'o' 'k' | 'id=' Hex{32} | 'x'{5000}\nHex -> [0-9a-f]").sample(100, seed=1)
    assert set(map(len, samples)) == {2, 35, 5000}


def test_every_way_gives_members():
    drawn = 0
    for written in written_grammars(11, 100):
        grammar = Grammar.from_text(written.text)
        if not grammar.shortest(1):
            with pytest.raises(GramgaError, match="language is empty"):
                grammar.sample(3, cover=True)
            continue
        with warnings.catch_warnings(action="ignore"):
            strings = grammar.sample(20, seed=1) + grammar.sample(None, seed=1, cover=True)
            strings += grammar.mutate(sorted(strings, key=len)[:8], 6, seed=1) if len(set(strings)) > 3 else []
        assert all(map(grammar.accepts, strings)), written.text
        assert all(written.accepts(string) for string in set(strings) if len(string) < 8), written.text
        drawn += len(strings)
    assert drawn > 1000


def test_plain_grammars_with_cycles_and_useless_rules():
    for grammar in filter(lambda grammar: grammar.shortest(1), random_grammars(2, 120)):
        for string in {*grammar.sample(10, seed=1), *grammar.sample(None, seed=1, cover=True)}:
            assert judge(grammar, string)[0] if len(string) < 10 else len(string) > 200 or grammar.accepts(string)


def test_json_is_json_and_a_seed_repeats_it():
    samples = VALUE.sample(3000, seed=1)
    assert {type(json.loads(text)) for text in samples} == {dict, list, str, int, float, bool, type(None)}
    assert samples == Grammar.from_text(JSON).sample(3000, seed=1) != VALUE.sample(3000, seed=2)
    assert len(set(samples)) > 1500 and max(map(len, samples)) > 300


def test_tokens_are_kept_apart():
    grammar = Grammar.from_text(LET)
    samples = grammar.sample(500, seed=1)
    assert all(map(grammar.accepts, samples)) and max(text.count(";") for text in samples) > 4
    assert any("#" in text for text in samples) and any(";let" in text for text in samples)


def test_unique_gives_all_there_are_and_says_so():
    assert len(set(VALUE.sample(2000, seed=1, unique=True))) == 2000
    lopsided = Grammar.from_text("S -> [ab]<'a':1e9>{3}")
    with pytest.warns(GramgaWarning, match="the language has only 8"):
        assert sorted(lopsided.sample(9, seed=1, unique=True)) == list(map("".join, product("ab", repeat=3)))
    with pytest.warns(GramgaWarning, match="only 3 of those lengths"):
        assert sorted(Grammar.from_text("S -> 'a'*").sample(5, max_length=2, unique=True)) == ["", "a", "aa"]


def test_a_cover_uses_every_rule_and_then_every_pair():
    grammar = Grammar.from_text(SUMS)

    def shape(node):
        return node.label, *(child.label if isinstance(child, Tree) else child for child in node.children[:2])

    def uses(strings):
        nodes = [n for s in strings for _, n in grammar.parse(s).walk() if isinstance(n, Tree) and n.label != "Hex"]
        pairs = {(shape(n), k, shape(c)) for n in nodes for k, c in enumerate(n.children) if c in nodes}
        return len(set(map(shape, nodes))), len(pairs)

    cover = grammar.sample(None, seed=1, cover=True)
    assert uses(cover[:2])[0] == 6 and uses(cover) == (6, 4 + 4 + 2 + 2 + 4) and len(cover) <= 8
    assert grammar.sample(50, seed=1, cover=True)[: len(cover)] == cover
    with pytest.warns(GramgaWarning, match="the whole cover has"):
        assert grammar.sample(1, seed=1, cover=True) == cover[:1]


def test_mutants_are_regrown_spliced_repeated_and_dropped():
    seeds = ['["first", "second"]', '{"key": 12345}']
    mutants = VALUE.mutate(seeds, 1500, seed=1)
    assert mutants == VALUE.mutate(seeds, 1500, seed=1) and not set(seeds) & set(mutants)
    values = list(map(json.loads, mutants))
    for value in (["first"], ["first", "second", "second"], {"key": "second"}, {}):
        assert value in values


def test_seeds_that_are_no_members_are_listed_and_skipped():
    with pytest.warns(GramgaWarning, match=r"seeds\[0\]: '\[1,\]'"):
        assert len(VALUE.mutate(["[1,]", "[1]"], 5, seed=1)) == 5
    with pytest.raises(GramgaError, match="accepts none of the seeds"):
        VALUE.mutate(["[1,]"], 5)
    with pytest.warns(GramgaWarning, match="only 0 mutants"):
        assert Grammar.from_text("S -> 'a'").mutate(["a"], 5) == []


@pytest.mark.parametrize(
    ("text", "seed"), [("S -> 'the' 'red'* ('dog' | 'cat')", "the red dog"), ("# symbols: bytes\nS -> [^a]+", b"\xff")]
)
def test_words_and_bytes(text, seed):
    grammar = Grammar.from_text(text)
    strings = grammar.sample(20, seed=1, cover=True) + grammar.mutate([seed], 20, seed=1)
    assert set(map(type, strings)) == {type(seed)} and all(map(grammar.accepts, strings))
    assert not any(map(grammar.accepts, grammar.near_misses(20, seed=1, like=[seed])))


def test_a_folder_of_what_a_program_accepts(command, write, tmp_path):
    grammar, corpus = write("g.cfg", "# symbols: bytes\nS -> [\\xff\\n]{1,6}"), tmp_path / "new" / "corpus"
    teacher = f"{sys.executable} -S -c 'import sys; sys.exit(sys.stdin.buffer.read()[0] == 10)'"
    status, _, err = command("sample", grammar, "-n", 6, "--folder", corpus, "--teacher", teacher, "--seed", 1)
    files = {path.name: path.read_bytes() for path in corpus.iterdir()}
    assert status == 0 and len(files) == 6 and "The teacher refused" in err
    assert all(name == sha1(data).hexdigest() and data[0] == 255 for name, data in files.items())
    assert "cannot write" in command("sample", grammar, "--folder", grammar).err


def test_the_commands_options(command, write):
    grammar, seeds = write("g.cfg", JSON), write("seeds.txt", '["abc",1]\n[1,]\n')
    status, out, err = command("sample", grammar, "--like", seeds, "--seed", 1, "--unique")
    assert status == 0 and "abc" in out and len(set(out.split("\n"))) == 11 and "seeds.txt, line 2" in err
    out = command("sample", grammar, "-n", 30, "--teacher-python", "builtins:float", "--seed", 1).out
    assert len(list(map(float, out.splitlines()))) == 30
    assert "accepts none" in command("sample", write("a", "S -> 'a'"), "--teacher-python", "builtins:float").err
    assert command("sample", write("a", "S -> 'a' | 'b'"), "--cover").out == "a\nb\n"
    assert "has only 2" in command("sample", write("a", "S -> 'a' | 'b'"), "--unique").err
    assert "language is empty" in command("sample", write("a", "S -> S 'a'")).err
    assert "cannot be used" in command("sample", grammar, "--cover", "--like", seeds).err


@settings(QUIETLY, max_examples=50)
@given(from_grammar(VALUE), from_grammar(Grammar.from_text(LET)))
def test_hypothesis_draws_members(value, statements):
    json.loads(value)
    assert Grammar.from_text(LET).accepts(statements)


def test_hypothesis_shrinks():
    def has_inner_list(text):
        return isinstance(value := json.loads(text), list) and any(isinstance(item, list) for item in value)

    assert find(from_grammar(VALUE), has_inner_list, settings=settings(QUIETLY, max_examples=1000)) == "[[]]"
    assert find(from_grammar(Grammar.from_text(SUMS)), lambda text: "(-" in text, settings=QUIETLY) == "(-n)"
