"""The batch recogniser's tables: a grammar laid out so that Earley's steps are flat loops.

The steps themselves are in `earley.pxi`, which is compiled once for each instruction set.
"""

from libc.string cimport memset

from gramga._core.grammar.dotted cimport END
from gramga._core.support.lanes cimport has_avx2, highest_bit
from gramga._core.support.runtime cimport release, reserve

import os
from importlib import import_module

KERNEL = "earley_avx2" if has_avx2() and not os.environ.get("GRAMGA_NO_AVX2") else "earley_base"
cdef object kernel = None


cdef Chart new_chart():
    global kernel
    if kernel is None:  # the kernels import this module
        kernel = import_module(f"gramga._core.batch.{KERNEL}").Earley
    return kernel()


cdef inline int bits_for(int count) noexcept nogil:
    return highest_bit(count - 1) + 1 if count > 1 else 0


cdef inline bint skippable(Dotted grammar, int dot) noexcept nogil:
    return 0 <= grammar.code[dot] < END and grammar.nullable[grammar.code[dot]]


cdef inline int group_of(int32_t symbol, int nonterminals) noexcept nogil:
    return symbol if symbol >= 0 else nonterminals


cdef void order_edges(Plan* plan, int32_t* scratch) noexcept nogil:
    """List the left-corner edges so that one sweep predicts everything, unless they have a cycle."""
    cdef int nonterminals = plan.nonterminals, placed = 0, taken = 0, forced = 0, nonterminal, k, parent
    cdef int32_t* children = scratch    # [nonterminal] edges out of it that are not yet listed; -1 once queued
    cdef int32_t* queue = scratch + nonterminals
    cdef Edge* edge = plan.edges + plan.first_corner[nonterminals]
    memset(children, 0, nonterminals * sizeof(int32_t))
    for k in range(plan.first_corner[nonterminals]):
        children[plan.corners[k].head] += plan.corners[k].head != plan.corners[k].symbol
    for nonterminal in range(nonterminals):
        if not children[nonterminal]:
            children[nonterminal], queue[placed] = -1, nonterminal
            placed += 1
    plan.cyclic, plan.edge_count = False, 0
    while taken < nonterminals:
        if taken == placed:
            while children[forced] < 0:
                forced += 1
            plan.cyclic, children[forced], queue[placed] = True, -1, forced
            placed += 1
        nonterminal = queue[taken]
        taken += 1
        for k in range(plan.first_corner[nonterminal], plan.first_corner[nonterminal + 1]):
            parent = plan.corners[k].head
            if parent == nonterminal:
                continue
            if not plan.edge_count or edge.parent != parent or edge.child != nonterminal:
                edge -= 1
                edge.parent, edge.child = parent, nonterminal
                plan.edge_count += 1
            children[parent] -= 1
            if not children[parent]:
                children[parent], queue[placed] = -1, parent
                placed += 1
    plan.edges = edge


cdef class Chart:
    """Load `grammar`, call `lay_out`, then `parse` any number of blocks. For one thread at a time."""

    def __cinit__(self):
        self.grammar = Dotted()

    def __dealloc__(self):
        release(&self.plan_buffer)
        release(&self.cell_buffer)
        release(&self.mark_buffer)
        release(&self.column_buffer)
        release(&self.mask_buffer)
        release(&self.entry_buffer)
        release(&self.row_buffer)
        release(&self.dense_buffer)
        release(&self.late_buffer)
        release(&self.expected_buffer)

    cdef int lay_out(self, int length) except -1 nogil:
        """Plan the analysed grammar for strings of up to `length` symbols."""
        cdef Plan* plan = &self.plan
        cdef const int32_t* code = self.grammar.code
        cdef const int32_t* head = self.grammar.head
        cdef int size = self.grammar.size, nonterminals = self.grammar.nonterminals, dot, k, group, slot
        cdef size_t fixed = (7 * <size_t>size + 4 * <size_t>nonterminals + 8) * sizeof(int32_t)
        cdef int32_t* reach = <int32_t*>reserve(&self.plan_buffer, fixed)
        cdef size_t corners = 0, widest = 0
        cdef bint leading = False
        cdef Corner* corner

        # reach[dot]: the last dotted rule that an item at `dot` stands for, past nullable symbols.
        for dot in range(size - 1, -1, -1):
            reach[dot] = reach[dot + 1] if skippable(self.grammar, dot) else dot
            if head[dot] < 0:
                for k in range(dot + 1, reach[dot + 1] + 1):
                    corners += reach[k + 1] - k if code[k] != END else 0
        reach = <int32_t*>reserve(&self.plan_buffer, fixed + corners * (sizeof(Corner) + sizeof(Edge)))
        plan.targets = <Target*>(reach + size)
        plan.slots = <Slot*>(plan.targets + size)
        plan.first_corner = <int32_t*>(plan.slots + size)
        cdef int32_t* first_slot = plan.first_corner + nonterminals + 3
        cdef int32_t* scratch = first_slot + nonterminals + 3
        plan.corners = <Corner*>(<char*>reach + fixed)
        plan.edges = <Edge*>(plan.corners + corners)

        memset(plan.first_corner, 0, 2 * (<size_t>nonterminals + 3) * sizeof(int32_t))
        for dot in range(size):
            if head[dot] < 0:
                leading = True
            elif code[dot] != END:
                group = group_of(code[dot], nonterminals)
                if leading:
                    plan.first_corner[group + 2] += reach[dot + 1] - dot
                    leading = reach[dot] > dot
                if head[dot - 1] >= 0:
                    first_slot[group + 2] += 1
                    widest += reach[dot + 1] - dot
        for group in range(nonterminals + 1):
            plan.first_corner[group + 2] += plan.first_corner[group + 1]
            first_slot[group + 2] += first_slot[group + 1]

        plan.nonterminals, plan.empty = nonterminals, self.grammar.nullable[0]
        plan.head_bits, plan.origin_bits = bits_for(nonterminals), bits_for(length + 1)
        cdef size_t first_item = ((<size_t>length + 1 << plan.head_bits) + 63) & ~<size_t>63
        cdef size_t first_scan = first_item + (<size_t>first_slot[nonterminals + 1] << plan.origin_bits)
        # The items that await terminals start on a word of marks of their own.
        cdef int padding = (-first_scan & 63) >> plan.origin_bits
        cdef size_t cells = first_item + (<size_t>first_slot[nonterminals + 2] + padding << plan.origin_bits)
        reserve(&self.cell_buffer, cells * sizeof(lanes))
        reserve(&self.mark_buffer, (cells // 64 + 1) * sizeof(uint64_t))
        reserve(&self.entry_buffer, widest * sizeof(int32_t))
        plan.first_item, plan.first_scan = first_item, first_scan + (padding << plan.origin_bits)
        plan.cells, plan.widest = cells, widest

        for dot in range(size):
            if code[dot] == END:
                plan.targets[dot] = Target(head[dot], plan.head_bits)
            elif head[dot] >= 0 and head[dot - 1] >= 0:
                group = group_of(code[dot], nonterminals)
                slot = first_slot[group + 1]
                first_slot[group + 1] += 1
                plan.slots[slot] = Slot(code[dot], dot + 1, reach[dot + 1])
                slot += padding if group == nonterminals else 0
                plan.targets[dot] = Target(first_item + (slot << plan.origin_bits), 0)
        plan.scan_padding = padding

        for dot in range(size):
            if head[dot] < 0:
                leading = True
            elif leading and code[dot] != END:
                group = group_of(code[dot], nonterminals)
                for k in range(dot + 1, reach[dot + 1] + 1):
                    corner = &plan.corners[plan.first_corner[group + 1]]
                    corner.head, corner.symbol, corner.target = head[dot], code[dot], plan.targets[k]
                    plan.first_corner[group + 1] += 1
                leading = reach[dot] > dot
        order_edges(plan, scratch)
        self.work += 4 * size
        return 0

    cdef int parse(self, Block block) except -1 nogil:
        """Recognise the block's strings. Return 0 if it gave up, else 1."""
        with gil:
            raise NotImplementedError

    cdef int64_t prefix_sum(self, const lanes* strings) noexcept nogil:
        """The sum of those strings' viable prefix lengths."""

    cdef double choice_bits(
        self, int terminals, const lanes* steps, const lanes* only, const lanes* strings
    ) noexcept nogil:
        """The bits that spell those strings, if each step picks evenly among what may come next.

        `steps[position]` says which strings pay for that position. With `only`, laid out like `expected`,
        a step picks among just those options and one more. Needs `track_expected`.
        """
