import random
import re
import string
from array import array

import numpy as np
import pytest
from oracle import judge, language, random_grammars

import gramga
from gramga import Examples, GramgaError, Grammar, learn
from gramga._core.learner.chain import Chain, normal_form
from gramga._support.threads import dask_executor
from gramga.experiments import Task
from gramga.learner.tokens.clustering import word_classes
from gramga.rules import completed, decode

BRACKETS = Grammar.from_text("S -> '(' S ')' S | '[' S ']' S |")
SUMS = Grammar.from_text("E -> T | T '+' E\nT -> 'n' | '(' E ')' | '-' T")
TASK = Task.from_grammar("brackets", BRACKETS, seed=1)


def from_code(code, terminals):
    return Grammar(completed(decode(array("i", code), terminals)))


def test_the_normal_form_keeps_the_language_and_moves_do_what_they_claim():
    chain, tried = Chain(), 0
    for grammar in random_grammars(2, 40):
        terminals, members = (*grammar.terminals, "z"), language(grammar, "abz", 3)
        if (code := normal_form(grammar.code)) is None:
            assert not members
            continue
        assert language(from_code(code, terminals), "abz", 3) == members
        for mutant, widens, narrows in filter(None, (chain.mutant(code, len(terminals), seed) for seed in range(40))):
            after = language(from_code(mutant, terminals), "abz", 3)
            assert (widens or after <= members) and (narrows or after >= members), grammar
            tried += 1
    assert tried > 500


@pytest.mark.parametrize("target", [BRACKETS, SUMS, Grammar.from_text("S -> 'a' S 'a' | 'b' S 'b' | 'c'")], ids=str)
def test_it_finds_the_language_and_stops(target):
    result = learn(Task.from_grammar("", target, seed=1).train, seed=1)
    assert result.grammar.shortest(2000, min_length=1) == target.shortest(2000, min_length=1)
    assert (result.errors, result.stop_reason, result.seed) == (0, "converged", 1)
    assert result.grammar.size <= target.size + 3


def test_from_members_alone():
    grammar = learn(TASK.train.positive, seed=1).grammar
    assert grammar.shortest(2000, min_length=1) == BRACKETS.shortest(2000, min_length=1)


def test_one_seed_one_result_on_threads_and_on_dask(cluster):
    with dask_executor(cluster.scheduler_address) as executor:
        results = [learn(TASK.train, seed=5, **options) for options in ({}, {"workers": 3}, {"executor": executor})]
    assert len({(result.grammar, result.evaluations) for result in results}) == 1


def noisy():
    positive, negative = TASK.train.positive, TASK.train.negative
    return Examples(positive[4:] + negative[:3], negative[3:] + positive[:4]), {*positive[:4], *negative[:3]}


def test_wrong_labels_are_disbelieved_and_listed():
    examples, flipped = noisy()
    result = learn(examples, seed=1, time_limit=3)
    assert {tuple(mistake.text) for mistake in result.mistakes} == flipped
    assert result.errors == 7
    assert result.grammar.size < 16


def test_wrong_labels_may_be_a_large_share_of_a_few_members():
    target = Grammar.from_text("S -> 'a' S 'b' | 'a' 'b'")
    others = sorted({*target.near_misses(150, seed=1)})
    grammar = learn(
        [*target.shortest(15), *others[::25]], sorted({*others} - {*others[::25]}), seed=1, time_limit=2
    ).grammar
    assert grammar.compare(target, max_length=30) is None


@pytest.mark.parametrize("bound", [0, 5])
def test_max_errors_bounds_the_trade(bound):
    examples, _ = noisy()
    result = learn(examples, seed=1, time_limit=0.5, max_errors=bound)
    sides = (examples.positive, True), (examples.negative, False)
    assert result.errors == sum(judge(result.grammar, s)[0] != label for side, label in sides for s in side) <= bound


@pytest.mark.parametrize("positive", [[""], ["x"], ["hello world", "a", "?!"], ["a" * 100], [("if", "'"), ()]])
def test_a_few_examples_are_all_believed(positive):
    grammar = learn(positive, seed=1, time_limit=0.2).grammar
    assert all(map(Grammar.from_text(str(grammar)).accepts, positive))


def test_a_grammar_has_no_strings_shorter_than_its_members_without_cause():
    members = ["a" * n + "b" * n for n in range(1, 13)]
    assert learn(members[:8], seed=1).grammar.shortest(12) == members


def test_conflicts_are_set_aside():
    result = learn(["ab", "b", "aabb"], ["a", "b"], seed=1, time_limit=0.1)
    assert result.conflicts == (("b", "positive[1]", "negative[1]"),)
    assert (result.errors, result.mistakes) == (1, ())


def test_a_large_corpus_is_checked_in_full():
    rare = ["(" * 40 + "x" + ")" * 40]
    positive = [*BRACKETS.sample(20_000, seed=1, max_length=24), *rare]
    result = learn(positive, BRACKETS.near_misses(5000, seed=2, max_length=24), seed=1, max_errors=0)
    assert result.errors == 0
    assert result.grammar.accepts(rare[0])


def settings_lines(count, rng):
    def word(letters):
        return "".join(rng.choices(letters, k=rng.randint(1, 5)))

    return [
        f"{rng.choice(['set', 'show'])} {word(string.ascii_lowercase)}={word(string.digits)};" for _ in range(count)
    ]


def test_raw_text_gets_classes_and_keywords():
    rng = random.Random(1)
    grammar = learn(settings_lines(150, rng), seed=1).grammar
    assert all(map(grammar.accepts, settings_lines(200, rng)))
    assert all(re.fullmatch("(set|show) [a-z]+=[0-9]+;", text) for text in grammar.sample(200, seed=1))
    assert "/[a-z]/" in grammar.export("lark")


def test_popular_words_are_no_keywords_where_any_word_may_stand():
    rng = random.Random(1)
    popular = ["".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(25)]

    def word():
        return rng.choice([rng.choice(popular), "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 6)))])

    grammar = learn([f"{word()}@{word()}.{rng.choice(['com', 'org'])}" for _ in range(200)], seed=1).grammar
    assert grammar.accepts("longerthananysample@x.org")
    assert all(re.fullmatch(r"[a-z]+@[a-z]+\.(com|org)", text) for text in grammar.sample(200, seed=1))
    assert grammar.size < 75


def test_a_closed_list_of_words_stays_closed():
    rng, months = random.Random(1), ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    grammar = learn([f"{rng.randint(10, 99)} {rng.choice(months)}!" for _ in range(200)], seed=1).grammar
    assert {text[3:] for text in grammar.sample(500, seed=1)} == {f"{month}!" for month in months}


def test_non_members_can_bound_the_length_of_words():
    rng = random.Random(1)
    positive, negative = (
        ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(*span))) + ";" for _ in range(100)]
        for span in ((2, 4), (5, 7))
    )
    grammar = learn(positive, negative, seed=1).grammar
    assert [grammar.accepts("q" * n + ";") for n in range(2, 7)] == [True, True, True, False, False]


def test_nesting_of_bounded_depth():
    target = Grammar.from_text("S -> '(' A ')' S |\nA -> '(' B ')' A |\nB -> '(' ')' B |")
    wider = Grammar.from_text("S -> '(' S ')' S |")
    too_deep = [text for text in wider.shortest(100) if not target.accepts(text)]
    grammar = learn(target.shortest(200), [*too_deep, *wider.near_misses(100, seed=1)], seed=1).grammar
    assert grammar.compare(target, max_length=18) is None


def test_words_are_grouped_by_their_neighbours():
    classes = [["a", "the", "some"], ["cat", "dog", "owl", "fox", "hen"], ["sees", "eats", "fears", "likes"]]
    rng = random.Random(1)
    sentences = [tuple(rng.choice(classes[k]) for k in (0, 1, 2, 0, 1)) for _ in range(80)]
    assert {frozenset(token) for token in word_classes(sentences).spellings} == {
        frozenset(zip(words)) for words in classes
    }


def test_a_head_start():
    start = Grammar.from_text("E -> T | T '+' E\nT -> 'n' | '(' E ')'")
    result = learn(Task.from_grammar("", SUMS, seed=1).train, start=start, seed=1, time_limit=0)
    assert result.grammar.compare(start) is None
    assert learn(Task.from_grammar("", SUMS, seed=1).train, start=start, seed=1).grammar.compare(SUMS) is None


def test_a_teacher_makes_up_for_few_examples():
    questions = []

    def teacher(text):
        questions.append(text)
        return bool(re.fullmatch(r"let [a-z]+( \+ [0-9]+)*", text))

    result = learn(["let x", "let ab + 7", "let q + 12 + 3"], teacher=teacher, seed=1)
    assert result.queries == len(set(questions)) > 0.95 * len(questions)
    assert result.grammar.accepts("let variable + 0 + 456 + 9 + 88")
    assert all(map(teacher, result.grammar.sample(200, seed=1)))


def test_the_query_budget():
    assert learn(["()", "(())[]"], teacher=BRACKETS, max_queries=25, seed=1, time_limit=1).queries == 25


def test_an_interruption_carries_the_best_so_far():
    def interrupt(progress):
        if not progress.errors:
            raise KeyboardInterrupt

    with pytest.raises(gramga.Interrupted) as caught:
        learn(TASK.train, seed=1, progress=interrupt)
    assert (caught.value.result.stop_reason, caught.value.result.errors) == ("interrupted", 0)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([], ["a"]), {}, "no positive example"),
        ((["a"], ["a"]), {}, "not also labelled negative"),
        (("ab",), {}, "collection of strings"),
        ((TASK.train, ["a"]), {}, "already has"),
        ((["a"],), {"time_limit": float("nan")}, "time_limit"),
        ((["a"],), {"seed": -1}, "seed"),
        ((["a"],), {"population": 9}, "unknown setting 'population'"),
        ((["a"],), {"method": "pygmy", "size": 9}, "choose from method, encoding"),
        ((["a"],), {"method": "magic"}, "choose from default, lankhorst"),
        ((["a"],), {"teacher": "grep"}, "a teacher is"),
        ((["a"],), {"executor": 4}, "executor must be a concurrent.futures.Executor"),
        ((["a"],), {"progress": True}, "progress must be a function"),
        ((["a"],), {"progress": True, "method": "hybrid"}, "progress must be a function"),
        ((["a"],), {"checkpoint": 1}, "checkpoint must be the name of a file"),
        ((["a"],), {"start": "S -> 'a'"}, "start must be a Grammar"),
        ((["a"],), {"start": Grammar.from_text("S -> S")}, "must generate a string"),
        ((["ab" * 100],), {}, "at most 127 symbols"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(GramgaError, match=message):
        learn(*arguments, **options)


def test_scikit_learn():
    import pickle

    import pandas as pd
    from sklearn.base import clone
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    from gramga.sklearn import GrammarClassifier

    texts = np.array(["".join(string) for string in TASK.train.positive + TASK.train.negative])
    labels = np.where(TASK.train.labels, "good", "wrong")
    model = GrammarClassifier(pos_label="good", random_state=1)
    assert cross_val_score(clone(model), texts, labels, cv=2).tolist() == [1, 1]
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["text"]]), model)
    search = GridSearchCV(pipeline, {"grammarclassifier__time_limit": [0, 30]}, cv=2).fit(
        pd.DataFrame({"text": texts}), labels
    )
    assert search.best_params_ == {"grammarclassifier__time_limit": 30}
    assert pickle.loads(pickle.dumps(search.best_estimator_[-1])).predict(["[()]", "[(])"]).tolist() == [
        "good",
        "wrong",
    ]
