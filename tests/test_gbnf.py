"""GBNF is read as llama.cpp reads it, and its export is judged by its consumers."""

import random
import re
import subprocess
import sys
from functools import cache

import llguidance
import pytest
from peers import gbnf_verdict, tokenizer_of
from test_exports import assert_same_language, cases
from written import ALPHABET, JSON, texts, written_grammars

from gramga import GramgaError, Grammar, read_grammar
from gramga.grammar.expressions import Group, Repeat
from gramga.notations import gbnf
from gramga.rules import Nonterminal, join

SAMPLE = r"""# A list
root ::= item+ "." |
    "" # or nothing
item ::= (
    [a-c\]-] | "\x41\u00e9\U0001F600\n"
  ){1, 2} 2nd_part?
2nd_part ::= "#" . [^\x00-y]{2,}
"""
SETTINGS = """
S -> 's' '=' A ';'
A -> B D | '[' C A ']' | 'n' 'o'
B -> D B |
C -> A ',' | A ',' A ',' |
D -> '0' | '1'
"""
TRAPS = {
    "S -> A B | '(' S ')'\nA -> 'a' | 'a' 'b'\nB -> 'b' 'c'": "abc()",
    "S -> [aé]+ 'è' | '(' S ')'": "aéè()",  # é and è share their first byte
    "S -> W '-' 'a' | '(' S W W\nW -> [ab]+ | '-' D\nD -> [b]{2}": "ab-(",
    "S -> A A | '(' S B\nA -> 'a'+\nB -> '-' A '-'": "a-(",  # A is broken, and is part of a lexeme too
    r"S -> [\-a] '\x01b' | [\x01b-c] | [&~^] | [\s\S] '-'": "-ab\x01^\n",
    "# symbols: characters\nS -> ('a'{2})? ('b'? A)* 'c'\nA -> ('a' A)* |": "abc",
    "S -> S '+' S | '-' S | S '!' | 'n' | '(' S ')'": "+-!n",
    "S -> A 'a' | 'b'\nA -> B S 'c' | S\nB -> 'a' |": "abc",
    "S -> A 'a' | B\n%token A -> [^\\ud800-\\udfff]\n%token B -> [^a] | 'bb'": "abé",  # B may be a surrogate
    r"S -> [\ud000-\ud900] | 'a' [^\x00-\udc00] | '\u0600\U000e0001'": "a\ud7ff\ue000\u0600\U000e0001",
}


def read(text, start=None):
    return Grammar(gbnf.read(text, "g.gbnf", start))


@cache
def exports():
    """Each export, and the verdicts that it must give."""
    found = [(grammar, [join(string, grammar.symbols) for string in strings]) for grammar, strings in cases(30)]
    found += [(Grammar.from_text(each.text), texts(3, ALPHABET)) for each in written_grammars(2, 50)]
    found += [(Grammar.from_text(text), texts(4, alphabet)) for text, alphabet in TRAPS.items()]
    json = Grammar.from_text(JSON)
    found.append((json, json.sample(60, seed=1) + json.near_misses(60, seed=1)))
    return [(g.export("gbnf"), {text: g.accepts(text) for text in strings}) for g, strings in found if g.shortest(1)]


def assert_exact(verdict_of):
    for export, verdicts in exports():
        accepts = verdict_of(export)
        assert [text for text, verdict in verdicts.items() if accepts(text) != verdict] == [], export


def most_stacks(export, text):
    """Parse a member as llama.cpp does, with a stack of items for each live alternative."""
    rules = gbnf.read(export, "export", None).rules

    def opened(stack):
        top, rest = (stack[0], stack[1:]) if stack else (None, ())
        if isinstance(top, Repeat):
            again = Repeat(top.item, max(top.least - 1, 0), top.most and top.most - 1, False, 0)
            bodies = [()] * (not top.least) + [(top.item, again)[: 1 + (top.most != 1)]]
        elif isinstance(top, Group | Nonterminal):
            bodies = top.alternatives if isinstance(top, Group) else rules[top]
        else:
            return {(*top, *rest) if isinstance(top, str) else stack}
        return {found for body in bodies if body != (top,) for found in opened(body + rest)}

    stacks, most = opened((Nonterminal("root"),)), 0
    for character in text:
        stacks = {found for stack in stacks if stack and character in stack[0] for found in opened(stack[1:])}
        most = max(most, len(stacks))
    assert () in stacks
    return most


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_form_is_read(line_end, tmp_path):
    (tmp_path / "list.gbnf").write_bytes(SAMPLE.replace("\n", line_end).encode("utf-8-sig"))
    grammar = read_grammar(tmp_path / "list.gbnf")
    assert all(map(grammar.accepts, ["", "a.", "]-c.", "Aé😀\n.", "b#\nzé."]))
    assert not any(map(grammar.accepts, [".", "d.", "a", "^.", "b#\nz.", "b#\nzy."]))
    assert read(SAMPLE, "2nd_part").accepts("#azz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('root ::= "a"\n\nb ::= (\n c)', "line 4: c has no rule"),
        ('root ::= "a"\nroot ::= "b"', "line 2: root is defined twice"),
        ('a ::= "a"', "no rule named root"),
        ("\nroot ::= <think> !<[7]>", "line 2: <think> stands for a language model's tokens"),
        (r'root ::= "\d"', r"line 1: \\d is no escape"),
        (r'root ::= "\U00110000"', "is no escape"),
        ("root ::= [z-a]", "line 1: .* no range"),
        ("root ::= []", "lists nothing"),
        ('root ::= "a"{3,2}', "wrong way round"),
        ('root ::= "a" b ::= "b"', "line 1: unexpected '::="),
        ('root ::= ("a"\n', "unexpected end"),
        ('root ::= "a"{1000000000}', "line 1: the count of a repeat"),
        pytest.param("root ::= " + '("a" ' * 5000 + ")*" * 5000, "line 1: the depth", id="deep"),
    ],
)
def test_errors_name_their_place_and_cause(text, message):
    with pytest.raises(GramgaError, match=f"g.gbnf.*{message}"):
        read(text)


def test_damaged_text_is_read_or_refused():
    rng, loaded = random.Random(1), 0
    for _ in range(600):
        at = rng.randrange(len(SAMPLE))
        text = SAMPLE[:at] + rng.choice(["", *'()[]{}"\\|*,-^<\n\0é9']) + SAMPLE[at + rng.randrange(3) :]
        try:
            loaded += bool(read(text).size)
        except GramgaError as error:
            assert str(error).startswith("g.gbnf"), text
    assert 100 < loaded < 500


def test_exports_read_back():
    assert_exact(lambda export: read(export).accepts)


def test_llguidance():
    assert_exact(gbnf_verdict)


def test_a_grammar_too_large_to_tidy(monkeypatch):
    monkeypatch.setattr("gramga.notations.writing.LARGEST_COMPACTED", 0)
    for grammar, strings in cases(30):
        export = grammar.export("gbnf")
        assert_same_language(grammar, strings, gbnf_verdict(export))
        most_stacks(export, grammar.shortest(3)[-1])


def test_xgrammar():
    xgrammar = pytest.importorskip("xgrammar")
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1)

    def verdict_of(export):
        reader = xgrammar.GrammarMatcher(compiler.compile_grammar(export), terminate_without_stop_token=True)
        return lambda text: reader.reset() or (reader.accept_string(text) and reader.is_terminated())

    assert_exact(verdict_of)


def test_no_export_makes_a_top_down_parser_loop():
    for export, verdicts in exports():
        for text in [text for text, verdict in verdicts.items() if verdict][:4]:
            most_stacks(export, text)


def test_a_broken_lexeme_offers_no_dead_end():
    export = Grammar.from_text("S -> A A | '(' S ')'\nA -> [ab]+ 'c'?").export("gbnf")
    assert "nil" in export
    reader = llguidance.LLMatcher(tokenizer_of(), llguidance.grammar_from("gbnf", export))
    reader.consume_tokens(list(b"ac"))
    assert int.from_bytes(reader.compute_bitmask(), "little") == 1 << ord("a") | 1 << ord("b")


@pytest.mark.parametrize("text", [JSON, "V -> '\"' C '\"' | '[' V ']'\nC -> X C |\nX -> [^\"]"])
def test_strings_stay_lexemes(text):
    """Else each word of a vocabulary would cost the parser's items, of which a mask may use 50,000."""
    rng = random.Random(1)
    words = {"".join(rng.choices("abcdeflnrtu0123 ,", k=9)).encode() for _ in range(30_000)}
    tokenizer = tokenizer_of(sorted(words))
    export = Grammar.from_text(text).export("gbnf")
    limits = llguidance.LLParserLimits(step_max_items=200)
    reader = llguidance.LLMatcher(tokenizer, llguidance.grammar_from("gbnf", export), limits=limits)
    reader.consume_tokens(list(b'["a'))
    assert int.from_bytes(reader.compute_bitmask(), "little").bit_count() > len(words)


@pytest.mark.parametrize(
    "text",
    [
        SETTINGS,
        SETTINGS.replace("C -> A ',' | A ',' A ',' |", "C -> (A ',')*"),
        "S -> 's' '=' A ';'\nA -> '0' | '[' L ']'\nL -> A | A ',' L",
        "S -> 's=' A ';'\nA -> [01] | One | Two\nOne -> '[' A ']'\nTwo -> '[' A ',' A ']'",
        "S -> 's=' A ';'\nA -> [01] | A ',' A | '-' A | '[' A ']'",
    ],
)
def test_stacks_do_not_multiply_with_depth(text):
    export = Grammar.from_text(text).export("gbnf")
    assert most_stacks(export, "s=" + "[0," * 4 + "[" * 4 + "0" + "]" * 8 + ";") <= 6, export


@pytest.mark.parametrize(("least", "most"), [(0, 2500), (2100, 2100), (1000, 3000)])
def test_repeats_stay_within_what_llama_cpp_counts(least, most):
    export = Grammar.from_text(f"S -> ([ab] 'c'?){{{least},{most}}} '.' S?").export("gbnf")
    assert max(map(int, re.findall(r"(\d+)\}", export))) < 1000
    accepts = read(export).accepts
    for count in (max(least - 1, 0), least, most - 1, most, most + 1):
        assert accepts("a" * count + ".") == (least <= count <= most)


def test_a_long_list_stays_within_llguidances_items():
    grammar = Grammar.from_text("V -> 'x' | '{' M '}'\nM -> 'k' ':' V | 'k' ':' V ',' M")
    assert gbnf_verdict(grammar.export("gbnf"))("{" + "k:x," * 2500 + "k:x}")


def test_deep_groups_and_exploding_lexemes_are_exported():
    deep = Grammar.from_text("S -> " + "('a' " * 60 + "[bc]" + " | 'd' S)" * 60)
    assert gbnf_verdict(deep.export("gbnf"))("a" * 60 + "c")
    exploding = Grammar.from_text("S -> '(' S | A\nA -> [ab]* 'a' [ab]{30}")
    assert gbnf_verdict(exploding.export("gbnf"))("(ba" + "b" * 30)


def test_the_export_keeps_names_and_compact_forms():
    lines = Grammar.from_text(JSON).export("gbnf").splitlines()
    assert 'pair ::= gap string gap ":" value' in lines
    assert r"gap ::= [\t\n\r ]*" in lines


def test_exports_do_not_load_lark():
    code = "import sys, gramga; [gramga.Grammar.from_text('S ->').export(to) for to in ('gbnf', 'abnf')]"
    assert subprocess.run([sys.executable, "-c", f"{code}; sys.exit('lark' in sys.modules)"]).returncode == 0
