"""A scikit-learn classifier of strings."""

from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gramga.background import Background
from gramga.errors import InputError, import_extra
from gramga.examples.corpus import is_numbers, listed
from gramga.learning import learn
from gramga.parsing.recognition import corpus_for, verdicts
from gramga.parsing.weighing import Scales
from gramga.rules import SymbolKind

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import matthews_corrcoef
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

DECISIVE = 0.9  # the Matthews correlation on the training strings, from which on the grammar's verdicts stand


def strings_of(X: Any) -> list[Any]:
    """A table of one column, as a column selector gives or as a list of rows, stands for that column."""
    if getattr(X, "shape", ())[1:] == (1,):
        return listed(np.asarray(X, object)[:, 0], "X")
    rows = listed(X, "X")
    if all(isinstance(row, list | tuple | np.ndarray) and len(row) == 1 and not is_numbers(row) for row in rows):
        return [cell for (cell,) in rows]
    return rows


class GrammarClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a grammar of one of two classes: `pos_label`, or by default the greater, such as 1 or True.

    If that does not tell the classes apart, a string goes to the class whose weighted grammars it surprises less.
    """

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
        corpus, is_member = corpus_for([self.grammar_], strings), y == member
        accepted, everything = verdicts(self.grammar_, corpus, self.workers), corpus.unpack()
        fit = matthews_corrcoef(is_member, accepted) - len(self.result_.memorised) / is_member.sum()
        self.decisive_ = bool(fit >= DECISIVE)
        self.weighted_ = self.grammar_.weighted(list(compress(everything, accepted))) if self.decisive_ else None
        self.backgrounds_ = [
            Background(list(compress(everything, side)), everything) for side in (is_member, ~is_member)
        ]
        self.odds_ = float(np.log2(is_member.sum() / (~is_member).sum()))
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The bits by which `classes_[1]` is the less surprised. A decisive grammar's verdict gives the sign."""
        check_is_fitted(self, "backgrounds_")
        strings = corpus_for([self.grammar_], strings_of(X)).unpack()
        own, other = (background.surprises(strings) for background in self.backgrounds_)
        bits: NDArray[np.float64] = self.odds_ + other - own
        if self.weighted_ is not None:
            own = self.weighted_._once(Scales).surprises(strings).total
            margins = np.logaddexp2(0, np.where(np.isinf(own), -bits, self.odds_ + other - own))
            bits = np.where(np.isinf(own), -1, 1) * np.maximum(margins, np.finfo(float).tiny)
        return bits if self.member_ == self.classes_[1] else -bits

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        if getattr(self, "decisive_", True):  # an older pickle has only the grammar
            accepted = verdicts(self.grammar_, corpus_for([self.grammar_], strings_of(X)), self.workers)
            is_second = accepted == (self.member_ == self.classes_[1])
        else:
            is_second = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[is_second.astype(int)]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags
