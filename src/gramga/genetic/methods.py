"""The methods by name."""

from collections.abc import Callable
from functools import partial

from gramga.genetic import diversity, extensions
from gramga.genetic.coevolution import Coevolution
from gramga.genetic.strategy import Method

LANKHORST: dict[str, Callable[..., Method]] = {
    "lankhorst": Method,
    "vega": extensions.Vega,
    "educational-value": extensions.EducationalValue,
    "dynamic-subsets": extensions.DynamicSubsets,
    "coevolution": Coevolution,
}
CHOUBEY: dict[str, Callable[..., Method]] = {
    "simple": Method,
    "daro": diversity.Daro,
    "elite-pool": diversity.ElitePool,
    "hybrid": diversity.Hybrid,
    "incest-prevention": diversity.IncestPrevention,
    "random-offspring": diversity.RandomOffspring,
    "social-disaster": diversity.SocialDisaster,
    "partial-reinitialisation": diversity.PartialReinitialisation,
    "pygmy": diversity.Pygmy,
    "crowding": diversity.Crowding,
}
VARIANTS: dict[str, Callable[..., Method]] = {
    "random-offspring-2": partial(diversity.RandomOffspring, replaced=2),
    "deterministic-crowding": diversity.DeterministicCrowding,
}
METHODS = LANKHORST | CHOUBEY | VARIANTS
