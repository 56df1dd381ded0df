"""Guesses by analogy: a slot is offered what other slots take, if those take much of what it does."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gramga.learner.drafting.draft import Edge, edges_of
from gramga.learner.drafting.evidence import Evidence
from gramga.learner.drafting.habits import Habits
from gramga.learner.drafting.roles import Roles
from gramga.learner.drafting.settings import SETTINGS
from gramga.learner.tokens.kinds import Kinds


def analogies(evidence: Evidence, roles: Roles, kinds: Kinds) -> NDArray[np.bool_]:
    """[slot, production] the edges that are worth a question. A digit suggests the other digits, and so on."""
    draft, empty = evidence.draft, evidence.draft.empty
    live_slots, live = draft.live()
    live[: empty + 1] = True
    table = (draft.table & live_slots[:, None]).astype(np.float32)
    table[:, empty] = 0
    alike = table @ table.T >= SETTINGS.kinship * np.maximum(table.sum(1), 1)[:, None]
    found: NDArray[np.bool_] = alike.astype(np.float32) @ table > 0
    leaders, groups = list(map(ord, kinds.leaders)), kinds.tokens.groups
    found[:, :empty] |= table[:, leaders] @ np.equal.outer(groups, groups).astype(np.float32) > 0
    found[~table.any(1)] = True
    found[:, empty] = roles.hosts
    found &= ~roles.inverted
    found[:, :empty] &= np.equal(leaders, range(empty))
    found[:, list(map(ord, evidence.fickle))] = False
    found &= ~evidence.tried & live_slots[:, None] & live
    return found


def confirmed(
    evidence: Evidence,
    roles: Roles,
    guesses: NDArray[np.bool_],
    habits: Habits,
    daring: bool,
    ask_all: Callable[[list[str]], list[bool]],
) -> list[Edge]:
    """The guesses that the teacher confirms where the slot was first seen.

    Unless it is `daring`, it tries only those that give neighbours which some member has.
    """
    draft, end = evidence.draft, chr(habits.edge)
    lefts, rights = np.array([(ord((end + s.before)[-1]), ord((s.after + end)[0])) for s in draft.slots]).T
    firsts, lasts = np.array([(ord((p.example or end)[0]), ord((p.example or end)[-1])) for p in draft.productions]).T
    natural = habits.follows[lefts[:, None], firsts] & habits.follows[lasts, rights[:, None]]
    natural[:, draft.empty] = habits.follows[lefts, rights]
    asked = []
    for edge in edges_of(guesses & (natural | daring & ~roles.exposed)):
        evidence.tried[edge] = True
        evidence.passed[edge] = draft.accepts(draft.shown(edge))  # if so, the answer would say nothing of this edge
        asked += [] if evidence.passed[edge] else [edge]
    for edge, answer in zip(asked, ask_all(list(map(draft.shown, asked))), strict=True):
        evidence.banned[edge] = not answer
    return [edge for edge in asked if not evidence.banned[edge]]
