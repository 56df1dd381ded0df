"""From samples to a grammar whose rules nest."""

from collections.abc import Sequence

from gramga.grammar import Grammar
from gramga.learner.folding.bags import Alphabet
from gramga.learner.folding.cutting import fold
from gramga.learner.folding.forest import Forest
from gramga.learner.folding.reading import Reader
from gramga.learner.folding.roles import assign_roles
from gramga.learner.folding.settings import Settings
from gramga.learner.folding.spelling import Speller
from gramga.learner.folding.writing import Writer
from gramga.rules import SymbolKind


def nested_grammar(texts: Sequence[str], symbols: SymbolKind, settings: Settings) -> Grammar | None:
    """It accepts each text whose brackets nest. None if there is no such text."""
    reader = Reader(texts)
    if not (trees := reader.trees()):
        return None
    forest = Forest(trees, settings)
    alphabet = Alphabet(forest, assign_roles(forest))
    folding = fold(forest, alphabet)
    return Writer(folding, Speller(forest, alphabet, reader.conventions, folding.places.values())).grammar(symbols)
