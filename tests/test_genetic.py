from functools import partial

import numpy as np
import pytest
from oracle import judge

import gramga
from gramga import BlockEncoding, BucketBrigade, Examples, GeneticAlgorithm, GramgaError, Grammar, learn
from gramga.experiments.tasks import shortest_first
from gramga.genetic import diversity, operators
from gramga.genetic.coevolution import subtree_crossover
from gramga.genetic.methods import METHODS
from gramga.genetic.operators import hamming_distances

DYCK = Grammar.from_text("S -> 'a' S 'b' S |")
EXAMPLES = shortest_first(DYCK, ("a", "b"))
ENCODINGS = [kind("ab", 3, 8, 3) for kind in (gramga.IntervalEncoding, gramga.SymbolicEncoding, BlockEncoding)]
BINARY = ENCODINGS[0]
SOLUTION = BINARY.encode(Grammar.from_text("S -> A S |\nA -> 'a' S 'b'"))


def unchanged(population, encoding, rng):
    return population.copy()


def algorithm(method="lankhorst", population=100, encoding=BINARY, **options):
    return GeneticAlgorithm(EXAMPLES, encoding, population, method=method, teacher=DYCK, **{"seed": 1, **options})


def still(method, **options):
    """With no crossover or mutation, any new chromosome is the method's own doing."""
    return algorithm(method, crossover=unchanged, mutation=unchanged, **options)


def newcomers(ga):
    old = {row.tobytes() for row in ga.population}
    ga.step()
    return sum(row.tobytes() not in old for row in ga.population)


def test_it_learns_brackets():
    ga = algorithm(encoding=ENCODINGS[1])
    assert ga.run(2000).compare(DYCK) is None
    assert ga.solved
    assert [record.generation for record in ga.history] == list(range(ga.generation + 1))


def test_run_goes_on_and_a_callback_stops_it():
    ga = algorithm()
    ga.step()
    ga.run(3, until_solved=False)
    assert ga.generation == 4
    ga.run(100, lambda seen: seen.generation == 6, until_solved=False)
    assert ga.generation == 6


def test_the_plain_algorithm_only_selects_and_loses_diversity():
    ga = still("lankhorst")
    assert sum(newcomers(ga) for _ in range(60)) == 0
    assert ga.history[0].diversity > 0.45 > 0.2 > ga.history[-1].diversity


@pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda encoding: type(encoding).__name__)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_its_size_and_its_best_and_resumes(method, encoding, tmp_path):
    whole, resumed = algorithm(method, 31, encoding), algorithm(method, 31, encoding)
    whole.run(12, until_solved=False)
    for _ in range(3):
        resumed.save(tmp_path / "run")
        resumed = GeneticAlgorithm.load(tmp_path / "run")
        resumed.run(4, until_solved=False)
    assert whole.population.shape == (31, encoding.width)
    np.testing.assert_array_equal(whole.population, resumed.population)
    assert (whole.history, whole.best) == (resumed.history, resumed.best)
    if method != "coevolution":  # whose examples change
        bests = [record.best for record in whole.history]
        assert bests == sorted(bests)
        assert bests[-1] == gramga.evaluate(whole.best, EXAMPLES)[0]


@pytest.mark.parametrize("method", METHODS)
def test_the_smallest_populations(method):
    for size in (2, 3):
        assert len(algorithm(method, size).run(5, until_solved=False).rules) > 0


def test_no_method_is_another():
    runs = [algorithm(method, mutation=partial(operators.point_mutation, rate=0.001)) for method in METHODS]
    del runs[list(METHODS).index("simple")]  # Lankhorst's algorithm, under Choubey and Kharat's name
    for ga in runs:
        ga.run(150, until_solved=False)
    assert len({ga.population.tobytes() for ga in runs}) == len(runs)


@pytest.mark.parametrize("fitness", ["f2", "f3"])
def test_workers_do_not_change_the_result(fitness):
    runs = [algorithm(population=1500, fitness=fitness, workers=workers) for workers in (1, 3)]
    for ga in runs:
        ga.run(2, until_solved=False)
    np.testing.assert_array_equal(runs[0].population, runs[1].population)


def test_daro_gives_more_children_to_the_operators_that_succeed():
    ga = algorithm("daro", 600, crossover=lambda parents, *_: np.tile(SOLUTION, (len(parents), 1)), mutation=unchanged)
    ga.step()
    assert min(ga.method.shares[:2]) > 2 * max(ga.method.shares[2:])
    assert sum(ga.method.shares) == pytest.approx(1)


@pytest.mark.parametrize("method", ["elite-pool", "hybrid"])
def test_the_elite_pool_outlives_its_members_and_gives_parents(method):
    ga = algorithm(method)
    tenth_best = np.sort(ga.scores)[-10]
    assert (ga.method.parents(ga).scores[1:50:2] >= tenth_best).all()
    pool = ga.method.pool.copy()
    ga.cohort = ga.cohort.take(np.full(100, ga.scores.argmin()))
    ga.method.parents(ga)
    np.testing.assert_array_equal(ga.method.pool, pool)
    assert isinstance(ga.method, diversity.Daro) == (method == "hybrid")


def test_close_relatives_do_not_mate():
    ga = algorithm(diversity.IncestPrevention(threshold=48))
    parents = ga.method.parents(ga).chromosomes
    assert hamming_distances(parents[::2], parents[1::2], BINARY).min() > 48
    clones = algorithm("incest-prevention", BINARY.random(1, seed=1).repeat(10, 0))
    clones.step()
    assert clones.method.threshold == BINARY.bits // 4 - 1


@pytest.mark.parametrize(("method", "random"), [("random-offspring", 50), ("random-offspring-2", 99)])
def test_parents_of_equal_fitness_give_way(method, random):
    assert newcomers(still(method, population=BINARY.random(1, seed=1).repeat(100, 0))) == random
    assert newcomers(still(method, fitness=lambda counts: np.arange(len(counts.rules)))) <= 2


def test_disaster_strikes_only_after_a_takeover():
    assert newcomers(still("social-disaster")) == 0
    assert newcomers(still("social-disaster", population=BINARY.random(1, seed=1).repeat(100, 0))) == 99


def test_a_tenth_is_reinitialised():
    assert newcomers(still("partial-reinitialisation")) == 10


def test_pygmies_are_small_and_their_partners_fit():
    ga = algorithm("pygmy", 4000, fitness=lambda counts: counts.rules)
    parents = ga.method.parents(ga)
    counts = ga.judge.counts(parents.table)
    rules = np.where(counts.accepted_positive > 0, counts.rules, np.nan)
    assert np.nanmean(rules[1::2]) < np.nanmean(rules[::2])
    assert parents.scores[::2].mean() > ga.scores.mean()


@pytest.mark.parametrize("method", ["crowding", "deterministic-crowding"])
def test_crowding_keeps_a_weak_niche_that_selection_loses(method):
    weak, strong = BINARY.encode(Grammar.from_text("S -> 'b' 'b' 'b'")), SOLUTION

    def survivors(name):
        ga = still(name, population=np.array([strong, weak] * 100))
        ga.run(8, until_solved=False)
        return (ga.population == weak).all(1).sum()

    assert survivors(method) > 40 > 10 > survivors("simple")


def test_mahfouds_children_never_replace_their_betters():
    ga = algorithm("deterministic-crowding")
    for _ in range(5):
        before = np.sort(ga.scores)
        ga.step()
        assert (np.sort(ga.scores) >= before).all()


def test_vega_favours_specialists_that_the_product_scores_zero():
    pair = [BINARY.encode(Grammar.from_text(text)) for text in ("S -> 'a' S | 'b' S |", "S -> 'a' 'b' | 'b'")]
    runs = [algorithm(method, np.repeat(pair, 150, 0)) for method in ("vega", "simple")]
    vega, plain = (np.mean(ga.method.mates(ga) < 150) for ga in runs)
    assert vega > 0.5 > plain


def test_a_rarely_solved_example_is_worth_more():
    examples = Examples(["aa", "ab", "bb"])
    common, rare = (BINARY.encode(Grammar.from_text(text)) for text in ("S -> 'a' 'a' | 'a' 'b'", "S -> 'b' 'b'"))
    runs = [
        GeneticAlgorithm(examples, BINARY, np.array([rare] * 10 + [common] * 90), method=m)
        for m in ("educational-value", "simple")
    ]
    weighted, plain = ((ga.method.mates(ga) < 10).sum() for ga in runs)
    assert weighted > 10 > plain


def test_dynamic_subsets_are_small_and_leave_nothing_out_for_long():
    ga, seen = algorithm("dynamic-subsets"), set()
    for _ in range(30):
        ga.step()
        assert len(ga.method.subset) == 16
        seen.update(ga.method.subset.tolist())
    assert len(seen) == len(EXAMPLES)


@pytest.mark.parametrize("teacher", [DYCK, lambda string: judge(DYCK, string)[0]])
def test_parasites_are_new_and_rightly_labelled(teacher):
    ga = GeneticAlgorithm(EXAMPLES, BINARY, method="coevolution", teacher=teacher, seed=1)
    ga.run(40, until_solved=False)
    for strings, given, label in (
        (ga.method.members, EXAMPLES.positive, True),
        (ga.method.non_members, EXAMPLES.negative, False),
    ):
        assert len(strings) > 3
        assert all(judge(DYCK, string)[0] == label and tuple(string) not in given for string in strings)


def test_subtree_crossover_makes_members():
    rng = np.random.default_rng(1)
    children = {subtree_crossover(DYCK, tuple("aabbab"), tuple("abaabb"), rng) for _ in range(60)}
    assert len(children) > 5
    assert all(judge(DYCK, child)[0] for child in children)


def test_the_bucket_brigade_pays_the_rules_that_parse_members():
    brigade = BucketBrigade(
        Examples(["a" * n for n in range(8)], ["b", "ab", "ba"]), gramga.SymbolicEncoding("ab", 2, 6, 2), seed=1
    )
    assert brigade.population.shape == (50, 3)
    brigade.run(300)
    assert brigade.solved
    brigade.run(30, until_solved=False)
    strongest = brigade.rules[brigade.strengths.argmax()]
    assert strongest.head.name == "S"
    assert "b" not in strongest.body


def test_own_parts_must_be_given_again_and_scores_are_fresh(tmp_path):
    ga = algorithm(fitness=lambda counts: -counts.rules, crossover=partial(operators.uniform_crossover, rate=0.5))
    ga.save(tmp_path / "run")
    with pytest.raises(GramgaError, match="pass fitness= again"):
        GeneticAlgorithm.load(tmp_path / "run")
    loaded = GeneticAlgorithm.load(tmp_path / "run", fitness=lambda counts: counts.rules)
    np.testing.assert_array_equal(loaded.scores, -ga.scores)
    assert (loaded.crossover.func, loaded.crossover.keywords) == (operators.uniform_crossover, {"rate": 0.5})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "choose from lankhorst, vega"),
        ({"method": "coevolution"}, "needs a teacher"),
        ({"fitness": "f3"}, "needs a teacher"),
        ({"population": 1}, "at least 2"),
        ({"population": 10**12}, "this machine has"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(GramgaError, match=message):
        GeneticAlgorithm(EXAMPLES, BINARY, **options)


@pytest.mark.parametrize("method", ["bucket-brigade", "coevolution"])
def test_the_methods_that_read_trees_take_bytes(method):
    members, non_members = [b"\xff" * n + b"\x80" * n for n in range(1, 5)], [b"\xff", b"\x80\xff"]
    result = learn(members, non_members, method=method, teacher=members.__contains__, generations=30, seed=1)
    assert any(map(result.grammar.accepts, members))
