"""A scikit-learn classifier of strings."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gramga.errors import InputError, import_extra
from gramga.examples.corpus import is_numbers, listed
from gramga.learning import learn
from gramga.parsing.recognition import corpus_for, verdicts
from gramga.rules import SymbolKind

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted


def strings_of(X: Any) -> list[Any]:
    """A table of one column, as a column selector gives or as a list of rows, stands for that column."""
    if getattr(X, "shape", ())[1:] == (1,):
        return listed(np.asarray(X, object)[:, 0], "X")
    rows = listed(X, "X")
    if all(isinstance(row, list | tuple | np.ndarray) and len(row) == 1 and not is_numbers(row) for row in rows):
        return [cell for (cell,) in rows]
    return rows


class GrammarClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a grammar of one of two classes: `pos_label`, or by default the greater, such as 1 or True."""

    def __init__(
        self,
        *,
        time_limit: float = 60,
        max_errors: int | None = None,
        method: str = "default",
        symbols: SymbolKind | None = None,
        pos_label: Any = None,
        random_state: Any = None,
        workers: int = 1,
    ) -> None:
        self.time_limit = time_limit
        self.max_errors = max_errors
        self.method = method
        self.symbols = symbols
        self.pos_label = pos_label
        self.random_state = random_state
        self.workers = workers

    def fit(self, X: Any, y: Any) -> Self:
        strings, y = strings_of(X), column_or_1d(y)
        check_consistent_length(strings, y)
        classes = np.unique(y)
        if len(classes) != 2 or (self.pos_label is not None and self.pos_label not in classes):
            raise InputError(f"y must have two classes, pos_label among them, not {classes.tolist()!r:.80}")
        member = classes[1] if self.pos_label is None else self.pos_label
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        self.result_ = learn(
            [string for string, label in zip(strings, y, strict=True) if label == member],
            [string for string, label in zip(strings, y, strict=True) if label != member],
            symbols=self.symbols,
            seed=seed,
            time_limit=self.time_limit,
            workers=self.workers,
            max_errors=self.max_errors,
            method=self.method,
        )
        self.classes_, self.grammar_, self.member_ = classes, self.result_.grammar, member
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        accepted = verdicts(self.grammar_, corpus_for([self.grammar_], strings_of(X)), self.workers)
        labels: NDArray[Any] = self.classes_[(accepted == (self.member_ == self.classes_[1])).astype(int)]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags
