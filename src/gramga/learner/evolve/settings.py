"""The tuned numbers of the islands."""

from dataclasses import dataclass

from gramga._core.learner.chain import MOVES


@dataclass(frozen=True)
class Settings:
    # The objective.
    symbol_bits: float = 8  # for a symbol of the grammar
    plain_nonterminal: float = 1.5  # symbols more for one that does not use itself: people name few things but loops
    shortness: float = 9  # symbols, for strings shorter than any member
    doubt_bits: float = 128  # for saying that any label is wrong: what a perfect fit is worth
    error_bits: float = 4.3  # for each wrong label, if one in twenty is
    sure_error_bits: float = 42  # the same with a teacher; or with no non-members, when only oddness speaks against one
    disbelief: float = 2.4  # a rejected member also costs this many usual ones, or dropping the unusual would pay
    mutant_bits: float = 20  # for each member, if every mutant is accepted

    # The examples.
    sample: int = 1024  # of each label
    working_set: int = 256  # members; it has twice as many non-members, or else as many mutants
    usual_length: int = 40  # longer examples join it only if they are misjudged, or there are no others
    swapped: int = 8  # misjudged examples of each label that may join it at a time

    # A walk, whose prices are in symbols of the grammar. Each run draws the first two from their ranges.
    strictness: tuple[float, float] = (0.025, 0.16)  # the price of a bit
    reach: tuple[float, float] = (0.25, 1)  # the share of the examples, shortest first, that it may work on
    temperatures: tuple[float, float] = (0.5, 1.3)
    miss: float = 1.7  # a rejected member, on top of the bits that spell it out
    dearest_literal: float = 0.6  # those bits, for each symbol: below 1, or learning it by heart would pay
    false_accept: float = 4
    insistence: float = 0.3  # the weight that an example gains each time it is misjudged
    forgetting: float = 0.05  # the share of those gains that it loses each time
    straggler: float = 13  # a warm individual this far behind starts again from the cold one
    hopeless: float = 1 / 8  # the objective skips a grammar with this share of errors more than twice the champion's
    slack: float = 6  # in polishing, the objective sees an edit that the walk's prices put at most this much higher
    moves: tuple[str, ...] = (*MOVES, "repair", "repair", "factor", "tighten")  # drawn evenly
    polishing: bool = True
    pruning: bool = True
    repairs: int = 6  # that are tried for each member that the last champion rejects

    # Patience.
    stall: int = 40_000_000  # the recogniser's steps, of which a core does about 400 million a second
    usual_size: int = 25  # a larger champion calls for more,
    size_power: float = 4  # and at this power before the search ends
    perseverance: float = 1.2  # so does the work that the last gain took, times this
    fitted: float = 1 / 6  # the share of it for a run with no errors left; twice that in polishing
    unsure: float = 11  # stalls more, if labels are disbelieved or there are no non-members
    few_errors: float = 24  # and more again, in proportion, for fewer errors than this
    rewording: float = 0.01  # a smaller share of the bits is no gain, if the language seems to be the same
    haste: float = 0.1  # the share of it while the lexicon is a guess, or the teacher still has news

    @property
    def wheel(self) -> bytes:
        return bytes(map(MOVES.index, self.moves))


SETTINGS = Settings()
