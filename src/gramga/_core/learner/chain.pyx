"""One individual's life between two rounds of selection: propose, judge, and accept as Metropolis does."""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from gramga._core.batch.chart cimport Chart, new_chart
from gramga._core.support.rng cimport Rng, below, uniform
from gramga._core.learner.candidate cimport (
    Candidate, as_code, copy, fingerprint, normalise, read_code, read_rules, size_of
)
from gramga._core.learner.edit cimport CHANGES, FAILS, KEEPS, WIDENS, Edit
from gramga._core.learner.moves cimport MUTATIONS, mutate
from gramga._core.learner.repair cimport repair
from gramga._core.learner.spans cimport Spans, drop_derivable_rules
from gramga._core.learner.tighten cimport tighten
from gramga._core.learner.working_set cimport WorkingSet, Verdict

from gramga._core.learner.moves import NAMES

cdef enum:
    MEMORY = 1 << 13
    REPAIR = MUTATIONS
    TIGHTEN = MUTATIONS + 1

MOVES = (*NAMES, "repair", "tighten")

cdef double FURTHER_EDIT = 0.25     # the chance that one more mutation follows
cdef double PRUNING = 0.5           # the chance that an accepted widening loses the rules it made redundant
cdef double SPREAD_KEPT = 0.8       # a rewrite that keeps the language seldom saves more of the spread


cdef struct Refusal:
    uint64_t fingerprint
    double cost         # it costs more than this, as far as is known


@cython.final
cdef class Chain:
    """Working memory for `advance`. For one thread at a time; it carries nothing from call to call."""

    cdef Chart chart
    cdef WorkingSet working_set
    cdef Rng rng
    cdef Edit edit
    cdef Spans spans
    cdef Candidate current, proposal, best
    cdef Verdict verdict, proposed
    cdef double temperature, cost, best_cost
    cdef const unsigned char[::1] wheel
    cdef int64_t evaluations
    cdef Refusal[MEMORY] refused

    def __cinit__(self):
        self.chart = new_chart()
        self.edit = Edit(&self.proposal, &self.rng, &self.spans, 0)

    cdef inline int any_move(self) noexcept nogil:
        return self.wheel[below(&self.rng, self.wheel.shape[0])]

    cdef int make(self, int move) except -1 nogil:
        if move == TIGHTEN:
            return tighten(&self.edit, self.working_set, self.chart, &self.verdict)
        if move != REPAIR:
            return mutate(&self.edit, move)
        cdef Py_ssize_t string = self.working_set.missed_member(&self.verdict, &self.rng)
        if string < 0:
            return FAILS
        cdef const int64_t* span = self.working_set.offsets + string
        return repair(&self.edit, self.working_set.symbols + span[0], span[1] - span[0])

    cdef int propose(self) except -1 nogil:
        copy(&self.proposal, &self.current)
        cdef int effect = self.make(self.any_move()), move
        while True:
            self.spans.work += 40 + 10 * self.proposal.count
            if effect & FAILS or not normalise(&self.proposal):
                return FAILS
            move = self.any_move()
            if move >= MUTATIONS or uniform(&self.rng) > FURTHER_EDIT:
                return effect
            effect |= mutate(&self.edit, move)

    cdef int passes(self, int effect, double most) except -1 nogil:
        """Whether the proposal costs at most `most`. If so, `proposed` is its verdict."""
        most -= size_of(&self.proposal)
        if effect == KEEPS:
            self.proposed = self.verdict
            if self.verdict.total - (1 - SPREAD_KEPT) * self.verdict.spread > most:
                return False
            self.working_set.count_spread(self.chart, &self.proposal, &self.proposed)
            return self.proposed.total <= most
        self.evaluations += 1
        if not self.working_set.judge(self.chart, &self.proposal, &self.verdict, effect, most, &self.proposed):
            return False
        if effect & WIDENS and uniform(&self.rng) < PRUNING and drop_derivable_rules(&self.spans, &self.proposal):
            normalise(&self.proposal)
            self.working_set.count_spread(self.chart, &self.proposal, &self.proposed)
        return True

    cdef int step(self) except -1 nogil:
        cdef int effect = self.propose()
        if effect == FAILS:
            return 0
        cdef double most = self.cost - self.temperature * log(uniform(&self.rng))
        cdef uint64_t key = fingerprint(&self.proposal)
        cdef Refusal* refusal = &self.refused[key % MEMORY]
        if key == fingerprint(&self.current) or (refusal.fingerprint == key and most < refusal.cost):
            return 0
        if not self.passes(effect, most):
            refusal[0] = Refusal(key, most + 2 * self.temperature)
            return 0
        copy(&self.current, &self.proposal)
        self.verdict = self.proposed
        self.cost = self.verdict.total + size_of(&self.current)
        if self.cost < self.best_cost - 1e-9:
            self.best_cost = self.cost
            copy(&self.best, &self.current)
        return 0

    cdef int begin(self, WorkingSet working_set, bytes grammar) except -1:
        if not read_code(&self.current, grammar):
            raise ValueError("not a candidate")
        self.working_set, self.edit.terminals = working_set, working_set.terminals
        self.evaluations = self.spans.work = self.chart.work = self.chart.polled = 0
        memset(&self.proposed, 0, sizeof(Verdict))
        with nogil:
            working_set.judge(self.chart, &self.current, &self.proposed, CHANGES, INFINITY, &self.verdict)
        self.best_cost = self.cost = self.verdict.total + size_of(&self.current)
        copy(&self.best, &self.current)
        return 0

    cdef int prepare_moves(self, bytes wheel, uint64_t seed) except -1:
        if not wheel or max(wheel) > TIGHTEN:
            raise ValueError("not a wheel of moves")
        self.wheel, self.rng.state = wheel, seed
        return 0

    def price(self, WorkingSet working_set not None, bytes grammar not None):
        """The grammar's size plus its cost on the working set."""
        self.begin(working_set, grammar)
        return self.cost

    def advance(
        self,
        WorkingSet working_set not None,
        bytes grammar not None,
        bytes wheel not None,
        double temperature,
        int64_t work,
        uint64_t seed,
    ):
        """Walk from `grammar` for about that much work, by moves drawn from `wheel`: places in `MOVES`.

        Return the last grammar and its cost, the best and its cost, and the number of grammars parsed.
        """
        self.prepare_moves(wheel, seed)
        self.temperature = temperature
        self.begin(working_set, grammar)
        with nogil:
            memset(self.refused, 0, sizeof(self.refused))
            while self.chart.work + self.spans.work < work:
                self.step()
        return as_code(&self.current), self.cost, as_code(&self.best), self.best_cost, self.evaluations

    def neighbours(
        self, WorkingSet working_set not None, bytes grammar not None, bytes wheel not None, double slack, int count,
        uint64_t seed,
    ):
        """Up to `count` edits of the grammar that cost at most `slack` more, the grammars parsed, and the work."""
        cdef list found = []
        cdef int effect
        self.prepare_moves(wheel, seed)
        self.begin(working_set, grammar)
        with nogil:
            for _ in range(100 * count):
                effect = self.propose()
                if effect == FAILS or fingerprint(&self.proposal) == fingerprint(&self.current):
                    continue
                if self.passes(effect, self.cost + slack):
                    with gil:
                        found.append(as_code(&self.proposal))
                    count -= 1
                    if not count:
                        break
        return found, self.evaluations, self.chart.work + self.spans.work

    def moved(self, WorkingSet working_set not None, bytes grammar not None, str move not None, uint64_t seed):
        """Like `mutant`, for a move by its name."""
        self.begin(working_set, grammar)
        self.rng.state = seed
        copy(&self.proposal, &self.current)
        return self.outcome(self.make(MOVES.index(move)))

    def mutant(self, bytes grammar not None, int terminals, uint64_t seed):
        """One random mutation: the normal form, and whether it may have gained and lost members; or None."""
        self.edit.terminals, self.rng.state = terminals, seed
        if not read_code(&self.proposal, grammar):
            return None
        return self.outcome(mutate(&self.edit, below(&self.rng, MUTATIONS)))

    cdef tuple outcome(self, int effect):
        if effect == FAILS or not normalise(&self.proposal):
            return None
        return as_code(&self.proposal), bool(effect & WIDENS), bool(effect & ~WIDENS)


def normal_form(bytes code not None):
    """The code as the search would hold it, or None if its language is empty or it is too large."""
    cdef Candidate grammar
    return as_code(&grammar) if read_code(&grammar, code) else None


def is_candidate(bytes code not None):
    """Whether the code has a member, and is well formed: read and written again, it is the same."""
    cdef Candidate grammar
    return read_rules(&grammar, code) and as_code(&grammar) == code and normalise(&grammar)
