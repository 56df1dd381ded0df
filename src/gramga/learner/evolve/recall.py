"""Estimates how many new members a grammar will accept, with no member held out from the search.

Had a member been left out, a rule that it alone uses would not be there, and it would have been rejected.
This is the argument of Good and Turing, with rules for species.
"""

import numpy as np

from gramga._core.stream.derivation import rule_uses
from gramga.learner.objective import misjudged, packed
from gramga.learner.problem import Problem


def lone_members(code: bytes, problem: Problem) -> int:
    """How many members are the only one to use some rule."""
    parsed = problem.derived[~misjudged(code, problem)[problem.derived]]
    nodes, _ = rule_uses(packed(code, problem), problem.corpus, parsed)
    users, rules = np.unique(nodes[:, [0, 2]], axis=0).T
    uses = np.bincount(rules, problem.repeats[parsed[users]])
    return len(np.unique(users[uses[rules] == 1]))
