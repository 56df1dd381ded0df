import pickle
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from gramga import BlockEncoding, GramgaError, Grammar, IntervalEncoding, SymbolicEncoding
from gramga.rules import Rule, default_name

KINDS = [IntervalEncoding, SymbolicEncoding, BlockEncoding]
# The chromosome of Choubey and Kharat's Figure 1.
FIGURE_1 = """
011100101100011 000111101010101 001100010100011 000111001111111 000101010111000
000010110000010 011001010101100 000111101100000 000111101100111 010001010011001
000001011000001 001100101010110 010000010110000 010011010010111 000010000000010
010100101010111 001010100110000 001100110011011 000011010011000 001110111001010
"""


def symbols_of(encoding):
    return [*map(default_name, range(encoding.nonterminals)), *encoding.terminals]


def every_rule(encoding):
    symbols = symbols_of(encoding)
    bodies = [body for length in range(encoding.max_body + 1) for body in product(symbols, repeat=length)]
    return {Rule(head, body) for head in symbols[: encoding.nonterminals] for body in bodies}


def by_fractions(encoding, gene):
    """Equation (5.1), inverted in exact arithmetic."""
    symbols, rest, digits = symbols_of(encoding), Fraction(int(gene, 2), 2 ** len(gene)), []
    for radix in (encoding.max_body + 1, encoding.nonterminals, *[len(symbols)] * encoding.max_body):
        digit, rest = divmod(rest * radix, 1)
        digits.append(digit)
    return Rule(symbols[digits[1]], tuple(symbols[digit] for digit in digits[2 : 2 + digits[0]]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sizes", [("a", 1, 1), ("ab", 2, 2), ("ab", 3, 3), ("abc", 5, 2)])
def test_every_rule_survives_a_round_trip(kind, sizes):
    encoding = kind(sizes[0], sizes[1], 1, sizes[2])
    for rule in every_rule(encoding):
        assert encoding.decode_rules(encoding.encode([rule])) == [rule]


@pytest.mark.parametrize("encoding", [IntervalEncoding("ab", 3, 1, 3), BlockEncoding("abc", 3, 1, 2)])
def test_every_gene_is_a_legal_rule(encoding):
    genes = (f"{value:0{encoding.bits}b}" for value in range(2**encoding.bits))
    assert {encoding.decode_rules(encoding.from_bits(gene))[0] for gene in genes} == every_rule(encoding)


def test_every_symbolic_gene_is_a_legal_rule():
    encoding = SymbolicEncoding("ab", 2, 1, 3)
    genes = np.array(list(product(range(2), *[range(5)] * 3)), np.uint8)
    assert {encoding.decode_rules(gene)[0] for gene in genes} == every_rule(encoding)


@pytest.mark.parametrize("max_body", [1, 3, 9, 10, 21, 22, 60])
def test_intervals_are_exact_at_any_width(max_body):
    encoding, rng = IntervalEncoding("abcd", 3, 5, max_body), random.Random(max_body)
    for _ in range(40):
        genes = [f"{rng.getrandbits(encoding.gene_bits):0{encoding.gene_bits}b}" for _ in range(5)]
        rules = encoding.decode_rules(encoding.from_bits(" ".join(genes)))
        assert rules == [by_fractions(encoding, gene) for gene in genes]
        assert encoding.decode_rules(encoding.encode(rules)) == rules


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_alphabet(kind):
    encoding = kind([f"w{k}" for k in range(700)], 5, 6, 4)
    for chromosome in encoding.random(20, seed=1):
        rules = encoding.decode_rules(chromosome)
        assert encoding.decode_rules(encoding.encode(rules)) == rules


def test_the_papers_sizes():
    assert [IntervalEncoding("ab", *sizes).bits for sizes in [(6, 14, 2), (3, 8, 3), (2, 4, 2)]] == [154, 88, 28]
    assert BlockEncoding("01").bits == 300


def test_figure_1():
    encoding = BlockEncoding("01", 4, 20, 4)
    assert str(encoding.decode(encoding.from_bits(FIGURE_1))) == "S -> '1' '0' S | '1' '0'"


@pytest.mark.parametrize("kind", KINDS)
def test_grammars_of_any_names_are_encoded(kind):
    encoding = pickle.loads(pickle.dumps(kind("ab", 3, 5, 2)))
    grammar = Grammar.from_text("A -> 'a' S |\nS -> A 'b'")
    assert str(encoding.decode(encoding.encode(grammar))) == "S -> 'a' A |\nA -> S 'b'"


def test_a_nonterminal_with_no_rule():
    encoding = SymbolicEncoding("ab", 2, 1, 2)
    assert str(encoding.decode(np.array([0, 2, 1], np.uint8))) == "S -> 'a' A\nA -> A"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: IntervalEncoding("aa", 1, 1, 1), "distinct"),
        (lambda: IntervalEncoding("ab", 0, 1, 1), "nonterminals"),
        (lambda: IntervalEncoding("ab", 1, 10**6, 9), "above the limit"),
        (lambda: IntervalEncoding("ab", 2, 2, 2).from_bits("012"), "14 digits"),
        (lambda: IntervalEncoding("ab", 2, 2, 2).random(10**14), "MB"),
        (lambda: IntervalEncoding("ab", 2, 2, 2).decode([0, 0]), "NumPy array"),
        (lambda: IntervalEncoding("ab", 1, 2, 2).encode(Grammar.from_text("S -> 'c'")), "'c'"),
        (lambda: IntervalEncoding("ab", 1, 2, 2).encode(Grammar.from_text("S -> A\nA ->")), "no number left"),
        (lambda: IntervalEncoding("ab", 1, 2, 2).encode(Grammar.from_text("S -> S S S")), "up to 2 rules"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(GramgaError, match=message):
        call()
