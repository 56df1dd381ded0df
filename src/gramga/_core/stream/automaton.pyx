"""Earley item sets as states, built on first use, with their transitions cached.

A state is a set of dotted rules that share an origin and a goal: the nonterminal that was predicted there.
Everything that keeps to one origin (prediction, nullable symbols, left corners and so left recursion) is
folded into the states. A goal in tail position keeps its caller's origin, which has the effect of Leo's
(1991) items: right recursion is linear.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from gramga._core.support.containers cimport append, clear, entry, filled, items, pop
from gramga._core.grammar.dotted cimport END, is_nonterminal
from gramga._core.support.rng cimport mix
from gramga._core.support.runtime cimport poll, release, reserve


cdef class Automaton:
    """Load `grammar`, then `reset`. For one thread at a time."""

    def __cinit__(self):
        self.grammar = Dotted()

    def __dealloc__(self):
        release(&self.state_buffer)
        release(&self.step_buffer)
        release(&self.pool.buffer)
        release(&self.moves.buffer)
        release(&self.work.buffer)
        release(&self.visited.buffer)
        release(&self.leading.buffer)
        release(&self.starts.buffer)
        release(&self.predictions.buffer)
        release(&self.prediction_of.buffer)
        release(&self.by_kernel.buffer)

    cdef int reset(self, int terminals) except -1 nogil:
        cdef const int32_t* code = self.grammar.code
        cdef int32_t* leading = filled(&self.leading, self.grammar.size, 0)  # only nullable symbols precede it
        cdef int dot
        self.grammar.index_rules()
        for dot in range(1, self.grammar.size):
            if self.grammar.head[dot - 1] < 0:
                leading[dot] = True
            elif leading[dot - 1] and is_nonterminal(code[dot - 1]):
                leading[dot] = self.grammar.nullable[code[dot - 1]]
        filled(&self.visited, self.grammar.nonterminals + self.grammar.size, 0)
        filled(&self.starts, self.grammar.nonterminals, NONE)
        filled(&self.prediction_of, self.grammar.nonterminals, 0)
        clear(&self.by_kernel)
        self.width = terminals + 1
        self.count = self.visit = self.pool.count = self.moves.count = self.predictions.count = 0
        return 0

    cdef int add_state(self, State state) except -1 nogil:
        cdef size_t row = self.width * sizeof(Step)
        if self.count & 255 == 255:
            poll()
        memset(<char*>reserve(&self.step_buffer, (self.count + 1) * row) + self.count * row, 0, row)
        (<State*>reserve(&self.state_buffer, (self.count + 1) * sizeof(State)))[self.count] = state
        self.count += 1
        return self.count - 1

    cdef int start(self, int goal) except -1 nogil:
        """The state before the goal's first terminal. Also notes, as bits, the nonterminals it predicts."""
        if items(&self.starts)[goal] != NONE:
            return items(&self.starts)[goal]
        cdef const int32_t* code = self.grammar.code
        cdef int first = self.pool.count, nonterminal, rule, dot
        items(&self.prediction_of)[goal] = self.predictions.count
        for _ in range(self.grammar.nonterminals // 32 + 1):
            append(&self.predictions, 0)
        cdef unsigned int* predicted = <unsigned int*>items(&self.predictions) + items(&self.prediction_of)[goal]
        self.work.count = 0
        append(&self.work, goal)
        while self.work.count:
            nonterminal = pop(&self.work)
            if predicted[nonterminal >> 5] >> (nonterminal & 31) & 1:
                continue
            predicted[nonterminal >> 5] |= 1U << (nonterminal & 31)
            for rule in range(self.grammar.first_rule[nonterminal], self.grammar.first_rule[nonterminal + 1]):
                dot = self.grammar.rules[rule]
                while code[dot] != END and items(&self.leading)[dot]:
                    if code[dot] < 0:
                        append(&self.pool, dot)
                    else:
                        append(&self.work, code[dot])
                    dot += 1
        items(&self.starts)[goal] = self.add_state(State(goal, first, first, first, self.pool.count, False))
        return self.count - 1

    cdef int reach(self, int dot) except -1 nogil:
        """Add a dotted rule to the set in `work`. All finished rules of one head count as one."""
        if self.grammar.code[dot] == END:
            dot = ~self.grammar.head[dot]
        cdef int32_t* visited = items(&self.visited) + self.grammar.nonterminals + dot
        if visited[0] != self.visit:
            visited[0] = self.visit
            append(&self.work, dot)
        return 0

    cdef int over(self, int state, int symbol) except -2 nogil:
        """The state whose dots have moved over the symbol, or NONE."""
        cdef const int32_t* code = self.grammar.code
        cdef const int32_t* visited = items(&self.visited) + self.grammar.nonterminals
        cdef State old = state_of(self, state)[0], new
        cdef uint64_t key = old.goal
        cdef int k, dot, use
        self.visit += 1
        self.work.count = 0
        for k in range(old.first_open, old.last_open):
            if code[items(&self.pool)[k]] == symbol:
                self.reach(items(&self.pool)[k] + 1)
        if not self.work.count:
            return NONE
        for k in range(self.work.count):
            key += mix(items(&self.work)[k] + 0x9e3779b97f4a7c15ULL)
        while entry(&self.by_kernel, key)[0] >= 0:
            state = entry(&self.by_kernel, key)[0]
            new = state_of(self, state)[0]
            k = new.first_kernel
            while k < new.last_kernel and visited[items(&self.pool)[k]] == self.visit:
                k += 1
            if new.goal == old.goal and k == new.last_kernel == new.first_kernel + self.work.count:
                return state
            key += 1

        new = State(old.goal, self.pool.count, self.pool.count + self.work.count, 0, 0, False)
        for k in range(self.work.count):
            append(&self.pool, items(&self.work)[k])
        cdef const int32_t* predicted = items(&self.predictions) + items(&self.prediction_of)[old.goal]
        while self.work.count:
            dot = pop(&self.work)
            if dot >= 0:
                append(&self.pool, dot)
                if code[dot] >= 0 and self.grammar.nullable[code[dot]]:
                    self.reach(dot + 1)
                continue
            new.finished |= ~dot == old.goal
            for k in range(self.grammar.first_use[~dot], self.grammar.first_use[~dot + 1]):
                use = self.grammar.uses[k]
                symbol = self.grammar.head[use]
                if items(&self.leading)[use] and predicted[symbol >> 5] >> (symbol & 31) & 1:
                    self.reach(use + 1)
        new.first_open, new.last_open = new.last_kernel, self.pool.count
        state = self.add_state(new)
        entry(&self.by_kernel, key)[0] = state
        return state

    cdef int only_finishes(self, int state) except -1 nogil:
        """Whether the state completes its goal and can read nothing."""
        cdef State found = state_of(self, state)[0]
        cdef int k, symbol
        for k in range(found.first_open, found.last_open if found.finished else 0):
            symbol = self.grammar.code[items(&self.pool)[k]]
            if symbol < 0:
                return False
            state = self.start(symbol)
            if state_of(self, state).last_open > state_of(self, state).first_open:
                return False
        return found.finished

    cdef int build_step(self, int state, int terminal) except -1 nogil:
        cdef State found = state_of(self, state)[0]
        cdef int first = self.moves.count, k, earlier, symbol, after, resume
        for k in range(found.first_open - 1, found.last_open):
            resume = NONE
            if k < found.first_open:
                after = self.over(state, ~terminal)
            else:
                symbol = self.grammar.code[items(&self.pool)[k]]
                after = self.over(self.start(symbol), ~terminal) if symbol >= 0 else NONE
                if after != NONE:
                    resume = self.over(state, symbol)
                    resume = NONE if self.only_finishes(resume) else resume
            for earlier in range(first, self.moves.count, 2):
                if items(&self.moves)[earlier] == after and items(&self.moves)[earlier + 1] == resume:
                    after = NONE
            if after != NONE:
                append(&self.moves, after)
                append(&self.moves, resume)
        cdef Step* step = <Step*>self.step_buffer.data + <size_t>state * self.width + terminal
        step.first = first // 2
        step.kind = KNOWN + FINISHED * found.finished + ONE_MOVE * (self.moves.count - first) // 2
        if self.moves.count > first:
            step.move = (<Move*>items(&self.moves))[step.first]
        return 0
