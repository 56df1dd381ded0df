"""Every tuned number of the drafting learner."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    # The style of a draft. No one suits every format, so later drafts try others.
    guesses: Literal["closed", "tighter", "all"] = "tighter"  # which exposed edges are tried with no lesson
    inversion: float = 0  # the price, in parts, of putting a rarer operator inside a commoner one
    fixed_signs: bool = False  # the slot of a sign takes no other

    # The rest of a repair's price: for a part that its slot takes already, for a phrase that neither recurs nor is
    # closed at the end of its owner, for parting two brackets, and for each doubling of the slot's choices.
    own_part: float = -0.6
    stray: float = 3
    unbalanced: float = 50
    breadth: float = -0.3

    repairs: int = 24  # that are tried for a lesson
    attempts: int = 4  # at one lesson, before it is given up
    vetting: int = 12  # contexts in which a repair must hold
    kinship: float = 0.5  # a slot tries what another takes, if that one takes this share of its own choices
    closed_edge: float = 1.5  # the members that an edge which is not exposed counts as, when one must go
    first_trials: int = 3  # accepted strings for each new edge
    trials: tuple[int, ...] = (6, 12, 24, 48, 96)  # the same, in the later passes


STYLES = (
    Settings(),
    Settings(guesses="closed", fixed_signs=True),
    Settings(guesses="all"),
    Settings(inversion=3, fixed_signs=True),
)
FIRST_SAMPLES, GROWTH, MOST_SAMPLES = 48, 2.5, 2000  # of one draft
DRAWS = 150  # strings that measure a draft's precision
GOOD_ENOUGH = 0.99  # precision, and merit
CALM_REVIEWS = 2  # in a row that find no fault end a draft
SIZE_PRICE, CONTRADICTION_PRICE = 2e-5, 1e-3  # of merit, for a grammar's symbol and for a refused string it accepts
