"""One derivation of a member. The recognisers forget how an item arose; this chart keeps one cause.

A cause is older than its item or covers less of the string, so the derivation is finite even if the grammar has
cycles.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint64_t

from gramga._core.support.containers cimport Ints, Table, append, clear, entry, filled, items, pop
from gramga._core.grammar.dotted cimport END, Dotted
from gramga._core.support.rng cimport mix
from gramga._core.support.runtime cimport Buffer, poll, release, reserve, within
from gramga._core.grammar.sources cimport Packed

import numpy as np

cdef enum:
    NONE = -1       # as `child`: the dot moved over a terminal or an empty nonterminal
    SHORTCUT = -2   # as `before`: the top of a Leo chain, whose foot is `child`
    UNKNOWN = -3

cdef struct Item:
    int32_t dot
    int32_t goal        # the prediction that this rule serves
    int32_t before      # the item with the dot one place to the left
    int32_t child       # the finished item that moved the dot
    int32_t sibling     # the next item that awaits the same goal
    int32_t causes      # how many its cause was drawn from

cdef struct Goal:       # a nonterminal predicted at a position
    int32_t position
    int32_t waiting     # the latest item that awaits it
    int32_t top         # the last link of its Leo chain: NONE, or UNKNOWN until first needed


@cython.final
cdef class Parser:
    cdef Dotted grammar
    cdef Buffer item_buffer, goal_buffer
    cdef int item_count, goal_count
    cdef Ints goal_of, scanned, stack, pending, uses
    cdef Table seen
    cdef int position
    cdef int turn  # 0 keeps each item's first cause; any other draws one evenly

    def __cinit__(self, Packed grammar not None):
        self.grammar = Dotted()
        grammar.load(self.grammar)
        self.grammar.index_rules()

    def __dealloc__(self):
        release(&self.item_buffer)
        release(&self.goal_buffer)
        release(&self.goal_of.buffer)
        release(&self.scanned.buffer)
        release(&self.stack.buffer)
        release(&self.pending.buffer)
        release(&self.uses.buffer)
        release(&self.seen.buffer)

    cdef inline Item* item(self, int index) noexcept nogil:
        return <Item*>self.item_buffer.data + within(index, self.item_count)

    cdef inline Goal* goal(self, int index) noexcept nogil:
        return <Goal*>self.goal_buffer.data + within(index, self.goal_count)

    cdef int new_item(self, int dot, int goal, int before, int child) except -1 nogil:
        reserve(&self.item_buffer, (<size_t>self.item_count + 1) * sizeof(Item))
        self.item_count += 1
        self.item(self.item_count - 1)[0] = Item(dot, goal, before, child, NONE, 1)
        return self.item_count - 1

    cdef int advance(self, int index, int before, int child) except -1 nogil:
        cdef Item item = self.item(index)[0]
        cdef int32_t* known = entry(&self.seen, <uint64_t>item.dot << 32 | <uint64_t>item.goal)
        if known[0] < 0:
            known[0] = self.new_item(item.dot + 1, item.goal, before, child)
        elif self.turn and child != NONE:
            self.offer(self.item(known[0]), known[0], before, child)
        return 0

    cdef void offer(self, Item* item, int index, int before, int child) noexcept nogil:
        cdef int start = self.goal(item.goal).position
        cdef uint64_t draw
        if child < index or self.goal(self.item(child).goal).position > start:
            item.causes += 1
            # Successive strings take turns, which is far less noisy than separate draws.
            draw = self.turn + mix(<uint64_t>self.position << 42 | <uint64_t>start << 21 | item.causes)
            if draw % item.causes == 0:
                item.before, item.child = before, child

    cdef int predict(self, int nonterminal, int lookahead) except -1 nogil:
        cdef int rule, dot
        reserve(&self.goal_buffer, (<size_t>self.goal_count + 1) * sizeof(Goal))
        items(&self.goal_of)[nonterminal] = self.goal_count
        self.goal_count += 1
        self.goal(self.goal_count - 1)[0] = Goal(self.position, NONE, UNKNOWN if self.goal_count > 1 else NONE)
        for rule in range(self.grammar.first_rule[nonterminal], self.grammar.first_rule[nonterminal + 1]):
            dot = self.grammar.rules[rule]
            if self.grammar.code[dot] >= 0 or self.grammar.code[dot] == lookahead:
                self.new_item(dot, self.goal_count - 1, NONE, NONE)
        return 0

    cdef int chain_top(self, int goal) except -3 nogil:
        """Follow goals that only the end of one rule awaits. Each such link leads to an older goal."""
        cdef int link, top
        self.stack.count = 0
        while self.goal(goal).top == UNKNOWN:
            link = self.goal(goal).waiting
            if self.item(link).sibling != NONE or self.grammar.code[self.item(link).dot + 1] != END:
                self.goal(goal).top = NONE
            else:
                append(&self.stack, goal)
                goal = self.item(link).goal
        top = self.goal(goal).top
        while self.stack.count:
            goal = pop(&self.stack)
            top = self.goal(goal).top = self.goal(goal).waiting if top == NONE else top
        return top

    cdef int run(self, const int32_t* string, Py_ssize_t length) except -2 nogil:
        """Return the finished item for the whole string, or NONE."""
        cdef int position, index = 0, first_goal = 0, whole = NONE, lookahead, symbol, other
        cdef int32_t* goal_of = filled(&self.goal_of, self.grammar.nonterminals, NONE)
        cdef Item item
        self.item_count = self.goal_count = 0
        for position in range(length + 1):
            self.position = position
            lookahead, whole = ~string[position] if position < length else 0, NONE
            if position == 0:
                self.predict(0, lookahead)
            while index < self.item_count:
                item = self.item(index)[0]
                symbol = self.grammar.code[item.dot]
                if symbol == END:
                    whole = index if item.goal == 0 and whole == NONE else whole
                    if item.goal < first_goal and self.chain_top(item.goal) != NONE:
                        self.advance(self.goal(item.goal).top, SHORTCUT, index)
                    elif item.goal < first_goal:
                        other = self.goal(item.goal).waiting
                        while other != NONE:
                            self.advance(other, other, index)
                            other = self.item(other).sibling
                elif symbol >= 0:
                    if goal_of[symbol] < first_goal:
                        self.predict(symbol, lookahead)
                    self.item(index).sibling = self.goal(goal_of[symbol]).waiting
                    self.goal(goal_of[symbol]).waiting = index
                    if self.grammar.nullable[symbol]:
                        self.advance(index, index, NONE)
                elif symbol == lookahead:
                    append(&self.scanned, index)
                index += 1
                if index & 4095 == 0:
                    poll()
            clear(&self.seen)
            first_goal = self.goal_count
            while self.scanned.count:
                other = pop(&self.scanned)
                self.advance(other, other, NONE)
        return whole

    cdef int note_use(self, int string, int site, int rule) except -1 nogil:
        append(&self.uses, string)
        append(&self.uses, site)
        return append(&self.uses, rule)

    cdef int unfolded(self, int index) except -1 nogil:
        """The item, with the links that a shortcut skipped made real."""
        if self.item(index).before != SHORTCUT:
            return index
        index = self.item(index).child
        cdef int top = self.goal(self.item(index).goal).top, link = NONE
        while link != top:
            link = self.goal(self.item(index).goal).waiting
            index = self.new_item(self.item(link).dot + 1, self.item(link).goal, link, index)
        return index


def rule_uses(Packed grammar not None, corpus, const int64_t[::1] chosen):
    """A row for each step of one leftmost derivation of each chosen member: (place in `chosen`, site, rule).

    A site is the place in the code of the nonterminal that the node stands for, or 0 for the root. A rule is
    the place of its END, or if the node is empty, the length of the code plus the nonterminal. The corpus
    must be over the grammar's terminals.

    Where a member has several derivations, one is drawn. The second array has the bits of each member's draw.
    """
    cdef const int32_t[::1] codes = corpus.codes
    cdef const int64_t[::1] offsets = corpus.offsets
    cdef const int32_t* text = &codes[0] if codes.shape[0] else NULL
    cdef Parser parser = Parser(grammar)
    cdef int size = parser.grammar.size, k, index, site
    cdef Item item
    cdef double[::1] drawn = np.zeros(chosen.shape[0])
    with nogil:
        for k in range(chosen.shape[0]):
            parser.turn = k + 1
            index = parser.run(text + offsets[chosen[k]], offsets[chosen[k] + 1] - offsets[chosen[k]])
            if index != NONE:
                append(&parser.pending, index)
                append(&parser.pending, 0)
            while parser.pending.count:
                site = pop(&parser.pending)
                index = pop(&parser.pending)
                if index == NONE:
                    parser.note_use(k, site, size + parser.grammar.code[site])
                    continue
                if parser.item(index).before == SHORTCUT:
                    drawn[k] += log2(parser.item(index).causes)
                index = parser.unfolded(index)
                item = parser.item(index)[0]
                parser.note_use(k, site, item.dot if item.before != NONE else size)
                while item.before != NONE:
                    if item.causes > 1:
                        drawn[k] += log2(item.causes)
                    if parser.grammar.code[item.dot - 1] >= 0:
                        append(&parser.pending, item.child)
                        append(&parser.pending, item.dot - 1)
                    item = parser.item(item.before)[0]
    rows = (<char*>reserve(&parser.uses.buffer, 0))[:parser.uses.count * sizeof(int32_t)]
    return np.frombuffer(rows, np.int32).reshape(-1, 3), np.asarray(drawn)
