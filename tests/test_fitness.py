import numpy as np
import pytest
from oracle import all_strings, judge

from gramga import BlockEncoding, Examples, GramgaError, Grammar, IntervalEncoding, SymbolicEncoding, evaluate
from gramga.genetic.fitness import PopulationJudge

EXAMPLES = Examples(["ab", "aabb", "aab", "ba"], ["", "a", "abab", "b"])
ANBN = Grammar.from_text("S -> 'a' S 'b' |")
ENCODINGS = [kind(("b", "a", "c"), 3, 7, 3) for kind in (IntervalEncoding, SymbolicEncoding, BlockEncoding)]


def test_values_worked_out_on_paper():
    # It accepts ab, aabb and the empty non-member, and reads 2 + 4 + 3 + 0 of the members' 11 symbols.
    assert evaluate([ANBN], EXAMPLES, fitness="f1") == pytest.approx([2 / 4 * 3 / 4])
    assert evaluate([ANBN], EXAMPLES, fitness="f2") == pytest.approx([(2 / 4 + 9 / 11) / 2 * 3 / 4])
    assert evaluate([ANBN], EXAMPLES, fitness="choubey") == pytest.approx([100 * 5 / (3 + 2)])


def test_empty_sets_and_a_zero_denominator():
    nothing = Grammar.from_text("S -> S")
    assert evaluate([ANBN, nothing], Examples([""])).tolist() == [1, 0.5]
    assert evaluate(nothing, Examples([], ["a"]), fitness="choubey").tolist() == [100]
    assert evaluate([], EXAMPLES).shape == (0,)


def test_useless_rules_are_not_counted():
    padded = Grammar.from_text("S -> 'a' S 'b' | | 'a' S 'b' | X U | S\nX -> X 'a'\nU -> 'u'\nV -> 'v'")
    assert evaluate([padded], EXAMPLES, fitness=lambda counts: counts.rules).tolist() == [2]


def test_f3_is_f2_times_the_share_generated_correctly():
    # Each has one string of each length. The second's are members only at length 0, which half of them have.
    grammars = [ANBN, Grammar.from_text("S -> 'a' S |"), Grammar.from_text("S -> 'a' X\nX -> X")]
    ratios = evaluate(grammars, EXAMPLES, fitness="f3", teacher=ANBN, seed=1) / evaluate(grammars, EXAMPLES)
    assert (ratios[0], ratios[2]) == (1, 0)
    assert 0.35 < ratios[1] < 0.65


@pytest.mark.parametrize(
    ("examples", "form"), [(EXAMPLES, str), (Examples(EXAMPLES.positive, EXAMPLES.negative), tuple)]
)
def test_a_function_teaches_as_a_grammar_does(examples, form):
    def teacher(string):
        assert type(string) is form
        return judge(ANBN, string)[0]

    population = ENCODINGS[0].random(25, seed=1)
    scores = [
        evaluate(population, examples, fitness="f3", encoding=ENCODINGS[0], teacher=t, seed=1) for t in (ANBN, teacher)
    ]
    assert scores[0].any()
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda encoding: type(encoding).__name__)
@pytest.mark.parametrize("fitness", ["f1", "f2", "choubey"])
def test_a_population_scores_as_its_grammars_do(encoding, fitness):
    strings = all_strings("ab", 4)
    examples, population = Examples(strings[::2], strings[1::2]), encoding.random(9000, seed=1)
    scores = evaluate(population, examples, fitness=fitness, encoding=encoding, workers=2)
    np.testing.assert_array_equal(scores, evaluate(population, examples, fitness=fitness, encoding=encoding))
    np.testing.assert_array_equal(
        scores[::15], evaluate(map(encoding.decode, population[::15]), examples, fitness=fitness)
    )


def test_equal_grammars_are_parsed_once():
    encoding = ENCODINGS[1]
    rules = encoding.decode_rules(encoding.encode(ANBN))[:2]
    judge = PopulationJudge(encoding, EXAMPLES, "f2", None, 1, 1)
    judge.table(np.array([encoding.encode(rules), encoding.encode(rules[::-1]), encoding.encode(rules[:1])]))
    assert judge.register.count == 2


@pytest.mark.parametrize(
    ("grammars", "options", "message"),
    [
        ([ANBN], {"fitness": "f4"}, "choose from f1, f2, f3, choubey"),
        ([ANBN], {"fitness": "f3"}, "needs a teacher"),
        ([ANBN], {"fitness": lambda counts: [1, 2]}, "one number for each"),
        (np.zeros((2, 3), np.uint8), {}, "encoding="),
        (np.zeros((2, 3), np.uint8), {"encoding": ENCODINGS[0]}, "rows of 11 columns"),
        (np.zeros((2, 11)), {"encoding": ENCODINGS[0]}, "uint8, not of float64"),
        (np.full((2, 28), 3, np.uint8), {"encoding": ENCODINGS[1]}, "row 0, column 0: 3 is out of range"),
        (np.zeros((2, 1), np.uint8), {"encoding": IntervalEncoding("a", 1, 1, 1)}, r"lacks: \['b'\]"),
    ],
)
def test_bad_input(grammars, options, message):
    with pytest.raises(GramgaError, match=message):
        evaluate(grammars, EXAMPLES, **options)
