"""The tuned numbers of the drafting learner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # A repair costs its parts, and these besides.
    recurring_part: float = -0.6  # for a part in whose place the whole can stand
    fold: float = 0.6  # for making one slot of several
    insertion: float = 1.2  # for a new slot between two
    sign_slot: float = 0.5  # for a phrase where only signs have stood
    stray: float = 3  # for a phrase at the end of its owner that neither recurs nor is closed
    unbalanced: float = 50  # for parting two brackets
    breadth: float = -0.3  # for each doubling of the slot's choices

    repairs: int = 16  # that are tried for a lesson, before those that take nothing on trust
    attempts: int = 6  # at one lesson, before it is given up
    first_attempts: int = 3  # and before it is put off until the end
    long_lesson: float = 3  # times the median; a longer one waits
    long_member: float = 4  # times the median; a longer one waits too, as it may parse slowly
    short_member: int = 56  # tokens; no such member waits
    usual_lessons: int = 10  # that make a median
    rare: float = 0.15  # of the members, at most, have a rare token
    fickle: int = 5  # edges in use that one may cost, before its lessons wait
    evictions: int = 4  # guesses that may go for the sake of one repair
    vetting: int = 12  # contexts in which a repair must hold
    kinship: float = 0.5  # a slot tries what another takes, if that one takes this share of its own choices

    # When an edge must go, it counts for the members that need it, and these besides.
    closed_edge: float = 1.5  # if it is not exposed
    suspicion: float = 20  # against it, for the share of its trials in which it was a suspect
    usage: float = 0.3  # for each member that uses it, even with another way

    first_trials: int = 3  # accepted strings for each new edge
    trials: tuple[int, ...] = (6, 12, 24, 48, 96)  # the same, in each review
    held_for: int = 2  # more reviews after the first, unless one is calm; then the members that were held out join
    calm_reviews: int = 2  # in a row that find no fault end a draft; so does the first alone

    refits: int = 6  # lessons that may take the place of one production, and repairs that are tried for each
    slack: float = 3  # the size by which that may leave the draft larger, since merging often wins it back
    mend_at: float = 1.6  # times its size when it was last mended
    adoption: float = 1.3  # times its size, to which it may grow for the sake of the teacher's answers
    small: float = 40  # a size that is not worth saving

    first_samples: int = 48  # of the first draft
    most_samples: int = 2000  # of any
    held_out: float = 1 / 8  # of the members
    most_held_out: int = 200
    retries: int = 3  # drafts of the same members, while none is good enough
    promising: float = 0.9  # a recall at which a draft of few members may do for all
    good_enough: float = 0.99  # a precision
    draws: int = 80  # strings of each of two sorts that measure a draft's precision
    size_price: float = 2e-5  # of merit, for a grammar's symbol
    answer_price: float = 0.05  # of merit, for rejecting all the strings that the teacher accepted
    contradiction_price: float = 1e-3  # of merit, for a refused string that it accepts
    first_contradiction: int = 10  # the first counts for so many more


SETTINGS = Settings()
