"""ANTLR's notation, read and written, with ANTLR itself as the judge."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from test_exports import cases
from written import JSON, texts, written_grammars

from gramga import GramgaError, Grammar, read_grammar
from gramga.rules import join

JARS = [f"/usr/share/java/{name}.jar" for name in ("antlr4", "antlr4-runtime", "antlr3-runtime", "stringtemplate4")]
needs_antlr = pytest.mark.skipif(
    not shutil.which("antlr4") and not os.environ.get("CI"), reason="needs Debian's antlr4"
)


def antlr_verdicts(jobs, jars=JARS):
    """For each (path, lexer's path, start rule, texts), a 1 or 0 for each text."""
    lines = ("\t".join([*map(str, job), *(text.encode().hex() for text in strings)]) for *job, strings in jobs)
    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        ":".join(jars),
        Path(__file__).with_name("Judge.java"),
    ]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1000:]
    return done.stdout.split()


def saved(folder, text):
    folder.mkdir(exist_ok=True)
    path = folder / (re.search(r"grammar (\w+)", text)[1] + ".g4")
    path.write_text(text, "utf-8")
    return path


def assert_verdicts(grammar, strings, line, shown):
    assert line != "refused", shown
    assert [s for s, verdict in zip(strings, line, strict=True) if grammar.accepts(s) != int(verdict)] == [], shown


def assert_exports_agree(folder, pairs, jars=JARS):
    """In ANTLR, and read back."""
    pairs = [(grammar, strings) for grammar, strings in pairs if not is_empty(grammar)]
    paths = [saved(folder / str(k), grammar.export("antlr")) for k, (grammar, _) in enumerate(pairs)]
    lines = antlr_verdicts(
        [(path, "", "start", strings) for path, (_, strings) in zip(paths, pairs, strict=True)], jars
    )
    for (grammar, strings), path, line in zip(pairs, paths, lines, strict=True):
        for judged in grammar, read_grammar(path):
            assert_verdicts(judged, strings, line, f"{grammar}\n{path.read_text()}")


def is_empty(grammar):
    return not grammar.shortest(1)


def written_pattern(rng, names, depth):
    kind = rng.choice(["leaf"] * 2 + ["seq", "or", "repeat"] * depth)
    if kind == "leaf":
        return rng.choice(names)
    if kind == "repeat":
        inner = written_pattern(rng, names, depth - 1)
        inner += f" {rng.choice(names)}" * bool(re.search("[?*]", inner))  # ANTLR takes no loop over nothing
        return f"({inner}){rng.choice(['?', '*', '+', '??', '*?', '+?'])}"
    return "(" + (" " if kind == "seq" else " | ").join(written_pattern(rng, names, depth - 1) for _ in "ab") + ")"


def random_g4(rng):
    """Every token starts with a character, since ANTLR never gets past an empty one."""
    firsts = ["'a'", "'b'", "'ab'", "' '", "[ab]", "~[a ]", "'a'..'c'", ".", "~('a' | [b])"]
    commands = ["", "", "", "-> skip", "-> channel(HIDDEN)", "-> type(A)"]
    lines = ["grammar G;", "tokens { X }", f"fragment F : {written_pattern(rng, firsts, 1)} {rng.choice(firsts)} ;"]
    for name in "ABC":
        rest = rng.choice(["", written_pattern(rng, [*firsts, "F"], 2), "('b' | EOF)", "C?" * (name != "C")])
        lines.append(f"{name} : {rng.choice(firsts)} {rest} {rng.choice(commands[: -1 if name == 'A' else None])} ;")
    tokens = ["A", "A", "B", "C", "X", "'a'", "'ab'", "' '", ".", "~A", "~(B | 'a')"]
    lines.append(f"s : {written_pattern(rng, [*tokens, 't', 't', 'e', 'e'], 2)} EOF ;")
    lines.append(f"t : {rng.choice(tokens)} {written_pattern(rng, tokens, 1)} ({rng.choice(tokens)} | EOF) ;")
    lines.append("e : <assoc=right> e {} e # P | {} e # Q | e x+={} # R | y={} # U ;".format(*rng.sample(tokens, 4)))
    return "\n".join(lines)


@needs_antlr
def test_random_grammars_are_read_as_antlr_reads_them(tmp_path):
    rng, strings = random.Random(1), texts(4, "abc ")
    paths = [saved(tmp_path / str(k), random_g4(rng)) for k in range(60)]
    lines = antlr_verdicts([(path, "", "s", strings) for path in paths])
    taken = [(path, line) for path, line in zip(paths, lines, strict=True) if line != "refused"]
    assert sum("1" in line for _, line in taken) > 25
    for path, line in taken:
        assert_verdicts(read_grammar(path), strings, line, path.read_text())


SPLIT = [
    r"""lexer grammar Words;
    options { language = Java; }
    import Numbers;
    channels { NOTES }
    @header { import java.util.*; /* } */ }
    LET : 'let' ; IS : '=' ; NAME : [\p{L}_] [\p{L}\p{Nd}]* ; SIGN : '\u{2212}' ;
    NOTE : '#' .*? ('\n' | EOF) -> channel(NOTES) ;
    SPACE : [ \t\n-]+ -> skip ;""",
    "lexer grammar Numbers; NUMBER : DIGIT+ ; SIGN : '+' ; fragment DIGIT : '0'..'9' ;",
    """parser grammar Lets;
    options { tokenVocab = Words; }
    value[int depth] returns [int[] found] : SIGN? NUMBER | name=NAME ;
    all : ('let' NAME '=' value[1])+ EOF ;""",
]


@needs_antlr
def test_a_lexer_and_a_parser_are_found_from_either(tmp_path):
    lexer, _, parser = (saved(tmp_path, text) for text in SPLIT)
    strings = ["let é٣ = 12", "let a=−1 # b\nlet b-= a #", "let a = +1", "let let = 1", "leta = 1", "", "let a = 1 $"]
    assert antlr_verdicts([(parser, lexer, "all", strings)]) == ["1100000"]
    assert_verdicts(read_grammar(parser), strings, "1100000", "")
    assert read_grammar(lexer) == read_grammar(parser)
    assert read_grammar(parser, start="value").accepts("−1")


def read(folder, rules):
    return read_grammar(saved(folder, f"grammar G;\n{rules}"))


def test_case_is_ignored_where_the_options_say(tmp_path):
    rules = "options { caseInsensitive = true; } s : 'if' (A | B) ; A : [é-ë] ~[a-z] ;"
    grammar = read(tmp_path, rules + "B options { caseInsensitive = false; } : 'b' ;")
    assert [grammar.accepts(text) for text in ("iFÊ1", "IFb", "ifB", "ifêX")] == [True, True, False, False]


def test_literals_are_cut_by_the_longest_match_even_if_no_rule_needs_them(tmp_path):
    assert read(tmp_path, "s : 'a' 'b' | 'b' 'a' | 'ab' 'c' ;").shortest(5) == ["ba", "abc"]
    assert read(tmp_path, "s : A+ EOF ; t : 'b' ; A : [ab] ;").shortest(2) == ["a", "aa"]
    assert read(tmp_path, "s : ~'b' ; A : [ab] ;").shortest(2) == ["a"]


def test_an_empty_match_is_no_token(tmp_path):
    grammar = read(tmp_path, "s : A B ; A : 'a'* 'b'? ; B : '.' A ; S : ' '* -> skip ;")
    assert [grammar.accepts(text) for text in ("aa .", "b.ab", ".", "a .  ")] == [True, True, False, True]


@pytest.mark.parametrize(
    ("rules", "nested", "deepest"),
    [
        ("C : '[' N ']' -> skip ; fragment N : '=' N '=' | '[' .*? ']' ;", lambda n: f"[{'=' * n}[x]{'=' * n}]", 7),
        ("C : '(*' (C | .)*? '*)' -> skip ;", lambda n: "(* " * n + "x" + " *)" * n, 4),
        ("C : '{' (B | 'x')* '}' -> skip ; fragment B : C ;", lambda n: "{" * n + "x" + "}" * n, 8),
    ],
)
def test_tokens_that_nest_too_deeply_are_rejected_and_not_misread(tmp_path, rules, nested, deepest):
    grammar = read(tmp_path, f"s : ~'x'* EOF ; t : 'x' ; {rules} OTHER : . ;")
    assert [grammar.accepts(nested(n) * 10) for n in range(1, 13)] == [n <= deepest for n in range(1, 13)]
    for depth in range(deepest + 1, 13):  # without an x, any misreading would be a member
        assert not grammar.accepts(nested(depth).replace("x", ""))


def test_a_token_that_ends_in_itself_has_no_limit(tmp_path):
    assert read(tmp_path, "s : A ; A : 'a' A? ;").accepts("a" * 100)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("s : 'a'\n {f();} ;", "line 3: the rule s has an action"),
        ("s : A ;\nA : {x > '}'}? 'a' ;", "line 3: the rule A has a predicate"),
        ("s\n@init {f();} : 'a' ;", "line 3: the rule s has an action"),
        ("s : A ;\nmode TAG;", "line 3: the lexer mode TAG"),
        ("s : A ;\nA : 'a' -> pushMode(M) ;", "line 3: the rule A has the command pushMode"),
        ("s : A ;\nA : 'a' -> skip | 'b' ;", "line 3: the rule A has a -> command"),
        ("@lexer::members {\nToken nextToken() {} }", "line 3: the action @members uses nextToken"),
        ("s :\n t ;", "line 3: the rule s uses t, which has no rule"),
        ("s : A ;\nA : B ;", "line 3: the rule A uses B, which is no lexer rule"),
        ("s : A ;\nA : A 'a' | 'b' ;", "line 3: the rule A begins with itself"),
        ("s : A ;\nA : [\\p{Nope}] ;", "line 3: the rule A has the unknown Unicode property"),
        ("s : A ;\nA : [z-a] ;", "line 3: the rule A has the range 'z' to 'a'"),
        ("s :\n'\\q' ;", r"line 3: the rule s has the bad escape \\q"),
        ("s : ;\ns : ;", "line 3: the rule s is defined twice"),
        ("\nimport Other;", "line 3: G needs Other.g4"),
        ("s : 'a'\n", "line 2: unexpected end of the file"),
        ("A : 'a' ;", "line 1: G has no parser rule"),
        pytest.param("s :\n" + "(" * 100_000 + ")" * 100_000 + ";", "line 3: the depth of nested groups", id="deep"),
    ],
)
def test_errors_give_the_file_the_line_and_the_cause(tmp_path, rules, message):
    with pytest.raises(GramgaError, match=f"G.g4, {message}"):
        read(tmp_path, rules)


def test_damaged_grammars_load_or_are_refused(tmp_path):
    rng = random.Random(1)
    spare = re.findall(r"\w+|\S", "".join(SPLIT))
    for _ in range(300):
        pieces = re.findall(r"'[^']*'|\w+|\S", random_g4(rng))
        for _ in range(rng.randint(1, 2)):
            pieces[rng.randrange(len(pieces))] = rng.choice(["", rng.choice(pieces), rng.choice(spare)])
        (tmp_path / "G.g4").write_text(" ".join(pieces), "utf-8")
        try:
            read_grammar(tmp_path / "G.g4")
        except GramgaError as error:
            assert "G.g4, line 1" in str(error)


AWKWARD = [
    "S -> T{0} 'a'{0} (T | 'b'){1,3}\n%token T -> [a-b]\n%skip ' '*",
    "S -> T* 'b'\n%token T -> 'a' (F*)+ ' '{0,2}? 'a'\n%token U -> 'b'\n%skip ' ' ('b' | $)\nF -> 'b'?",
    "S -> (A?)* | S S 'b'\nA -> S 'a' | [é ]",
    "class -> EOF | rule class\nrule -> 'ab' | 'a'\nEOF -> 'b' [ab]+",
]


@needs_antlr
def test_exports_have_the_same_language_in_antlr_and_read_back(tmp_path):
    pairs = [(grammar, [join(string, grammar.symbols) for string in strings]) for grammar, strings in cases(24)]
    sources = [*AWKWARD, *(written.text for written in written_grammars(1, 30))]
    pairs += [(Grammar.from_text(text), texts(4)) for text in sources]
    json = Grammar.from_text(JSON)
    assert_exports_agree(tmp_path, [*pairs, (json, json.sample(50, seed=1) + json.near_misses(50, seed=1))])


def test_exports_keep_names_tokens_and_compact_forms():
    lines = Grammar.from_text(JSON).export("antlr").splitlines()
    assert {"pair : STRING ':' value ;", "    : '{' (pair (',' pair)*)? '}'", r"SKIPPED : [\t\n\r ]+ -> skip ;"} < {
        *lines
    }


def test_an_astral_character_starts_a_literal():
    assert r"TEXT : ('\u00e9' '\u{1f600}!') ;" in Grammar.from_text("S -> 'é😀!' [ab]").export("antlr")


def test_a_regular_rule_is_a_token_only_where_it_cannot_run_on():
    rules = "Sum -> Sum {} Number | 'nil'\nNumber -> [0-9]+"
    assert "sum_ : sum_ '+' Number | 'nil' ;" in Grammar.from_text(rules.format("'+'")).export("antlr")
    assert "number : DIGIT+ ;" in Grammar.from_text(rules.format("")).export("antlr")
