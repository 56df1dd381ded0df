"""The first derivation of a string, at a table lookup a symbol, for a grammar with no left recursion.

A *thread* is a place in a rule with its whole stack. A state is the list of live threads in order of preference, as in
RE2's automata, and is built on first use. Each move remembers where its threads came from, so a pass backwards from
the accepting thread recovers the derivation (Dubé and Feeley, 2000).
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memset

from gramga._core.grammar.dotted cimport END
from gramga._core.support.containers cimport append, clear, entry, extended, items, pop
from gramga._core.support.rng cimport mix
from gramga._core.support.runtime cimport poll, release, within
from gramga._core.trees.program cimport ACCEPTED, CALL, NONE, REJECTED, RETURN, UNDECIDED

cdef enum:
    UNKNOWN = -1
    DEAD = 0            # the first row
    FINISHED = 0        # as a dot: the whole string has been derived
    ROOM = 1 << 24      # ints in all the tables
    WORK = 1 << 16      # steps of building that one string may take, and for each of its symbols:
    WORK_EACH = 256


cdef inline uint64_t pair(int first, int second) noexcept:
    return <uint64_t>first << 32 | <unsigned int>second


@cython.final
cdef class Threads:
    """If it `has_costs`, the first derivation need not be the cheapest, so it leaves an ambiguous string undecided."""

    def __cinit__(self, Program program not None, bint has_costs):
        self.program, self.has_costs = program, has_costs

    def __dealloc__(self):
        release(&self.states.buffer)
        release(&self.threads.buffer)
        release(&self.moves.buffer)
        release(&self.events.buffer)
        release(&self.stacks.buffer)
        release(&self.pending.buffer)
        release(&self.trail.buffer)
        release(&self.known_states.buffer)
        release(&self.known_stacks.buffer)
        release(&self.openings.buffer)
        release(&self.seen.buffer)

    cdef void forget(self) noexcept:
        self.states.count = self.threads.count = self.moves.count = self.events.count = self.stacks.count = 0
        clear(&self.known_states)
        clear(&self.known_stacks)
        clear(&self.openings)

    cdef int push(self, int dot, int stack) except -1:
        cdef int32_t* known = entry(&self.known_stacks, pair(dot, stack))
        if known[0] < 0:
            known[0] = self.stacks.count
            append(&self.stacks, dot)
            append(&self.stacks, stack)
        return known[0]

    cdef int noted(self, int event, int before) except -1:
        append(&self.events, event)
        append(&self.events, before)
        return self.events.count - 2

    cdef int follow(self, int dot, int stack, int source, int move) except -1:
        """Add the threads that this one becomes before it next reads. A dot past the code enters a nonterminal."""
        cdef const int32_t* code = self.program.grammar.code
        cdef int size = self.program.grammar.size, last = NONE, symbol, rule
        cdef int32_t* found
        self.pending.count = 0
        while self.work > 0:
            self.work -= 1
            found = entry(&self.seen, pair(dot, stack))
            if found[0] == 0:
                items(&self.moves)[move] = True
            elif dot >= size:
                found[0] = 0
                for rule in reversed(range(
                    self.program.grammar.first_rule[dot - size], self.program.grammar.first_rule[dot - size + 1]
                )):
                    found = extended(&self.pending, 3)
                    found[0], found[1], found[2] = self.program.grammar.rules[rule], stack, last
            else:
                found[0], symbol = 0, code[dot]
                if self.program.marks[dot] != NONE:
                    last = self.noted(self.program.marks[dot], last)
                if dot == FINISHED or symbol < 0:
                    found = extended(&self.threads, 2)
                    found[0], found[1] = dot, stack
                    found = extended(&self.moves, 2)
                    found[0], found[1] = source, last
                elif symbol == END:
                    dot, stack = items(&self.stacks)[stack], items(&self.stacks)[stack + 1]
                    if dot != FINISHED and self.program.shows[code[dot - 1]]:
                        last = self.noted(RETURN, last)
                    continue
                else:
                    if code[dot + 1] != END:
                        stack = self.push(dot + 1, stack)
                        last = self.noted(CALL, last) if self.program.shows[symbol] else last
                    dot = size + symbol
                    continue
            if not self.pending.count:
                break
            last = pop(&self.pending)
            stack = pop(&self.pending)
            dot = pop(&self.pending)
        return 0

    cdef int settle(self, int first) except -1:
        """The row of the state whose threads were added from there on."""
        cdef const int32_t* threads = items(&self.threads)
        cdef int count = self.threads.count - first, width = 2 * self.program.letters + 2, k
        cdef uint64_t key = 0
        for k in range(first, first + count):
            key = mix(key + threads[k] + 1)
        cdef int32_t* known = entry(&self.known_states, key)
        cdef int32_t* row = items(&self.states) + known[0]
        if known[0] >= 0 and row[1] - row[0] == count and not memcmp(threads + row[0], threads + first, 4 * count):
            self.threads.count = first
            return known[0]
        known[0], self.work = self.states.count, self.work - width // 16
        row = <int32_t*>memset(extended(&self.states, width), UNKNOWN, 4 * width)
        row[0], row[1] = first, first + count
        if self.states.count + self.threads.count + self.moves.count + self.events.count > ROOM:
            self.work = 0
        return known[0]

    cdef int extend(self, int row, int letter) except -1:
        cdef int first = self.threads.count, move = self.moves.count, low = items(&self.states)[row], k, dot
        append(&self.moves, False)
        clear(&self.seen)
        for k in range(low, items(&self.states)[row + 1], 2):
            dot, self.work = items(&self.threads)[k], self.work - 1
            if dot != FINISHED and self.program.cost_of(~self.program.grammar.code[dot], letter) != NONE:
                self.follow(dot + 1, items(&self.threads)[k + 1], k - low, move)
        k = self.settle(first)
        items(&self.states)[row + 2 * letter + 2], items(&self.states)[row + 2 * letter + 3] = k, move
        return k

    cdef int opening(self, int start) except -1:
        """The move into the first state, after the row of that state."""
        cdef int move = entry(&self.openings, start)[0], first = self.threads.count
        if move < 0:
            if not self.states.count:
                self.settle(0)
            extended(&self.moves, 2)[1] = False
            entry(&self.openings, start)[0] = move = self.moves.count - 1
            clear(&self.seen)
            self.follow(self.program.grammar.size + start, self.push(FINISHED, NONE), NONE, move)
            first = self.settle(first)
            items(&self.moves)[move - 1] = first
        return move

    cdef int parse(self, int start, const int32_t* letters, int length, Ints* out) except -1:
        """An `Outcome`. If it is accepted, `out` has the events."""
        self.work, self.trail.count = WORK + WORK_EACH * <Py_ssize_t>length + 4 * self.program.grammar.size, 0
        cdef int32_t* trail = extended(&self.trail, length + 1)
        trail[0] = self.opening(start)
        cdef Py_ssize_t row = items(&self.moves)[trail[0] - 1], at = 0, thread, event
        cdef const int32_t* states = items(&self.states)
        cdef const int32_t* cell
        cdef int32_t* told
        while at < length and row != DEAD and self.work > 0:
            cell = states + 2 + 2 * within(letters[at], self.program.letters)
            if cell[row] == UNKNOWN:
                if self.extend(row, letters[at]) & 0x3ff == 0:
                    poll()
                states = items(&self.states)
            else:
                at += 1
                trail[at], row = cell[row + 1], cell[row]
        if self.work <= 0:
            self.forget()
            return UNDECIDED
        for thread in range(0, states[row + 1] - states[row], 2):
            if items(&self.threads)[states[row] + thread] == FINISHED:
                break
        else:
            return REJECTED
        cdef const int32_t* moves = items(&self.moves)
        cdef const int32_t* events = items(&self.events)
        for at in range(length + 1 if self.has_costs else 0):
            if moves[trail[at]]:
                return UNDECIDED
        for at in range(length, -1, -1):
            cell = moves + within(trail[at] + 1, self.moves.count)
            thread, event = cell[thread], cell[thread + 1]
            while event != NONE:
                told = extended(out, 2)
                told[0], told[1], event = events[event], at, events[event + 1]
        return ACCEPTED
