"""The bits that spell out the members' derivations, given their lengths, under a model fitted to them.

Lengths are given because people choose them freely. At each step of a leftmost derivation, the *room* is the
number of symbols still to be added to the shortest completion. A rule that fits the room is chosen in proportion
to a weight of its own, times a weight for its kind in that context. Without the second weight, a grammar could
gain by copying how the sample's author spent the room, as by capping the length of lists.
"""

cimport cython
from libc.math cimport log, log2
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from gramga._core.support.containers cimport Ints, append, filled, items, pop
from gramga._core.support.runtime cimport Buffer, release, reserve, within
from gramga._core.learner.candidate cimport MAX_NONTERMINALS, MAX_RULES, Candidate, Rule, read_rules, size_of

cdef enum:
    ROOMS = 10              # more room than the last of these counts as that
    LAST = ROOMS            # a context is a room, plus this if no later nonterminal can grow
    CONTEXTS = 2 * ROOMS
    KINDS = 4               # whether a rule adds symbols, and whether its body can
    ROUNDS = 8
    ENDLESS = 1 << 20
    EMPTY_STEPS = 64        # an empty derivation can be exponentially long

cdef double PRIOR = 0.5

cdef struct Choice:         # a rule
    int growth              # the symbols that it adds to its head's shortest string
    int opens               # the symbols of its body that can grow
    int kind
    bint used
    double weight

cdef struct Line:           # a rule, in each context
    double[CONTEXTS] uses
    double[CONTEXTS] chance


@cython.final
cdef class Model:
    cdef Candidate grammar
    cdef Choice[MAX_RULES] choices
    cdef int[MAX_NONTERMINALS] least, shortest_rule
    cdef bint[MAX_NONTERMINALS] grows
    cdef double[MAX_NONTERMINALS][CONTEXTS] visits
    cdef double[KINDS][CONTEXTS] kind_weights
    cdef Buffer line_buffer
    cdef Line* lines
    cdef Ints rule_at, empties
    cdef int room, pending      # of the derivation being tallied; `pending` nonterminals can grow

    def __dealloc__(self):
        release(&self.line_buffer)
        release(&self.rule_at.buffer)
        release(&self.empties.buffer)

    cdef int analyse(self) except -1 nogil:
        cdef int size = size_of(&self.grammar) + self.grammar.count, start = 0, k, at, length
        cdef int32_t* rule_at = filled(&self.rule_at, size, 0)
        cdef const Rule* rule
        cdef bint changed = True
        self.lines = <Line*>reserve(&self.line_buffer, self.grammar.count * sizeof(Line))
        for k in range(self.grammar.count):
            self.choices[k].weight = 1
            start += self.grammar.rules[k].length + 2
            rule_at[start - 1] = k
        for k in range(self.grammar.nonterminals):
            self.least[k] = ENDLESS
        while changed:
            changed = False
            for k in range(self.grammar.count):
                rule, length = &self.grammar.rules[k], 0
                for at in range(rule.length):
                    length += self.least[rule.body[at]] if rule.body[at] >= 0 else 1
                if length < self.least[rule.head]:
                    self.least[rule.head], self.shortest_rule[rule.head], changed = length, k, True
                self.choices[k].growth = length - self.least[rule.head]
        return 0

    cdef void find_kinds(self, const int32_t[:, ::1] nodes) noexcept nogil:
        """Only rules in use let their heads grow, or an idle one could be added just to shift the contexts."""
        cdef int k, at
        cdef const Rule* rule
        cdef Choice* choice
        cdef bint changed = True
        for k in range(nodes.shape[0]):
            at = nodes[k, 2] - self.rule_at.count
            self.choices[items(&self.rule_at)[nodes[k, 2]] if at < 0 else self.shortest_rule[at]].used = True
        while changed:
            changed = False
            for k in range(self.grammar.count):
                rule, choice = &self.grammar.rules[k], &self.choices[k]
                choice.opens = 0
                for at in range(rule.length):
                    choice.opens += rule.body[at] >= 0 and self.grows[rule.body[at]]
                choice.kind = 2 * (choice.growth > 0) + (choice.opens > 0)
                if choice.used and choice.kind and not self.grows[rule.head]:
                    self.grows[rule.head] = changed = True

    cdef int tally_step(self, int rule) except -1 nogil:
        cdef int head = self.grammar.rules[rule].head
        cdef const Choice* choice = &self.choices[rule]
        self.pending -= self.grows[head]
        cdef int context = max(0, min(self.room, ROOMS - 1)) + LAST * (self.pending <= 0)
        self.lines[rule].uses[context] += 1
        self.visits[head][context] += 1
        self.room -= choice.growth
        self.pending += choice.opens
        return 0

    cdef int tally_empty(self, int nonterminal) except -1 nogil:
        cdef int rule, at
        self.empties.count = 0
        for _ in range(EMPTY_STEPS):
            rule = self.shortest_rule[within(nonterminal, self.grammar.nonterminals)]
            self.tally_step(rule)
            for at in range(self.grammar.rules[rule].length - 1, -1, -1):
                append(&self.empties, self.grammar.rules[rule].body[at])
            if not self.empties.count:
                break
            nonterminal = pop(&self.empties)
        return 0

    cdef int tally(self, const int32_t[:, ::1] nodes, const int64_t[::1] lengths) except -1 nogil:
        cdef Py_ssize_t k, string, site, place
        for k in range(nodes.shape[0]):
            string, site, place = nodes[k, 0], nodes[k, 1], nodes[k, 2]
            if not site:
                self.room, self.pending = lengths[string] - self.least[0], self.grows[0]
            if place < self.rule_at.count:
                self.tally_step(items(&self.rule_at)[place])
            else:
                self.tally_empty(place - self.rule_at.count)
        return 0

    cdef void normalise(self) noexcept nogil:
        cdef double[MAX_NONTERMINALS][CONTEXTS] totals
        cdef int k, context
        memset(totals, 0, self.grammar.nonterminals * CONTEXTS * sizeof(double))
        for k in range(self.grammar.count):
            for context in range(CONTEXTS):
                totals[self.grammar.rules[k].head][context] += self.lines[k].chance[context]
        for k in range(self.grammar.count):
            for context in range(CONTEXTS):
                self.lines[k].chance[context] /= totals[self.grammar.rules[k].head][context] + 1e-300

    cdef void fit(self) noexcept nogil:
        """Iterative proportional fitting: each weight in turn brings its expected uses to the real ones."""
        cdef double[KINDS][CONTEXTS] real, expected
        cdef double total, hoped
        cdef int k, context, room, growth, kind
        cdef const double* visits
        cdef Choice* choice
        cdef Line* line
        memset(real, 0, sizeof(real))
        for k in range(self.grammar.count):
            line, choice = &self.lines[k], &self.choices[k]
            for context in range(CONTEXTS):
                room, growth = context % ROOMS, min(choice.growth, ROOMS - 1)
                line.chance[context] = line.uses[context] > 0 or growth == room or (
                    growth < room and (choice.opens or not context & LAST)
                )
                real[choice.kind][context] += line.uses[context]
                self.kind_weights[choice.kind][context] = 1
        self.normalise()
        for _ in range(ROUNDS):
            memset(expected, 0, sizeof(expected))
            for k in range(self.grammar.count):
                line, choice, visits = &self.lines[k], &self.choices[k], self.visits[self.grammar.rules[k].head]
                total = hoped = 0
                for context in range(CONTEXTS):
                    total += line.uses[context]
                    hoped += line.chance[context] * visits[context]
                total = (total + PRIOR) / (hoped + PRIOR * choice.weight)
                choice.weight *= total
                for context in range(CONTEXTS):
                    line.chance[context] *= total
            self.normalise()
            for k in range(self.grammar.count):
                line, choice, visits = &self.lines[k], &self.choices[k], self.visits[self.grammar.rules[k].head]
                for context in range(CONTEXTS):
                    expected[choice.kind][context] += line.chance[context] * visits[context]
            for kind in range(KINDS):
                for context in range(CONTEXTS):
                    total = expected[kind][context] + PRIOR * self.kind_weights[kind][context]
                    expected[kind][context] = (real[kind][context] + PRIOR) / total if total else 1
                    self.kind_weights[kind][context] *= expected[kind][context]
            for k in range(self.grammar.count):
                for context in range(CONTEXTS):
                    self.lines[k].chance[context] *= expected[self.choices[k].kind][context]
            self.normalise()

    cdef double bits(self) noexcept nogil:
        cdef double[KINDS][CONTEXTS] kind_variance
        cdef double bits = 0, variance, part, chance
        cdef int k, context
        memset(kind_variance, 0, sizeof(kind_variance))
        for k in range(self.grammar.count):
            variance = 0
            for context in range(CONTEXTS):
                chance = self.lines[k].chance[context]
                part = self.visits[self.grammar.rules[k].head][context] * chance * (1 - chance)
                variance += part
                kind_variance[self.choices[k].kind][context] += part
                if self.lines[k].uses[context]:
                    bits -= self.lines[k].uses[context] * log2(chance)
            bits += weight_bits(self.choices[k].weight, variance)
        for k in range(KINDS):
            for context in range(CONTEXTS):
                if self.kind_weights[k][context]:
                    bits += weight_bits(self.kind_weights[k][context], kind_variance[k][context])
        return bits


cdef inline double weight_bits(double weight, double variance) noexcept nogil:
    """What fitting a weight costs: Laplace's approximation, under a gamma prior."""
    return log2(1 + variance / PRIOR) / 2 + PRIOR * (weight - 1 - log(weight)) / log(2)


def derivation_bits(bytes code not None, const int32_t[:, ::1] nodes not None, const int64_t[::1] lengths not None):
    """The bits for the derivations that `rule_uses` lists, and the length of the grammar's shortest string."""
    cdef Model model = Model()
    cdef double bits
    if not read_rules(&model.grammar, code):
        raise ValueError("not a candidate")
    with nogil:
        model.analyse()
        model.find_kinds(nodes)
        model.tally(nodes, lengths)
        model.fit()
        bits = model.bits()
    return bits, model.least[0]
