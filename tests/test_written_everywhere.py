"""Whatever takes a grammar takes every notation, and classes, repeats, lexers and bytes."""

import json
import pickle
import re
import sys

import numpy as np
import pytest
from oracle import random_grammars
from written import JSON, texts, written_grammars

import gramga
from gramga import Examples, GramgaError, Grammar, Tree, learn
from gramga.examples.corpus import Corpus
from gramga.experiments import Task
from gramga.genetic.coevolution import spans
from gramga.genetic.presets import Preset
from gramga.grammar.lexer import Lexer
from gramga.learner.printing import memorised_in, printed
from gramga.notations import EXPORTS
from gramga.parsing.recognition import verdicts

NOTATIONS = {
    "cfg": "list -> '[' item (',' item)* ']'\nitem -> [0-9]+ | list",
    "abnf": 'list = "[" item *("," item) "]"\nitem = 1*DIGIT / list\n',
    "lark": 'start: "[" item ("," item)* "]"\nitem: /[0-9]+/ | start\n',
    "gbnf": 'root ::= "[" item ("," item)* "]"\nitem ::= [0-9]+ | root\n',
    "g4": "grammar g;\nlist : '[' item (',' item)* ']' ;\nitem : N | list ;\nN : [0-9]+ ;\n",
}
FORMS = {
    "classes": "S -> '(' S ')' | [a-c]+ '!'?",
    "lexer": "S -> '(' S ')' | N\n%token N -> [0-2]+\n%skip ' '",
    "bytes": "# symbols: bytes\nS -> '\\x80' S '\\xff' | [\\x00-\\x02]{1,2}",
    "lexed bytes": "# symbols: bytes\nS -> '\\x80' S '\\xff' | N\n%token N -> [\\xe0-\\xe2]+",
}


@pytest.fixture(params=FORMS)
def target(request):
    return Grammar.from_text(FORMS[request.param])


@pytest.fixture
def no_plain_rules(monkeypatch):
    monkeypatch.setattr(Lexer, "scannerless", property(lambda _: pytest.fail("it made the plain rules")))


@pytest.mark.parametrize("suffix", NOTATIONS)
def test_every_command_reads_every_notation(command, write, suffix):
    path, own = write(f"g.{suffix}", NOTATIONS[suffix]), write("own", NOTATIONS["cfg"])
    members = write("x.jsonl", '"[1]"\n"[[20],3]"\n')
    assert command("check", path, members).status == 0
    assert command("sample", path, "--shortest", "-n", 1).out == "[0]\n"
    assert [command("parse", path, "7", *rule).status for rule in ([], ["--start-rule", "item"])] == [1, 0]
    assert command("compare", path, own, "--max-length", 5).status == 0
    assert command("compare", own, path, "--second-start-rule", "item").out == f"Only {path} accepts '0'.\n"
    assert "root ::=" in command("export", path, "--to", "gbnf").out
    assert Grammar.from_text(command("learn", members, "--start", path, "--time-limit", 0).out).accepts("[98,7]")
    notation = suffix.replace("g4", "antlr")
    assert command("parse", "-", "[1]", "--notation", notation, stdin=NOTATIONS[suffix]).status == 0


def test_exports_end_their_line_unless_a_pattern_would_change(command, write, monkeypatch):
    path = write("g", "S -> 'a'+")
    assert [to for to in EXPORTS if not command("export", path, "--to", to).out.endswith("\n")] == ["regex"]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert command("export", path, "--to", "regex").out == "a+\n"


def test_prose_cannot_act_on_a_terminal(command, write):
    assert "\x1b" not in command("compare", write("\x1b", "S -> 'a'"), write("g", "S -> 'b'")).out


def test_verdicts_agree_with_the_judge(no_plain_rules):
    strings = [*texts(3), ("ab",), ("a", "ab")]
    for written in written_grammars(5, 30):
        found = verdicts(Grammar.from_text(written.text), Corpus.pack(strings, "characters"), 2)
        assert found.tolist() == [isinstance(string, str) and written.accepts(string) for string in strings]


def test_a_lexer_judges_without_plain_rules(command, write, no_plain_rules):
    path, strings = write("g", JSON), write("x.jsonl", '"[1, 2]"\n"[1, ]"\n')
    assert "at symbol 5" in command("check", path, strings).out
    assert json.loads(command("check", path, strings, "--json").out)["mistakes"][0]["prefix"] == 4
    assert json.loads(command("bench", path, strings, "--json").out)[0]["amount"] == 10
    teacher = Grammar.from_text(FORMS["lexer"])
    assert learn(["1", "(20)", "(( 1))"], teacher=teacher, seed=1, max_queries=200, time_limit=0.5).queries > 100


def test_printing_keeps_the_language_and_what_is_memorised():
    members = [tuple("abba"), tuple("abbb"), ()]
    for grammar in random_grammars(3, 150):
        shown = printed(grammar.rules, "characters", members)
        assert pickle.loads(pickle.dumps(shown)) == shown
        assert all(shown.accepts(s) == (grammar.accepts(s) or tuple(s) in members) for s in texts(5, "ab"))
        assert {*members[:2]} <= {*memorised_in(shown.rules)}


def test_printing_is_compact_and_names_what_it_can():
    plain = """
        S -> L '=' L | 'i' 'f' N N
        L -> '[' N ']' | '[' N ',' S ']'
        N -> D '.' R
        R -> D | R D
        D -> '0' | '1' | '2'
    """
    assert str(printed(Grammar.from_text(plain).rules, "characters")).splitlines()[1:] == [
        "S -> Brackets '=' Brackets | 'if' Number Number",
        "Brackets -> '[' Number (',' S)? ']'",
        "Number -> [0-2] '.' [0-2]+",
    ]


def test_tasks(target):
    task = Task.from_grammar("", target, 30, seed=1)
    for part in (task.train, task.test):
        assert part.symbols == target.symbols and part.positive and part.negative
        assert [target.accepts(part.text(k)) for k in range(len(part))] == part.labels.tolist()


def test_a_start_that_fits_is_kept(target):
    examples = Task.from_grammar("", target, 30, seed=1).train
    assert learn(examples, start=target, seed=1, time_limit=0.2).grammar == target


def test_a_start_is_built_on_and_keeps_its_classes():
    start = Grammar.from_text("S -> '<' [^<>;]+ '>'")
    words = [f"<{word}>" for word in Grammar.from_text("S -> [a-d]+").sample(60, seed=1, max_length=6)]
    result = learn([*words, *(f"{word};" for word in words)], ["<>", "<a", "<;>", "<<a>"], start=start, seed=1)
    assert result.errors == 0 and result.grammar.accepts("<é€>;")


def test_a_start_with_more_characters_than_the_search_has_rules():
    start, members = Grammar.from_text(JSON), [f'["{chr(0x4E00 + k)}", {k}]' for k in range(1200)]
    assert learn(members, start=start, seed=1, time_limit=0).grammar == start


def test_a_start_of_other_symbols_is_refused():
    with pytest.raises(GramgaError, match="has bytes, but the examples have characters"):
        learn(["a"], start=Grammar.from_text(FORMS["bytes"]))
    with pytest.raises(GramgaError, match="has characters, but the examples have words"):
        learn([("ab", "c")], start=Grammar.from_text(FORMS["classes"]))


@pytest.mark.parametrize("settings", [{}, {"method": "lankhorst", "fitness": "f3"}, {"method": "coevolution"}], ids=str)
def test_teachers(target, settings):
    examples, limit = Task.from_grammar("", target, 20, seed=1).train, {"generations": 5} if settings else {}
    result = learn(examples, teacher=target, seed=1, max_queries=500, time_limit=0.5, **settings, **limit)
    assert result.evaluations and not result.conflicts and result.grammar.symbols == target.symbols
    assert result.errors == (gramga.recognize(result.grammar, examples).accepted[0] != examples.labels).sum()


def test_subtrees_stand_where_their_tokens_do():
    assert spans(Grammar.from_text(FORMS["lexer"]), tuple(" ( 12)")) == [("S", 1, 6), ("S", 3, 5), ("N", 3, 5)]


def test_f3_draws_from_classes():
    exact, wide = (Grammar.from_text(f"S -> {characters}+") for characters in ("[ab]", "[a-z]"))
    scores = gramga.evaluate([exact, wide], Examples(["ab"], ["!"]), fitness="f3", teacher=exact, seed=1)
    assert scores[0] == 1 > scores[1]
    assert Preset().encoding_for(Examples(["ab"]), wide).terminals == ("a", "b", "c")


def test_a_chromosome_holds_repeats_but_no_classes(target):
    encoding, repeats = gramga.SymbolicEncoding("ab", 3, 6, 3), Grammar.from_text("S -> 'a'+ 'b'")
    assert encoding.decode(encoding.encode(repeats)).compare(repeats) is None
    with pytest.raises(GramgaError, match=re.escape("neither classes nor tokens")):
        encoding.encode(target)


def test_the_classifier_takes_a_lexer(no_plain_rules):
    from gramga.sklearn import GrammarClassifier

    model = GrammarClassifier(time_limit=0).fit(["1", "["], [1, 0])
    model.grammar_ = Grammar.from_text(JSON)
    assert model.predict(np.array(["[1, 2]", "[1,]"])).tolist() == [1, 0]


def test_two_trees_share_no_node():
    grammar = Grammar.from_text("S -> A 'x' A\nA -> B B\nB -> 'y'*")
    for _, node in list(grammar.parse("x").walk()):
        if isinstance(node, Tree):
            node.children.append("changed")
    assert repr(grammar.parse("x")) == "(S (A (B) (B)) 'x' (A (B) (B)))"
