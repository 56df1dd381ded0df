import pickle
import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gramga.sklearn import GrammarClassifier

TABLE = np.array([["ab"], ["aabb"], ["aaabbb"], ["ba"], ["aab"], ["abb"]])
LABELS = [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    "rows", [TABLE.tolist(), list(TABLE), list(map(tuple, TABLE))], ids=["lists", "arrays", "tuples"]
)
def test_rows_of_one_cell_are_a_column(rows):
    model = GrammarClassifier(time_limit=1, max_errors=0, random_state=1).fit(rows, LABELS)
    assert model.grammar_.symbols == "characters"
    assert model.predict(rows).tolist() == model.predict(TABLE).tolist() == LABELS


@pytest.mark.parametrize("pos_label", [0, 1])
def test_the_verdicts_of_a_grammar_that_fits_give_the_sign(pos_label):
    labels = [label == pos_label for label in LABELS]
    model = GrammarClassifier(time_limit=1, max_errors=0, random_state=1, pos_label=bool(pos_label)).fit(TABLE, labels)
    strings = ["ab", "a" * 900 + "b" * 900, "a" * 900 + "b" * 899, "", "?"]
    margins = pickle.loads(pickle.dumps(model)).decision_function(strings)
    assert np.isfinite(margins).all() and (margins > 0).tolist() == model.predict(strings).tolist()
    assert (model.predict(strings[:3]) == bool(pos_label)).tolist() == [True, True, False]


@pytest.mark.parametrize("symbols", ["characters", "words", "bytes"])
def test_classes_that_differ_only_in_their_frequencies(symbols):
    rng, labels = random.Random(1), np.arange(400) % 2
    strings = [
        " ".join(rng.choices("abc", [1, 2, 2] if label else [3, 1, 1], k=rng.randint(8, 12))) for label in labels
    ]
    model = GrammarClassifier(time_limit=0.1, symbols=symbols, random_state=1).fit(strings[:300], labels[:300])
    model = pickle.loads(pickle.dumps(model))
    assert not model.decisive_ and model.score(strings[300:], labels[300:]) > 0.8
    assert roc_auc_score(labels[300:], model.decision_function(strings[300:])) > 0.9
