"""A draft's table of which production may fill which slot: its live part, and its plain rules.

Productions up to `empty` have no slots. `parts` lists each later one as ~its number, its slots, END.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memchr

from gramga._core.grammar.dotted cimport END

import numpy as np


cdef inline Py_ssize_t next_choice(const uint8_t[:, ::1] table, Py_ssize_t slot, Py_ssize_t start) noexcept nogil:
    """The slot's first production from that one on, or -1."""
    cdef const uint8_t* row = &table[slot, 0]
    cdef const uint8_t* found = <const uint8_t*>memchr(row + start, 1, table.shape[1] - start)
    return found - row if found != NULL else -1


def live(choices, const int32_t[::1] parts not None, int empty):
    """Two boolean arrays: the slots and the productions that take part in deriving a string from slot 0."""
    cdef const uint8_t[:, ::1] table = choices.view(np.uint8)
    slots, productions = np.zeros(table.shape[0], np.uint8), np.zeros(table.shape[1], np.uint8)
    cdef uint8_t[::1] wanted = slots, reached = productions, productive = productions.copy()
    cdef int32_t[::1] starts = np.zeros(table.shape[1], np.int32), pending = np.zeros(table.shape[0], np.int32)
    cdef Py_ssize_t at, slot, choice, production = 0, count = 1
    cdef bint grew = True, is_filled = False
    productive[:empty + 1] = True
    while grew:
        grew = False
        for at in range(parts.shape[0]):
            if parts[at] == END:
                grew |= is_filled
                productive[production] |= is_filled
            elif parts[at] < 0:
                production = ~parts[at]
                starts[production], is_filled = at + 1, not productive[production]
            elif is_filled:
                choice = next_choice(table, parts[at], 0)
                while choice >= 0 and not productive[choice]:
                    choice = next_choice(table, parts[at], choice + 1)
                is_filled = choice >= 0
    wanted[0] = True
    while count:
        count -= 1
        slot = pending[count]
        choice = next_choice(table, slot, 0)
        while choice >= 0:
            if productive[choice] and not reached[choice]:
                reached[choice], at = True, starts[choice]
                while choice > empty and parts[at] != END:
                    wanted[parts[at]], pending[count] = True, parts[at]
                    at, count = at + 1, count + 1
            choice = next_choice(table, slot, choice + 1)
    return slots.view(np.bool_), productions.view(np.bool_)


def plain_code(choices, const int32_t[::1] parts not None, int empty, bint own):
    """Rules with a nonterminal for each distinct row, or for each slot if it must have its `own`; then one for
    each production that has slots.

    Return the code; for each place in it, the slot that stands there and the production whose unit rule it is
    part of; and the number of the rows' nonterminals.
    """
    cdef const uint8_t[:, ::1] table = choices.view(np.uint8)
    cdef const uint8_t[:, ::1] packed = np.packbits(choices, axis=1)
    cdef int32_t[::1] rows = np.empty(table.shape[0], np.int32)
    cdef dict numbers = {}
    cdef list firsts = []
    cdef Py_ssize_t at, slot, choice, size = parts.shape[0]
    for slot in range(table.shape[0]):
        key = slot if own else PyBytes_FromStringAndSize(<const char*>&packed[slot, 0], packed.shape[1])
        rows[slot] = numbers.setdefault(key, len(numbers))
        if rows[slot] == len(firsts):
            firsts.append(slot)
    cdef int offset = len(firsts) - empty - 1
    arrays = np.full((3, size + 3 * np.count_nonzero(choices) + 1), -1, np.int32)
    cdef int32_t[::1] code = arrays[0], slot_at = arrays[1], filler_at = arrays[2]
    for at in range(size):
        if parts[at] == END or parts[at] < 0:
            code[at] = END if parts[at] == END else ~parts[at] + offset
        else:
            code[at], slot_at[at] = rows[parts[at]], parts[at]
    for slot in firsts:
        choice = next_choice(table, slot, 0)
        while choice >= 0:
            at, size = size, size + 2 + (choice != empty)
            code[at], code[at + 1] = rows[slot], ~choice if choice < empty else choice + offset
            code[size - 1] = END
            filler_at[at] = filler_at[at + 1] = filler_at[size - 1] = choice
            choice = next_choice(table, slot, choice + 1)
    slot_at[0] = 0
    return arrays[0, :size], arrays[1, :size], arrays[2, :size], len(firsts)
