"""The cheapest derivation of a string under any grammar, and of several such, the first.

It is Earley's chart, settled in Knuth's order (Nederhof, 2003): short spans first, then low costs, then by `ranks`,
which put an item after those that it can come from. A cause is settled before its item, so a derivation is finite
even if the grammar has cycles.
"""

cimport cython
from libc.stdint cimport uint64_t

from gramga._core.grammar.dotted cimport END
from gramga._core.support.containers cimport append, clear, entry, extended, filled, items, pop
from gramga._core.support.runtime cimport POLL_WORK, poll, release, reserve, within
from gramga._core.trees.program cimport ACCEPTED, CALL, NONE, REJECTED, RETURN

from gramga.errors import LimitError

cdef enum:
    OPEN = -2
    END_BIT = 255  # a letter's bit is its remainder by this

LAST_BIT = END_BIT


cdef inline bint precedes(const Turn* first, const Turn* second) noexcept:
    if first.origin != second.origin:
        return first.origin > second.origin
    return first.cost < second.cost if first.cost != second.cost else first.rank < second.rank


@cython.final
cdef class Chart:
    """`ahead[dot]` has a bit for each letter that may come next, which keeps most right recursion linear."""

    def __cinit__(self, Program program not None, ranks, ahead):
        self.program, self.ranks, self.ahead = program, ranks, ahead

    def __dealloc__(self):
        release(&self.item_buffer)
        release(&self.goal_buffer)
        release(&self.heap)
        release(&self.goal_of.buffer)
        release(&self.scanned.buffer)
        release(&self.pending.buffer)
        release(&self.seen.buffer)

    cdef inline Item* item(self, int index) noexcept:
        return <Item*>self.item_buffer.data + within(index, self.item_count)

    cdef inline Goal* goal(self, int index) noexcept:
        return <Goal*>self.goal_buffer.data + within(index, self.goal_count)

    cdef int queue(self, int index) except -1:
        cdef Item* item = self.item(index)
        cdef Turn turn = Turn(self.goal(item.goal).position, self.ranks[item.dot], index, item.cost)
        cdef Turn* heap = <Turn*>reserve(&self.heap, (<size_t>self.waiting + 1) * sizeof(Turn))
        cdef int at = self.waiting
        while at and precedes(&turn, &heap[(at - 1) // 2]):
            heap[at], at = heap[(at - 1) // 2], (at - 1) // 2
        heap[at] = turn
        self.waiting += 1
        return 0

    cdef int next_turn(self) noexcept:
        cdef Turn* heap = <Turn*>self.heap.data
        cdef int index = heap[0].item, at = 0, below = 1
        self.waiting -= 1
        while below < self.waiting:
            below += below + 1 < self.waiting and precedes(&heap[below + 1], &heap[below])
            if not precedes(&heap[below], &heap[self.waiting]):
                break
            heap[at], at, below = heap[below], below, 2 * below + 1
        heap[at] = heap[self.waiting]
        return index

    cdef bint is_earlier(self, int first, int second) except -1:
        """Of two items that differ only in their ends, whether the first takes an earlier rule where they part."""
        cdef Item* asked = self.item(first)
        cdef int rival = second
        cdef Item* one = asked
        while one.dot == self.item(second).dot and one.rival >> 1 != second:
            self.work += 1
            if one.before != self.item(second).before:
                one, second = self.item(one.before), self.item(second).before
            else:
                one, second = self.item(one.child), self.item(second).child
        asked.rival = rival << 1 | (one.rival & 1 if one.rival >> 1 == second else one.dot < self.item(second).dot)
        return asked.rival & 1

    cdef int offer(self, int dot, int goal, int before, int child, int64_t cost) except -1:
        self.work += 1
        if dot < self.program.grammar.size and not self.ahead[dot, self.next_bit >> 3] >> (self.next_bit & 7) & 1:
            return 0
        cdef int32_t* known = entry(&self.seen, <uint64_t>dot << 32 | <uint64_t>goal)
        cdef Item* item
        if known[0] < 0:
            reserve(&self.item_buffer, (<size_t>self.item_count + 1) * sizeof(Item))
            known[0] = self.item_count
            self.item_count += 1
        else:
            item = self.item(known[0])
            if item.sibling != OPEN or cost > item.cost:
                return 0
            if cost == item.cost:
                if self.is_earlier(child, item.child) if before == NONE else self.is_earlier(before, item.before):
                    item.before, item.child = before, child
                return 0
        self.item(known[0])[0] = Item(dot, goal, before, child, OPEN, NONE, cost)
        return self.queue(known[0])

    cdef int advance(self, int index, int child) except -1:
        cdef Item* item = self.item(index)
        return self.offer(item.dot + 1, item.goal, index, child, item.cost + self.item(child).cost)

    cdef int predict(self, int nonterminal, int position) except -1:
        cdef int goal = items(&self.goal_of)[nonterminal], rule, dot
        if goal != NONE and self.goal(goal).position == position:
            return goal
        reserve(&self.goal_buffer, (<size_t>self.goal_count + 1) * sizeof(Goal))
        items(&self.goal_of)[nonterminal] = goal = self.goal_count
        self.goal_count += 1
        self.goal(goal)[0] = Goal(position, NONE, NONE)
        cdef const int32_t* first_rule = self.program.grammar.first_rule
        for rule in range(first_rule[nonterminal], first_rule[nonterminal + 1]):
            dot = self.program.grammar.rules[rule]
            self.offer(dot, goal, NONE, NONE, self.program.costs[dot])
        return goal

    cdef int tell(self, int index, int position, Ints* out) except -1:
        """The events of a finished nonterminal, from right to left."""
        cdef int size = self.program.grammar.size, event
        cdef Py_ssize_t steps = 16 * <Py_ssize_t>self.item_count + (1 << 24)  # only empty items can be told twice
        cdef int32_t* told
        cdef Item* item
        self.pending.count = 0
        append(&self.pending, index)
        while self.pending.count:
            index, event, steps = pop(&self.pending), RETURN, steps - 1
            if steps % POLL_WORK == 0:
                poll()
            if not steps:
                raise LimitError("the tree has too many nodes that derive nothing; simplify the grammar")
            item = self.item(index if index >= 0 else 0)
            if index == NONE:
                event = CALL
            elif item.dot >= size:
                if self.program.shows[item.dot - size]:
                    append(&self.pending, NONE)
                append(&self.pending, item.child)
                if not self.program.shows[item.dot - size]:
                    continue
            elif item.before == NONE:
                event = self.program.marks[item.dot]
                if event == NONE:
                    continue
            else:
                append(&self.pending, item.before)
                if item.child == NONE:
                    position -= 1
                else:
                    append(&self.pending, item.child)
                continue
            told = extended(out, 2)
            told[0], told[1] = event, position
        return 0

    cdef int parse(self, int start, const int32_t* letters, int length, Ints* out) except -1:
        """An `Outcome`. If it is accepted, `out` has the events."""
        cdef int size = self.program.grammar.size, whole = NONE, position, index, symbol, other, cost
        cdef Item item
        self.item_count = self.goal_count = self.waiting = self.scanned.count = 0
        filled(&self.goal_of, self.program.grammar.nonterminals, NONE)
        for position in range(length + 1):
            self.next_bit = letters[position] % END_BIT if position < length else END_BIT
            clear(&self.seen)
            if position == 0:
                self.predict(start, 0)
            while self.scanned.count:
                cost = pop(&self.scanned)
                index = pop(&self.scanned)
                item = self.item(index)[0]
                self.offer(item.dot + 1, item.goal, index, NONE, item.cost + cost)
            if not self.waiting:
                return REJECTED
            while self.waiting:
                index = self.next_turn()
                item = self.item(index)[0]
                if item.sibling != OPEN:
                    continue
                self.item(index).sibling = NONE
                symbol = self.program.grammar.code[item.dot] if item.dot < size else END
                if item.dot >= size:
                    whole = index if item.goal == 0 and position == length else whole
                    if self.goal(item.goal).position == position:
                        self.goal(item.goal).empty = index
                    other = self.goal(item.goal).waiting
                    while other != NONE:
                        self.advance(other, index)
                        other = self.item(other).sibling
                elif symbol == END:
                    self.offer(size + self.program.grammar.head[item.dot], item.goal, NONE, index, item.cost)
                elif symbol >= 0:
                    other = self.predict(symbol, position)
                    self.item(index).sibling, self.goal(other).waiting = self.goal(other).waiting, index
                    if self.goal(other).empty != NONE:
                        self.advance(index, self.goal(other).empty)
                elif position < length:
                    cost = self.program.cost_of(~symbol, letters[position])
                    if cost != NONE:
                        append(&self.scanned, index)
                        append(&self.scanned, cost)
                if self.work > POLL_WORK // 16:
                    self.work = 0
                    poll()
        if whole == NONE:
            return REJECTED
        self.tell(whole, length, out)
        return ACCEPTED
