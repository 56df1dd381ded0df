import numpy as np
import pytest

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
