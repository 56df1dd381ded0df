"""One individual's life between two rounds of selection: propose, judge, and accept as Metropolis does."""

from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t, uint64_t

from gramga._core.chart cimport Chart, new_chart
from gramga._core.rng cimport Rng, below, uniform
from gramga._core.runtime cimport Buffer, release, reserve
from gramga._core.search.candidate cimport (
    Candidate, as_code, copy, fingerprint, normalise, read_code, size_of
)
from gramga._core.search.edit cimport CHANGES, FAILS, KEEPS, WIDENS, Edit
from gramga._core.search.moves cimport apply_move, graft, pick_move
from gramga._core.search.repair cimport repair
from gramga._core.search.spans cimport Spans, drop_derivable_rules
from gramga._core.search.tighten cimport tighten
from gramga._core.search.trial cimport Trial, Verdict

import os
def P(name, value):
    return float(os.environ.get(name, value))
cdef double REPAIR = P("REPAIR", .2), GRAFT = P("GRAFT", .07), FOLLOW = P("FOLLOW", .3), RESCUE = P("RESCUE", .05), PRUNE = P("PRUNE", .5), TIGHT = P("TIGHT", .02), PRE = P("PRE", 0)
cdef int64_t[40][4] stats
def get_stats():
    return stats

cdef enum:
    MEMORY = 1 << 13


cdef class Chain:
    """Working memory for `advance`. For one thread at a time; it carries nothing from call to call."""

    cdef Chart chart
    cdef Trial trial
    cdef Rng rng
    cdef Edit edit
    cdef Spans spans
    cdef Candidate current, proposal, best, donor
    cdef Verdict verdict, proposed
    cdef double cost, best_cost
    cdef int64_t steps, evaluations
    cdef uint64_t[MEMORY] refused  # fingerprints of proposals, salted by the call
    cdef float[MEMORY] refused_below
    cdef int move

    def __cinit__(self):
        self.chart = new_chart()
        self.edit = Edit(&self.proposal, &self.rng, &self.spans, 0)

    cdef int repair(self, const Verdict* verdict) noexcept nogil:
        cdef Py_ssize_t string = self.trial.missed_member(verdict, &self.rng)
        if string < 0:
            return FAILS
        cdef const int64_t* span = self.trial.offsets + string
        return repair(&self.edit, self.trial.symbols + span[0], span[1] - span[0])

    cdef int propose(self) except -1 nogil:
        cdef double choice = uniform(&self.rng)
        cdef int effect = FAILS
        copy(&self.proposal, &self.current)
        if choice < REPAIR:
            effect = self.repair(&self.verdict)
            self.move = 30
        elif choice < REPAIR + GRAFT:
            effect = graft(&self.edit, &self.donor)
            self.move = 31
        elif choice < REPAIR + GRAFT + TIGHT:
            self.move = 33
            effect = tighten(&self.edit, self.trial, self.chart, &self.verdict)
            if effect == FAILS:
                return FAILS
        if effect == FAILS:
            self.move = pick_move(&self.edit)
            effect = apply_move(&self.edit, self.move)
        while True:
            self.spans.work += 40 + 10 * self.proposal.count
            if effect & FAILS or not normalise(&self.proposal):
                return FAILS
            if uniform(&self.rng) > FOLLOW:
                return effect
            effect |= apply_move(&self.edit, pick_move(&self.edit))

    cdef int judge(self, int effect, double most) except -1 nogil:
        """Whether the proposal costs at most `most`, once it has lost the rules that it made redundant."""
        cdef double room = most - size_of(&self.proposal)
        if effect == KEEPS:
            self.proposed = self.verdict
            self.proposed.total -= self.proposed.spread
            if self.proposed.total + 0.8 * self.proposed.spread > room:
                return False
            self.trial.add_spread(self.chart, &self.proposal, &self.proposed)
        else:
            if effect & WIDENS and uniform(&self.rng) < PRE and drop_derivable_rules(&self.spans, &self.proposal):
                normalise(&self.proposal)
                room = most - size_of(&self.proposal)
            self.evaluations += 1
            if not self.trial.judge(self.chart, &self.proposal, &self.verdict, effect, room, &self.proposed):
                return False
        if self.proposed.total > room:
            return False
        if effect & WIDENS and uniform(&self.rng) < PRUNE and drop_derivable_rules(&self.spans, &self.proposal):
            normalise(&self.proposal)
            self.proposed.total -= self.proposed.spread
            self.trial.add_spread(self.chart, &self.proposal, &self.proposed)
        return True

    cdef int step(self, double temperature, uint64_t salt) except -1 nogil:
        cdef int64_t before = self.chart.work + self.spans.work
        cdef int effect = self.propose()
        self.steps += 1
        stats[self.move][0] += 1
        if effect == FAILS:
            stats[self.move][1] += self.chart.work + self.spans.work - before
            return 0
        cdef double most = self.cost - temperature * log(uniform(&self.rng))
        cdef uint64_t key = fingerprint(&self.proposal)
        if key == fingerprint(&self.current):
            return 0
        key += salt
        if self.refused[key % MEMORY] == key and most < self.refused_below[key % MEMORY]:
            return 0
        cdef bint accepted = self.judge(effect, most)
        if not accepted:
            self.refused[key % MEMORY], self.refused_below[key % MEMORY] = key, most + 2 * temperature
            if effect & 2 and uniform(&self.rng) < RESCUE and self.repair(&self.proposed) != FAILS and normalise(&self.proposal):
                stats[self.move][1] += self.chart.work + self.spans.work - before
                before = self.chart.work + self.spans.work
                self.move = 32
                stats[32][0] += 1
                accepted = self.judge(CHANGES, most)
        stats[self.move][1] += self.chart.work + self.spans.work - before
        if accepted:
            copy(&self.current, &self.proposal)
            self.verdict = self.proposed
            stats[self.move][2] += effect != KEEPS and self.verdict.total + size_of(&self.current) < self.cost - 1e-6
            self.cost = self.verdict.total + size_of(&self.current)
            if self.cost < self.best_cost - 1e-9:
                stats[self.move][3] += 1
                self.best_cost = self.cost
                copy(&self.best, &self.current)
        return 0

    def advance(
        self,
        Trial trial not None,
        bytes grammar not None,
        bytes donor not None,
        double temperature,
        int64_t work,
        uint64_t seed,
    ):
        """Walk from `grammar` for about that much work.

        Return the last grammar and its cost, the best and its cost, and the number of grammars parsed.
        """
        if not (read_code(&self.current, grammar) and read_code(&self.donor, donor)):
            raise ValueError("not a candidate")
        self.trial, self.edit.terminals, self.rng.state = trial, trial.terminals, seed
        self.steps = self.evaluations = self.spans.work = self.chart.work = self.chart.polled = 0
        with nogil:
            trial.judge(self.chart, &self.current, NULL, CHANGES, INFINITY, &self.verdict)
            self.best_cost = self.cost = self.verdict.total + size_of(&self.current)
            copy(&self.best, &self.current)
            while self.chart.work + self.spans.work < work:
                self.step(temperature, seed)
        return as_code(&self.current), self.cost, as_code(&self.best), self.best_cost, self.evaluations
