"""The one tree of an ambiguous string, against a judge that lists every derivation, and against `re`."""

import math
import random
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from oracle import all_strings, random_grammars
from written import JSON, expression, spelled, texts

from gramga import GramgaError, Grammar, ParseError, Tree
from gramga.rules import Nonterminal, bodies_by_head


class Cycle(Exception):
    pass


def derivations(grammar, string):
    """Each as the numbers of the alternatives that it takes from left to right, their heads, and its tree."""
    bodies, open_spans = bodies_by_head(grammar.rules), set()

    @cache
    def derives(symbols, start, end):
        return Grammar([(Nonterminal("Top"), symbols), *grammar.rules]).accepts(string[start:end])

    @cache
    def of_body(body, start, end):
        if not derives(body, start, end):
            return []
        if not body:
            return [((), [])]
        cuts = [k for k in range(start, end + 1) if derives(body[:1], start, k) and derives(body[1:], k, end)]
        return [
            (steps + more, [tree, *trees])
            for cut in cuts
            for steps, tree in of_symbol(body[0], start, cut)
            for more, trees in of_body(body[1:], cut, end)
        ]

    def of_symbol(symbol, start, end):
        if isinstance(symbol, str):
            return [((), symbol)]
        if (symbol, start, end) in open_spans:
            raise Cycle
        open_spans.add((symbol, start, end))
        found = [
            (((k, symbol), *steps), Tree(symbol.name, trees))
            for k, body in enumerate(bodies[symbol])
            for steps, trees in of_body(body, start, end)
        ]
        open_spans.remove((symbol, start, end))
        return found

    return of_symbol(grammar.rules[0].head, 0, len(string))


@cache
def ambiguous_cases():
    cases = []
    for grammar in random_grammars(7, 200):
        try:
            found = {s: derivations(grammar, s) for s in all_strings("ab", 3) if grammar.accepts(s)}
        except Cycle:
            continue
        cases += [(grammar, found)] * (1 < max(map(len, found.values()), default=0) < 200)
    assert len(cases) > 12
    return cases


def test_the_earlier_alternative_wins_from_left_to_right():
    for grammar, found in ambiguous_cases():
        for string, listed in found.items():
            assert grammar.parse(string) == min(listed, key=lambda pair: pair[0])[1], (grammar, string)


def test_the_likeliest_derivation_wins_under_weights():
    rng = random.Random(1)
    for grammar, found in ambiguous_cases():
        bodies = bodies_by_head(grammar.rules)
        weights = {head: [rng.randint(1, 1000) for _ in listed] for head, listed in bodies.items()}
        weighted = Grammar.from_text(
            "\n".join(
                f"{head.name} -> {' '.join(repr(s) if isinstance(s, str) else s.name for s in body)} @{weight}"
                for head in bodies
                for body, weight in zip(bodies[head], weights[head], strict=True)
            )
        )
        for string, listed in found.items():
            bits = [sum(math.log2(sum(weights[head]) / weights[head][k]) for k, head in steps) for steps, _ in listed]
            assert weighted.surprise(string) == pytest.approx(min(bits), abs=1e-3), (weighted, string)
            assert weighted.parse(string) in [
                tree for b, (_, tree) in zip(bits, listed, strict=True) if b < min(bits) + 1e-3
            ]


@pytest.mark.parametrize("extra", ["", "| S '!'"], ids=["threads", "chart"])
def test_repeats_are_greedy_as_in_re(extra):
    rng, compared = random.Random(3), 0
    for _ in range(150):
        parts = [expression(rng, [], 2) for _ in range(3)]
        patterns = [spelled(part, re.escape, "", "(?:{})") for part in parts]
        if any(re.search(r"[?*]\)+[*+{]|[?*][|)].*\)[*+{]|[?*]\|", pattern) for pattern in patterns):
            continue  # `re` has a rule of its own for a repeat of what can be empty
        rules = "".join(f"\nP{k} -> {spelled(part)}" for k, part in enumerate(parts))
        grammar = Grammar.from_text(f"# symbols: characters\nS -> P0 P1 P2 {extra}{rules}")
        for match in filter(None, map(re.compile("".join(f"({p})" for p in patterns)).fullmatch, texts(5))):
            assert [child.span for child in grammar.parse(match[0]).children] == list(match.regs[1:]), grammar
            compared += 1
    assert compared > 800


def test_spans_leave_out_skipped_text():
    text = ' {"é": [1 , 2] } '
    nodes = [node for _, node in Grammar.from_text(JSON).parse(text).walk() if isinstance(node, Tree)]
    assert [text[slice(*node.span)] for node in nodes[:4]] == ['{"é": [1 , 2] }', '"é": [1 , 2]', '"é"', "[1 , 2]"]
    assert Tree("S", []).span is None


@pytest.mark.parametrize(
    ("text", "string"),
    [
        (JSON, "[" * 100_000 + "]" * 100_000),
        ("L -> L ',' N | N\nN -> [0-9]+", "12," * 50_000 + "3"),
        ("S -> S '!' | [ab]* 'c'", "ab" * 50_000 + "c"),
        ("S -> 'a' S 'a' | 'a' S 'b' |", "a" * 60 + "ab" * 30),  # too many stacks for the threads
    ],
    ids=["deep", "left", "right", "stacks"],
)
def test_long_strings(text, string):
    grammar = Grammar.from_text(text)
    assert grammar.parse(string).span == (0, len(string))
    with pytest.raises(ParseError):
        grammar.parse(string + "?")


def test_a_tree_of_countless_empty_nodes_is_an_error():
    grammar = Grammar.from_text("".join(f"N{k} -> N{k + 1} N{k + 1}\n" for k in range(60)) + "N60 ->")
    with pytest.raises(GramgaError, match="too many nodes"):
        grammar.parse("")
    assert grammar.sample(2) == ["", ""]


def test_threads_share_a_grammar():
    grammar = Grammar.from_text(JSON)
    strings = grammar.sample(400, seed=1)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(grammar.parse, strings)) == list(map(Grammar.from_text(JSON).parse, strings))


def test_the_command_fits_a_tree_on_a_screen(command, write):
    spelled_out = "V -> '[' L ']' | N\nL -> V | V ',' L\nN -> D | D N\nD -> '1' | '2'"
    assert command("parse", write("g", spelled_out), "[12,[2,21]]").out.splitlines() == [
        "V '[12,[2,21]]'",
        "  L '12,[2,21]'",
        "    V > N '12'",
        "    V '[2,21]'",
        "      L '2,21'",
        "        V > N > D '2'",
        "        V > N '21'",
    ]
    arguments = "parse", write("g", JSON), str([[k, [k] * 40] for k in range(40)])
    _, out, err = command(*arguments)
    assert len(out.splitlines()) < 24 and max(map(len, out.splitlines())) <= 80 and "--full" in err
    assert command(*arguments, "--full").out.count("NUMBER") == 40 * 41
