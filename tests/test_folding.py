"""Learning raw text with no teacher. Python's own parsers and `re` are the judges."""

import ast
import json
import os
import random
import re
import string
import subprocess
import sys
import tomllib
import uuid
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise, product
from xml.parsers import expat

import pytest

from gramga import Grammar, learn
from gramga.cli import main
from gramga.grammar.expressions import EMPTY, alternatives_of
from gramga.grammar.syntax import Syntax
from gramga.learner.folding import settings
from gramga.learner.folding.automata import Step, automaton_of
from gramga.learner.folding.elimination import END, rules_of
from gramga.learner.folding.fields import integers
from gramga.learner.folding.logs import log_grammar
from gramga.learner.folding.nesting import nested_grammar
from gramga.learner.folding.reading import Reader
from gramga.learner.folding.templates import Log
from gramga.rules import Nonterminal

OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
MONTH, DAY = "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
ESCAPED = [*string.ascii_lowercase, r"\n", r"\\"]


def run(rng, letters=string.ascii_lowercase, least=2, most=7):
    return "".join(rng.choices(letters, k=rng.randint(least, most)))


def several(rng, make, least, most, between=""):
    return between.join(make() for _ in range(rng.randint(least, most)))


def drawn(make, count, seed=1):
    rng = random.Random(seed)
    return [make(rng) for _ in range(count)]


def share(verdict, texts):
    return sum(map(bool, map(verdict, texts))) / len(texts)


def parses(parse):
    def judge(text):
        try:
            parse(text)
        except (ValueError, SyntaxError, expat.ExpatError):
            return False
        return True

    return judge


def grammar_of(rules):
    return Grammar(Syntax({head: alternatives_of(item) for head, item in rules.items()}))


FIELDS = {
    "constant": (lambda r: f"10.{r.randrange(10_000):04}", r"10\.\d{4}"),
    "date": (lambda r: str(date(2001, 1, 1) + timedelta(r.randrange(9000))), rf"\d{{4}}-{MONTH}-{DAY}"),
    "address": (lambda r: several(r, lambda: str(r.randrange(256)), 4, 4, "."), rf"{OCTET}(\.{OCTET}){{3}}"),
    "uuid": (lambda r: str(uuid.UUID(int=r.getrandbits(128))), r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"),
    "hex": (lambda r: several(r, lambda: f"{r.randrange(256):02X}", 6, 6, ":"), r"[\dA-F]{2}(:[\dA-F]{2}){5}"),
    "greek": (lambda r: f"who={run(r, 'αβγδεζηθικλμνξοπρστυφχψω')};{r.randrange(99)}", r"who=[\u0370-\u03ff]+;\d+"),
    "han": (lambda r: f"{run(r, [chr(0x4E00 + k) for k in range(900)])}:{r.randrange(99)}ms", r"[^\0-\u2e7f]+:\d+ms"),
    "escapes": (lambda r: f'"{run(r, ESCAPED, 0)}"', r'"([a-z]|\\[n\\])*"'),
    "phrase": (
        lambda r: f"No entry for {several(r, lambda: run(r, least=3), 1, 2, ' ')} after {r.randrange(500)} tries",
        r"No entry for [a-z]+( [a-z]+)* after \d+ tries",
    ),
    "frames": (
        lambda r: f"Error: {run(r)}" + several(r, lambda: f"\n  at {run(r)}({r.randrange(500)})", 1, 4),
        r"Error: [a-z]+(\n  at [a-z]+\(\d+\))+",
    ),
    "version": (
        lambda r: f"v{r.randrange(12)}.{r.randrange(200)}" + r.choice(["", f"-rc.{r.randrange(9)}", "-beta"]),
        r"v\d+\.\d+(-rc\.\d+|-beta)?",
    ),
    "range": (lambda r: f"{run(r)}/{r.randint(1, 12):02}", rf"[a-z]+/{MONTH}"),
}  # fmt: skip


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_is_neither_too_narrow_nor_too_wide(name):
    make, pattern = FIELDS[name]
    grammar = learn(drawn(make, 200), seed=1).grammar
    assert share(grammar.accepts, drawn(make, 200, seed=2)) >= 0.97
    assert share(re.compile(pattern, re.ASCII).fullmatch, grammar.sample(300, seed=1)) == 1
    assert len(str(grammar).splitlines()) <= 6


def value(rng, depth=3):
    if depth and rng.random() < 0.4:
        items = [value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
        return rng.choice([items, {run(rng): item for item in items}])
    return rng.choice([run(rng, string.ascii_letters + ' ,:[]"\\', 0), rng.randrange(500), rng.random() < 0.5, None])


def json_file(rng):
    return json.dumps({run(rng): value(rng) for _ in range(3)}, indent=rng.choice([2, 4])) + "\n"


def toml_file(rng):
    def entry():
        items = several(rng, lambda: f'"{run(rng)}"', 1, 3, ", ")
        own = rng.choice([f'"{run(rng)}"', str(rng.randrange(99)), "true", "false", f"[{items}]"])
        return rng.choice(["", "", "", "# it's (about) time\n"]) + f"{run(rng, least=5)} = {own}\n"

    return several(rng, lambda: f"[{run(rng, least=5)}]\n{several(rng, entry, 1, 4)}", 1, 3, "\n")


def xml_file(rng, depth=2):
    name, attributes = (
        rng.choice(["p", "list", "item", "note"]),
        several(rng, lambda: f' {run(rng, least=5)}="{run(rng)}"', 0, 2),
    )
    content = several(rng, lambda: xml_file(rng, depth - 1) if depth else f"{run(rng)} &amp; {run(rng)}", 0, 3)
    return f"<{name}{attributes}>{content}</{name}>" if content or depth == 2 else f"<{name}{attributes}/>"


def expression(rng, depth=2):
    def term():
        inner = several(rng, lambda: expression(rng, depth - 1), 0, 3, ", ") if depth else ""
        return rng.choice([run(rng, least=5), str(rng.randrange(99)), f"{run(rng, least=5)}({inner})", f"[{inner}]"])

    return term() + several(rng, lambda: f" {rng.choice(['+', '-', '*', '==', 'and'])} {term()}", 0, rng.choice([0, 3]))


FORMATS = {
    "json": (json_file, json.loads),
    "toml": (toml_file, tomllib.loads),
    "xml": (xml_file, lambda text: expat.ParserCreate().Parse(text, True)),
    "python": (expression, lambda text: ast.parse(text, mode="eval")),
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", FORMATS)
def test_a_nested_format_is_learned_from_samples_alone(name):
    make, parse = FORMATS[name]
    result = learn(drawn(make, 200), seed=1)
    recall = share(result.grammar.accepts, drawn(make, 200, seed=2))
    assert (result.errors, result.stop_reason) == (0, "converged")
    assert recall >= 0.95 and abs(result.recall - recall) < 0.1
    assert share(parses(parse), result.grammar.sample(200, seed=1, max_length=60)) >= 0.9
    assert len(str(result.grammar).splitlines()) <= 20


def test_words_may_be_brackets():
    def block(rng, depth=3):
        def statement():
            opener = rng.choice(["if", "while"])
            nested = depth and rng.random() < 0.4
            return (
                f"{opener} {run(rng)}\n{block(rng, depth - 1)}done\n"
                if nested
                else f"{run(rng)} = {rng.randrange(99)}\n"
            )

        return several(rng, statement, 1, 3)

    def one_line(rng):
        return f"if {run(rng)} then {run(rng)} done\nwhile {run(rng)} then {run(rng)} done\n"

    grammar = learn(drawn(block, 150) + drawn(one_line, 3), seed=1).grammar
    assert grammar.accepts("if a\n" * 9 + "b = 1\n" + "done\n" * 9)
    assert not grammar.accepts("if a\n" * 9 + "b = 1\n" + "done\n" * 8)


def log_line(rng, day="2031-03-04", hour=15):
    package, version = f"lib{run(rng)}:amd64", f"{rng.randrange(9)}.{rng.randrange(40)}-{rng.randrange(9)}"
    messages = [f"status installed {package} {version}", f"configure {package} {version} <none>"]
    messages += ["startup archives unpack", f"trigproc {package} took {rng.randrange(300)} ms"]
    return f"{day} {hour}:{rng.randrange(60):02}:{rng.randrange(60):02} {rng.choice(messages)}"


def test_a_log_has_a_rule_for_each_template_and_takes_the_next_day():
    grammar = learn(drawn(log_line, 300), seed=1).grammar
    tomorrow = drawn(lambda rng: log_line(rng, "2032-11-30", 23), 200, seed=2)
    assert all(map(grammar.accepts, tomorrow))
    assert {"StatusInstalled", "Configure", "StartupArchivesUnpack", "TrigprocTookMs"} <= {
        rule.head.name for rule in grammar.rules
    }
    for words in map(str.split, tomorrow[:50]):
        assert not any(grammar.accepts(" ".join(words[:k] + words[k + 1 :])) for k in range(len(words)))


@pytest.mark.parametrize("stray", ["Traceback", "<b>1</b> odd", '  File "a.py", line 3, in main'])
def test_a_line_with_no_header_does_not_loosen_the_header_of_the_others(stray):
    lines = drawn(log_line, 300)
    grammar = learn([stray, *lines], seed=1).grammar
    assert all(map(grammar.accepts, [stray, *lines]))
    assert not any(grammar.accepts("today " + line.split(" ", 1)[1]) for line in lines)


def test_the_words_of_two_short_templates_do_not_mix():
    lines = [f"09:{k}:07 {message}" for k in range(10, 60) for message in (f"sent {k}{k} bytes", f"job {k} failed")]
    grammar = learn(lines, seed=1).grammar
    assert grammar.accepts("23:00:00 job 7 failed") and not grammar.accepts("23:00:00 job 7 bytes")


def test_a_dated_record_takes_another_day():
    lines = drawn(lambda rng: f"Mar 4 15:{rng.randrange(60):02}:07 [{run(rng)}]", 200)
    assert learn(lines, seed=1).grammar.accepts("Apr 27 03:00:59 [abc]")


def setting(rng):
    return f"set {run(rng)}=[{several(rng, lambda: str(rng.randrange(9999)), 1, 3, ',')}];"


def test_rare_members_are_fitted_and_ill_formed_ones_listed():
    rare, broken = [f"unset {word};" for word in ("ab", "cde", "fg")], ["set a=[1,2;", "set b=3];"]
    result = learn(drawn(setting, 6000) + rare + broken, seed=1)
    assert sorted(mistake.text for mistake in result.mistakes) == broken
    assert result.grammar.accepts("unset other;") and result.grammar.accepts("set x=[1,2,3,4,5,6];")
    assert not result.memorised


def test_a_wrong_negative_label_is_listed_without_a_long_search():
    members = drawn(setting, 200)
    non_members = [text[:-1] for text in members[:50]] + drawn(setting, 2, seed=2)
    result = learn(members, non_members, seed=1)
    assert [mistake.text for mistake in result.mistakes] == non_members[50:]
    assert result.stop_reason == "converged"


def test_bytes_and_tokens_of_ones_own():
    blobs = drawn(lambda rng: f'{run(rng)}="{run(rng, string.punctuation[3:12] + "ÿ")}"'.encode("latin-1"), 200)
    assert learn(blobs, seed=1).grammar.accepts(b'key="\xfe%"')
    lines = drawn(lambda rng: f"{run(rng)}=[{several(rng, lambda: f'@{rng.randrange(99)}', 1, 3, ',')}]", 100)
    grammar = learn(lines, tokens={"ID": r"@\d+"}, seed=1).grammar
    assert "ID" in str(grammar) and grammar.accepts("abc=[@007,@1,@2,@3]") and not grammar.accepts("abc=[1]")


def test_a_checkpoint_gives_the_same_grammar(tmp_path):
    members, path = drawn(setting, 3000), tmp_path / "run"
    first = learn(members, checkpoint=path)
    again = learn(members, checkpoint=path)
    assert (again.grammar, again.seed) == (first.grammar, first.seed)
    with pytest.raises(ValueError, match="other"):
        learn(members[1:], checkpoint=path)


def test_the_grammar_does_not_depend_on_the_order_of_sets(tmp_path):
    (path := tmp_path / "texts.json").write_text(
        json.dumps([drawn(make, 60) for make in (expression, toml_file, log_line)])
    )
    script = "import json, sys, gramga\nfor x in json.load(open(sys.argv[1])): print(gramga.learn(x, seed=1).grammar)"
    environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "12")
    assert len({subprocess.check_output([sys.executable, "-c", script, path], env=own) for own in environments}) == 1


@pytest.mark.parametrize(("count", "is_small"), [(8, True), (200, False)])
def test_the_summary_shows_typical_strings_and_doubts_a_small_sample(tmp_path, capsys, count, is_small):
    (path := tmp_path / "lines.txt").write_text("\n".join(drawn(setting, count)))
    main(["learn", str(path), "--seed", "1"])
    summary = capsys.readouterr().err
    assert "Typical strings" in summary
    assert ("too small to trust" in summary, "Recall" in summary) == (is_small, not is_small)


def test_a_rare_short_line_is_not_shown_as_typical(tmp_path, capsys):
    (path := tmp_path / "app.log").write_text("\n".join([*drawn(log_line, 300), "retry 3"]))
    main(["learn", str(path), "--seed", "1"])
    assert capsys.readouterr().err.split("Typical strings:")[1].count("  '20") >= 3


def test_deep_nesting_is_no_trouble():
    deep = "[" * 20_000 + "1234567890" + "]" * 20_000
    assert learn([deep, "[[5]]"], seed=1).grammar.accepts("[" * 30_000 + "7" + "]" * 30_000)


BITS = [
    *"()[]{}\"'`\\,;:=<>/#.-_*+ \n\t\0é٣漢",
    "<a>",
    "</a>",
    '<b x="1"/>',
    "/* ",
    "*/",
    "# ",
    "if",
    "end",
    "0x1F",
    "1.5",
    "Jan",
]


@pytest.mark.parametrize("seed", range(60))
def test_every_sample_that_nests_is_accepted(seed):
    rng = random.Random(seed)
    bits, make = (
        rng.sample(BITS, rng.randint(1, 12)),
        rng.choice([json_file, toml_file, xml_file, log_line, lambda _: ""]),
    )
    texts = drawn(make, rng.choice([1, 5, 30]), seed)
    cuts = [rng.randint(0, len(text)) for text in texts]
    texts = [text[:at] + run(rng, bits, 0, 1 if text else 8) + text[at:] for text, at in zip(texts, cuts, strict=True)]
    own, reader = rng.choice([settings.SETTINGS, settings.CAREFUL]), Reader(texts)
    nesting = [
        text for text, line in zip(texts, reader.lines, strict=True) if reader.nested(reader.tokens(line)) is not None
    ]
    grammar = nested_grammar(texts, "characters", own)
    assert all(map(grammar.accepts, nesting)) if grammar else not nesting
    assert all(map(log_grammar(Log.of(texts, own), "characters", own).accepts, texts))


@pytest.mark.parametrize("seed", range(20))
def test_merging_states_only_widens_and_makes_no_new_neighbours(seed):
    words = drawn(lambda rng: run(rng, "aabc", 0, 6), 30, seed)
    rows = Counter(tuple(("", Step(False, symbol)) for symbol in [*word, ""]) for word in words)
    states = automaton_of(rows, settings.SETTINGS.states)
    for row in rows:
        state = states[0]
        for _, step in row:
            state = state.targets[step]
    pairs = {(a, b) for state in states for a, target in state.targets.items() for b in target.targets}
    assert pairs == {(a, b) for row in rows for (_, a), (_, b) in pairwise(row)}


@pytest.mark.parametrize("seed", range(30))
def test_eliminating_states_keeps_the_language(seed):
    rng = random.Random(seed)
    arcs = {state: [(label, rng.randrange(5)) for label in rng.sample("abc", 2)] for state in range(5)}
    for state in rng.sample(range(5), 4):
        arcs[state].append((EMPTY, END))
    grammar = grammar_of(rules_of(arcs, lambda state: Nonterminal(f"N{state}"), rng.choice([0, 14, 1000])))
    for text in (text for length in range(6) for text in product("abc", repeat=length)):
        state = 0
        for symbol in [*text, EMPTY]:
            state = dict(arcs.get(state, ())).get(symbol)
        assert grammar.accepts("".join(text)) == (state == END)


@pytest.mark.parametrize("seed", range(20))
def test_a_range_of_integers_holds_just_those(seed):
    rng = random.Random(seed)
    low, high = sorted(rng.sample(range(rng.choice([20, 1000])), 2))
    width = rng.choice([0, 3])
    grammar = grammar_of({Nonterminal("S"): integers(low, high, width, width)})
    assert sorted(grammar.shortest(2000)) == sorted(f"{number:0{width}}" for number in range(low, high + 1))
