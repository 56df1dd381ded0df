"""Learn a context-free grammar from example strings."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gramga.errors import GramgaError as GramgaError
    from gramga.errors import GramgaWarning as GramgaWarning
    from gramga.errors import ParseError as ParseError
    from gramga.examples import Examples as Examples
    from gramga.examples.readers import read_examples as read_examples
    from gramga.genetic.algorithm import GeneticAlgorithm as GeneticAlgorithm
    from gramga.genetic.bucket_brigade import BucketBrigade as BucketBrigade
    from gramga.genetic.encodings import BlockEncoding as BlockEncoding
    from gramga.genetic.encodings import IntervalEncoding as IntervalEncoding
    from gramga.genetic.encodings import SymbolicEncoding as SymbolicEncoding
    from gramga.genetic.fitness import evaluate as evaluate
    from gramga.grammar import Grammar as Grammar
    from gramga.learning import learn as learn
    from gramga.notations import read_grammar as read_grammar
    from gramga.parsing.recognition import Recognizer as Recognizer
    from gramga.parsing.recognition import recognize as recognize
    from gramga.parsing.trees import Tree as Tree
    from gramga.results import Interrupted as Interrupted
    from gramga.results import Result as Result

__version__ = "0.1.0"

# Each name is imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "BlockEncoding": "genetic.encodings",
    "BucketBrigade": "genetic.bucket_brigade",
    "Examples": "examples",
    "GeneticAlgorithm": "genetic.algorithm",
    "GramgaError": "errors",
    "GramgaWarning": "errors",
    "Grammar": "grammar",
    "Interrupted": "results",
    "IntervalEncoding": "genetic.encodings",
    "ParseError": "errors",
    "Recognizer": "parsing.recognition",
    "Result": "results",
    "SymbolicEncoding": "genetic.encodings",
    "Tree": "parsing.trees",
    "evaluate": "genetic.fitness",
    "learn": "learning",
    "read_grammar": "notations",
    "read_examples": "examples.readers",
    "recognize": "parsing.recognition",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gramga' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"gramga.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
