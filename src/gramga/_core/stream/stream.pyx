"""Earley's algorithm for one long string, on the cached states of `Automaton`.

An origin is a place where a goal was predicted. Origins are bits, so an ambiguous grammar handles 64 at
once, and they are numbered like a stack, so that those above the highest live one are reused.
"""

cimport cython
from libc.string cimport memcpy

from gramga._core.stream.automaton cimport FINISHED, KNOWN, NONE, ONE_MOVE, Move, Step, state_of, step_of
from gramga._core.support.containers cimport append, clear, entry, filled, items
from gramga._core.support.lanes cimport highest_bit, lowest_bit
from gramga._core.support.runtime cimport POLL_WORK, poll, release, reserve, within


cdef inline Items* listed(const ItemList* target) noexcept nogil:
    return <Items*>target.buffer.data


cdef inline Items* resize(ItemList* target, Py_ssize_t count) except NULL nogil:
    reserve(&target.buffer, count * sizeof(Items))
    target.count = count
    return listed(target)


cdef inline int push(ItemList* target, Items item) except -1 nogil:
    resize(target, target.count + 1)
    listed(target)[target.count - 1] = item
    return 0


cdef inline Items single(int state, int origin) noexcept nogil:
    return Items(state, origin >> 6, 1ULL << (origin & 63))


cdef inline bint is_single(const Items* item) noexcept nogil:
    return not item.origins & (item.origins - 1)


cdef inline int merge(Stream stream, const Items* item, uint64_t* resumed) except -1 nogil:
    """Add items to the column, and queue the origins whose goals they newly complete."""
    cdef int32_t* place = entry(&stream.places, <uint64_t>item.state << 32 | <uint64_t>item.word)
    if place[0] < 0:
        place[0] = stream.column.count
        push(&stream.column, item[0])
    else:
        listed(&stream.column)[within(place[0], stream.column.count)].origins |= item.origins
    cdef uint64_t fresh = item.origins & ~resumed[item.word]
    if fresh and state_of(stream.automaton, item.state).finished:
        resumed[item.word] |= fresh
        push(&stream.pending, Items(NONE, item.word, fresh))
    return 0


@cython.final
cdef class Stream:
    """For one thread at a time. After an error, `restart` before any other call."""

    def __cinit__(self, Automaton automaton not None):
        self.automaton = automaton

    def __dealloc__(self):
        release(&self.scanned.buffer)
        release(&self.column.buffer)
        release(&self.waiting.buffer)
        release(&self.pending.buffer)
        release(&self.first_waiting.buffer)
        release(&self.new_origins.buffer)
        release(&self.resumed)
        release(&self.places.buffer)

    cdef int restart(self) except -1 nogil:
        self.position = self.waiting.count = self.scanned.count = 0
        filled(&self.first_waiting, 2, 0)  # origin 0 awaits the start symbol, and nothing goes on after it
        return push(&self.scanned, single(self.automaton.start(0), 0))

    cdef int copy_from(self, Stream other) except -1 nogil:
        cdef Py_ssize_t scanned = other.scanned.count, waiting = other.waiting.count
        cdef Py_ssize_t origins = other.first_waiting.count
        self.position = other.position
        memcpy(resize(&self.scanned, scanned), listed(&other.scanned), scanned * sizeof(Items))
        if waiting:
            memcpy(resize(&self.waiting, waiting), listed(&other.waiting), waiting * sizeof(Items))
        memcpy(filled(&self.first_waiting, origins, 0), items(&other.first_waiting), origins * sizeof(int32_t))
        return 0

    cdef int complete(self) except -1 nogil:
        """Fill `column` from `scanned`. Return whether the start symbol is complete."""
        cdef uint64_t* resumed = <uint64_t*>reserve(&self.resumed, self.first_waiting.count // 8 + 8)
        cdef const int32_t* first_waiting = items(&self.first_waiting)
        cdef Py_ssize_t k, origin, done = 0
        cdef Items finished
        clear(&self.places)
        self.column.count = self.pending.count = 0
        try:
            for k in range(self.scanned.count):
                merge(self, &listed(&self.scanned)[k], resumed)
            while done < self.pending.count:
                finished = listed(&self.pending)[done]
                done += 1
                while finished.origins:
                    origin = within(64 * finished.word + lowest_bit(finished.origins), self.first_waiting.count - 1)
                    finished.origins &= finished.origins - 1
                    for k in range(first_waiting[origin], first_waiting[origin + 1]):
                        merge(self, &listed(&self.waiting)[within(k, self.waiting.count)], resumed)
                    self.work += 4 * (first_waiting[origin + 1] - first_waiting[origin])
                if self.work > POLL_WORK:
                    self.work = 0
                    poll()
            return resumed[0] & 1
        finally:
            for k in range(self.column.count):
                resumed[listed(&self.column)[k].word] = 0

    cdef int is_complete(self) except -1 nogil:
        return self.complete() or (not self.position and self.automaton.grammar.nullable[0])

    cdef int scan(self, int terminal) except -1 nogil:
        """Move `column` over the terminal into `scanned`. If nothing moves, return 0 and change nothing."""
        cdef const Step* step
        cdef const Move* move
        cdef Items item
        cdef Py_ssize_t k, m, top = -1
        cdef int32_t* place
        for k in range(self.column.count):
            item = listed(&self.column)[k]
            if step_of(self.automaton, item.state, terminal).kind >= ONE_MOVE:
                top = max(top, 64 * item.word + highest_bit(item.origins))
        if top < 0:
            return 0
        self.work += 8 * self.column.count
        self.first_waiting.count, self.scanned.count, self.pending.count = top + 2, 0, 0
        self.new_origins.count = 0
        clear(&self.places)
        for k in range(self.column.count):
            item = listed(&self.column)[k]
            step = step_of(self.automaton, item.state, terminal)
            for m in range(step.first, step.first + step.kind // ONE_MOVE):
                move = <Move*>items(&self.automaton.moves) + m
                if move.resume == NONE:
                    push(&self.scanned, Items(move.next, item.word, item.origins))
                    continue
                place = entry(&self.places, move.next)
                if place[0] < 0:
                    place[0] = self.first_waiting.count - 1
                    push(&self.scanned, single(move.next, place[0]))
                    append(&self.first_waiting, 0)
                items(&self.first_waiting)[place[0] + 1] += 1
                append(&self.new_origins, place[0])
                push(&self.pending, Items(move.resume, item.word, item.origins))

        # Each new origin has its count; turn those into starts, which filing moves on to the ends.
        cdef int32_t* first_waiting = items(&self.first_waiting)
        m = first_waiting[top + 1]
        for k in range(top + 2, self.first_waiting.count):
            first_waiting[k], m = m, m + first_waiting[k]
        cdef Items* waiting = resize(&self.waiting, m)
        for k in range(self.pending.count):
            place = &first_waiting[items(&self.new_origins)[k] + 1]
            waiting[within(place[0], m)] = listed(&self.pending)[k]
            place[0] += 1
        return 1

    cdef Py_ssize_t read_alone(self, const int32_t* terminals, Py_ssize_t count) except -1 nogil:
        """Read as a pushdown automaton for as long as just one item can move, and return how far."""
        cdef Items* only = listed(&self.scanned)
        cdef int state = only.state, origin = 64 * only.word + lowest_bit(only.origins)
        cdef int other, other_origin, chosen_origin = 0, terminal, kinds
        cdef int32_t* first_waiting = items(&self.first_waiting)
        cdef const Items* caller
        cdef const Step* step
        cdef Py_ssize_t at = 0, end
        cdef Move move
        while at < count:
            terminal = within(terminals[at], self.automaton.width)
            step = step_of(self.automaton, state, terminal)
            move, chosen_origin = step.move, origin
            if step.kind != KNOWN + ONE_MOVE:
                other_origin, kinds = origin, step.kind // ONE_MOVE
                while step.kind & FINISHED and other_origin and kinds < 2:
                    end = first_waiting[other_origin + 1]
                    caller = &listed(&self.waiting)[within(end - 1, self.waiting.count)]
                    if end - first_waiting[other_origin] > 1 or not is_single(caller):
                        kinds = 2
                        break
                    other, other_origin = caller.state, 64 * caller.word + lowest_bit(caller.origins)
                    step = step_of(self.automaton, other, terminal)
                    if step.kind >= ONE_MOVE:
                        move, chosen_origin, kinds = step.move, other_origin, kinds + step.kind // ONE_MOVE
                if kinds != 1:
                    break
            state, origin = move.next, chosen_origin
            if move.resume != NONE:
                self.first_waiting.count, self.waiting.count = origin + 2, first_waiting[origin + 1]
                push(&self.waiting, single(move.resume, origin))
                append(&self.first_waiting, self.waiting.count)
                first_waiting = items(&self.first_waiting)
                origin += 1
            at += 1
        only[0] = single(state, origin)
        return at

    cdef Py_ssize_t read(self, const int32_t* terminals, Py_ssize_t count) except -1 nogil:
        """Read terminals up to the first that cannot come next, and return how many were read."""
        cdef Py_ssize_t at = 0, run
        while at < count:
            if self.scanned.count == 1 and is_single(listed(&self.scanned)):
                run = self.read_alone(terminals + at, min(count - at, <Py_ssize_t>POLL_WORK))
                at += run
                self.work += run
            if self.work > POLL_WORK:
                self.work = 0
                poll()
            if at < count:
                self.complete()
                if not self.scan(within(terminals[at], self.automaton.width)):
                    break
                at += 1
        self.position += at
        return at
