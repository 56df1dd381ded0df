"""Lark grammars in and out, judged by Lark."""

import random
import re
import subprocess
import sys
from contextlib import suppress

import lark
import pytest
from oracle import random_grammars
from peers import lark_verdict
from test_exports import cases
from test_regex import random_pattern
from written import JSON, texts, written_grammars

from gramga import GramgaError, Grammar, read_grammar
from gramga.grammar.simplification import trim
from gramga.notations.lark import read
from gramga.notations.lark.lalr import is_lalr
from gramga.rules import bodies_by_head, join

SETTINGS = r"""
// Every kind of statement.
?start: _separated{entry, ";"} -> entries
!entry.2: KEY "=" value
    # a comment between alternatives
    | "unset"i KEY~1..2
value: SIGNED_NUMBER | TEXT \
    | "[" [_separated{value, ","}] "]"
_separated{x, sep}: x (sep x)*
KEY.-1: ("a".."z")+
%import common (SIGNED_NUMBER, WS, C_COMMENT)
%import common.ESCAPED_STRING -> TEXT
%ignore WS
%ignore C_COMMENT
"""
LARK_JSON = r"""
start: "[" [start ("," start)*] "]" | ESCAPED_STRING | SIGNED_NUMBER | "null"
%import common (ESCAPED_STRING, SIGNED_NUMBER, WS)
%ignore WS
"""


def from_lark(text, start=None):
    return Grammar(read(text, "g.lark", start))


def assert_agree(grammar, accepts, strings):
    assert [text for text in strings if grammar.accepts(text) != accepts(text)] == [], grammar


def near(grammar, count=40):
    return grammar.sample(count, seed=1, max_length=16) + grammar.near_misses(count, seed=1, max_length=16)


def random_lark(rng):
    def terminal():
        while True:
            pattern = random_pattern(rng, 2)
            if re._parser.parse(pattern).getwidth()[0]:
                return f"/{pattern}/"

    def part(depth):
        leaves = ['"a"', '"ab"', '"b"', '" "', "A", "B", "A", "B", "x", "s"]
        if not depth or rng.random() < 0.4:
            return rng.choice(leaves)
        forms = ["({} | {})", "{} {}", "{} {}", "({})*", "({})+", "[{}]", "({})~1..2"]
        return rng.choice(forms).format(part(depth - 1), part(depth - 1))

    ignored = rng.choice(["", '%ignore " "', "%ignore / +/", "%ignore B", f"%ignore {terminal()}"])
    joined = rng.choice(["{}", "{} | {}", "{} {}", "{} [{}]"]).format(terminal(), terminal())
    return f"start: s\ns: {part(2)} | A\nx: {part(2)}\nA: {joined}\nB: {terminal()}\n{ignored}"


def test_random_grammars_are_read_as_lark_reads_them(count=40, seed=1):
    rng, strings = random.Random(seed), texts(4, "ab ")
    for text in (random_lark(rng) for _ in range(count)):
        # Lark refuses optional parts that come to the same, and fails where a last token could also be ignored.
        with suppress(lark.GrammarError, RuntimeError):
            accepts, grammar = lark_verdict(text, ambiguity="forest"), from_lark(text)
            assert [s for s in strings if grammar.accepts(s) != accepts(s)] == [], text


@pytest.mark.parametrize("text", [SETTINGS, LARK_JSON])
def test_every_statement(text):
    grammar = from_lark(text)
    assert_agree(grammar, lark_verdict(text), [*near(grammar), "UNSET a b", "unseta", 'a=/**/["\\"",1e3];b=[]'])


def test_terminals_become_tokens_where_that_is_the_same():
    grammar = from_lark(LARK_JSON)
    assert "start -> '[' (start (',' start)*)? ']' | ESCAPED_STRING" in str(grammar)
    assert "%token ESCAPED_STRING" in str(grammar) and "%skip" in str(grammar)
    assert str(from_lark('start: N ("," N)*\nN: /[0-9]+/')) == "start -> N (',' N)*\nN -> [0-9]+"


def test_a_keyword_is_a_name_where_the_parser_wants_one():
    grammar = from_lark('start: test+\ntest: "if" NAME NAME\nNAME: /[a-z]+/\n%ignore " "')
    assert list(map(grammar.accepts, ["if if if", "ifa b", "if ab"])) == [True, True, False]
    assert "\ntest" in str(grammar)


def test_a_guard_that_bars_the_end_stands_for_no_other():
    assert from_lark('start: "ab"* | /a.+/\n%ignore /[ab](?= a)/').accepts("aa")


def test_all_of_common():
    names = re.findall(r"(?m)^(\w+) ?:", (lark.load_grammar.stdlib_loader(None, "common.lark"))[1])
    for name in set(names) - {"_STRING_INNER", "_STRING_ESC_INNER"}:
        text = f"start: {name}~1..2\n%import common.{name}"
        grammar = from_lark(text)
        assert_agree(grammar, lark_verdict(text), [*near(grammar, 15), '"\\\\"', '"a"b"', '"\\"', "/**/*/", "1.e1.2"])


def test_imports_overrides_and_start(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/digits.lark").write_text('D: "0"\nN: D+\n%ignore " "')
    (tmp_path / "lib/sums.lark").write_text('sum: atom ("+" atom)*\natom: N\n%import .digits (N, D)')
    main = 'start: total | D\n%import .lib.sums.sum -> total\n%import .lib.sums (atom, D, N)\n%extend D: "1"\n'
    path = tmp_path / "main.lark"
    for more in ("", '%override atom: "x" N', '%extend atom: "x"'):
        path.write_bytes(("\ufeff" + main + more).replace("\n", "\r\n").encode())
        assert_agree(read_grammar(path), lark_verdict(main + more, source_path=str(path)), texts(3, "01+x "))
    assert read_grammar(path, start="atom").shortest(3) == ["0", "1", "x"]
    (tmp_path / "lib/digits.lark").write_text("\n%import .sums.N")
    with pytest.raises(GramgaError, match=r"digits.lark, line 2: sums.lark imports itself"):
        read_grammar(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start: "a"\n  | b', "2: b is used but not defined"),
        ("start: A\n\nA: /(a)\\1/", "3: in the terminal A, .* back-reference"),
        ("start: _INDENT\n%declare _INDENT", "1: _INDENT is only declared"),
        ('start: A\nA: "a" A?', "2: A is used within itself"),
        ("start: A\nA: start", "2: a terminal cannot use start"),
        ("start: /a*/", "1: /a\\*/ can be empty"),
        ('start: ""', "1: .*Empty"),
        ('start: "\\x1"', "1: cannot read"),
        ('start: "ab".."c"', "1: each end of a range"),
        ('start: A\nA: /(/ | "b"', "2: cannot read"),
        ('start: "a"\nstart: "b"', "2: start is defined twice"),
        ("\n%import nowhere.A", "2: nowhere.lark"),
        ('A: "a"', "1: there is no rule"),
        ('a: "a"', "1: unknown start rule 'start'; choose from a"),
        ('start: ("a"\n', "1: unexpected"),
        ('start: t{"a"}\nt{x}: x | t{t{x}}', "2: .* uses of templates"),
        ('start: "a"~1000000000', "1: the count of a repeat"),
        ('start: A\nA: "a"~1000000', "2: in the terminal A, its automaton"),
        ("start: " + "(" * 3000 + '"a"' + ")" * 3000, "1: the depth"),
        ("start: A0\n" + "".join(f"A{k}: A{k + 1} A{k + 1}\n" for k in range(30)) + 'A30: "a"', r"\d+: the length"),
    ],
    ids=lambda text: text[:25],
)
def test_errors_name_their_line(text, message):
    with pytest.raises(GramgaError, match=f"^g.lark, line {message}"):
        from_lark(text)


def test_damaged_text_is_read_or_refused(count=150):
    rng = random.Random(1)
    pieces = re.findall(r"\w+|\W", SETTINGS)
    for _ in range(count):
        damaged = list(pieces)
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(pieces))] = rng.choice([*pieces, *"/\0é", ""])
        try:
            from_lark("".join(damaged))
        except GramgaError as error:
            assert str(error).startswith("g.lark, line "), error


def test_plain_exports():
    for grammar, strings in cases(24):
        exported, joined = grammar.export("lark"), [join(string, grammar.symbols) for string in strings]
        assert_agree(grammar, lark_verdict(exported, ambiguity="forest"), joined)
        assert_agree(grammar, from_lark(exported).accepts, joined)
    assert lark_verdict(Grammar.from_text("S -> 'if' S | 'x'").export("lark"))(" if\n if  x\n")


def test_written_exports(count=30, seed=7):
    for written in written_grammars(seed, count):
        grammar = Grammar.from_text(written.text)
        if grammar.shortest(1):
            exported = grammar.export("lark")
            assert_agree(grammar, lark_verdict(exported, ambiguity="forest"), texts(3))
            assert_agree(grammar, from_lark(exported).accepts, texts(5))


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        "S -> B D | '[' C S ']' | 'n' 'o'\nB -> D B |\nC -> S ',' | S ',' S ',' |\nD -> '0' | '1' | '2'",
        "S -> A | 'a' 'a' 'c'\nA -> 'a' A | 'b'",
        "S -> 'set ' [a-z]+ '=' V ';'\nV -> [0-9]+ | 'none' | '[' V (',' V)* ']'",
        "S -> 'no' '!' | [a-z]+ ('<' | '<=' | '\\\\\"/') '=='",
        "S -> ('if' ID | ID ('<' | '<=' | '.') (INT | REAL))+\n%token ID -> [a-z]+\n%token INT -> [0-9]+\n"
        "%token REAL -> [0-9]+ '.' [0-9]+\n%skip ' ' | '/*' [ -~]*? '*/' | '#' [a-z]* ('\\n' | $)",
        "S -> " + " ".join(f"[{c}{c.upper()}]?" for c in "abcdefghijklmnopqr") + " ('0' | '1' '2'){0,60}",
    ],
)
def test_exports_parse_with_lalr_too(text):
    grammar = Grammar.from_text(text)
    exported = grammar.export("lark")
    strings = [*near(grammar), "no<==", "non<===", "ifx", "if if", "if ifs", "a.1.2#", "if/**/a/**/*/"]
    for accepts in (lark_verdict(exported), lark_verdict(exported, parser="lalr"), from_lark(exported).accepts):
        assert_agree(grammar, accepts, strings)


class NoLexer(lark.lexer.Lexer):
    """In strict mode, Lark's own lexers need another library."""

    def __init__(self, _):
        pass

    def lex(self, _):
        return ()


def test_lalr_is_told_as_lark_tells_it():
    verdicts = set()
    for grammar in filter(lambda grammar: grammar.shortest(1), random_grammars(8, 100)):
        rules = trim(grammar.rules)
        names = {head: head.name.lower() for head, _ in rules}
        bodies = {
            h: [" ".join(names.get(s) or f'"{s}"' for s in b) for b in g] for h, g in bodies_by_head(rules).items()
        }
        text = "\n".join(f"{names[head]}: {' | '.join(each)}" for head, each in bodies.items())
        try:
            lark.Lark(f"start: {names[rules[0].head]}\n{text}", parser="lalr", strict=True, lexer=NoLexer)
            expected = True
        except lark.GrammarError:
            expected = False
        assert is_lalr(rules) == expected, grammar
        if expected:
            assert_agree(grammar, lark_verdict(grammar.export("lark"), parser="lalr"), texts(5, "ab"))
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_plain_exports_are_compact_unless_large():
    grammar = Grammar.from_text("Start -> 'g' 'o' D\nD -> '1' | '2' | '3'")
    assert grammar.export("lark") == '!start: "go" d\n!d: /[1-3]/\n'
    large = Grammar.from_text("".join(f"N{k} -> '(' N{k + 1} ')' | 'x' |\n" for k in range(500)) + "N500 -> N0")
    assert_agree(large, lark_verdict(large.export("lark")), texts(3, "(x)"))


def test_exports_read_well():
    text = "Test -> 'if' ID ('<' | '<=') ID{2,3}\n%token ID -> [a-z]+\n%skip ' '"
    assert Grammar.from_text(text).export("lark").splitlines() == [
        "start: test",
        '!test: IF ID (/<(?!=)/ | "<=") ID~2..3',
        "",
        "ID: /(?!if(?![a-z]))[a-z]+/",
        "IF: /if(?![a-z])/",
        '%ignore " "',
    ]
    assert "%token ID -> [a-z]+" in str(from_lark(Grammar.from_text(text).export("lark")))


def test_exporting_does_not_import_lark():
    code = "import gramga, sys; gramga.Grammar.from_text('S -> [ab]').export('lark'); assert 'lark' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
