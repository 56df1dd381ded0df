"""Inside and outside charts of one string, for a grammar of any size. The string need not be a member."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from gramga._core.grammar.dotted cimport END
from gramga._core.grammar.sources cimport Packed
from gramga._core.support.lanes cimport lowest_bit
from gramga._core.support.runtime cimport poll, within

import numpy as np


cdef inline bint add_to(uint64_t* target, const uint64_t* source, int words) noexcept nogil:
    """Return whether the target grew."""
    cdef uint64_t gained = 0
    cdef int k
    for k in range(words):
        gained |= source[k] & ~target[k]
        target[k] |= source[k]
    return gained != 0


@cython.final
cdef class Charts:
    """A set of positions is `words` words of bits. Symbol s has row `s + terminals`, so terminals come first."""

    cdef const int32_t[::1] code
    cdef uint64_t[:, :, ::1] inside     # [row, i] each j such that the symbol derives string[i:j]
    cdef uint64_t[:, :, ::1] outside    # [row, i] each j such that the start derives string[:i] symbol string[j:]
    cdef uint64_t[:, ::1] reached       # [dotted rule] where the symbols before the dot can end
    cdef uint64_t[:, ::1] wanted        # two sets: where the symbols after a dot can start
    cdef int terminals, positions, words

    cdef int read_rule(self, int head, int start) noexcept nogil:
        """Fill `reached` for the rule, as far as it is not empty. Return the last dot that was filled."""
        cdef int dot = head + 1, k
        cdef uint64_t bits
        cdef bint alive = True
        memset(&self.reached[dot, 0], 0, 8 * self.words)
        self.reached[dot, start >> 6] = 1ULL << (start & 63)
        while alive and self.code[dot] != END:
            memset(&self.reached[dot + 1, 0], 0, 8 * self.words)
            alive = False
            for k in range(self.words):
                bits = self.reached[dot, k]
                while bits:
                    alive |= add_to(
                        &self.reached[dot + 1, 0],
                        &self.inside[self.code[dot] + self.terminals, 64 * k + lowest_bit(bits), 0],
                        self.words,
                    )
                    bits &= bits - 1
            dot += alive
        return dot

    cdef bint pass_down(self, int head, int start, int end) noexcept nogil:
        """Give the rule's symbols their outside spans. Return whether any at `start` grew."""
        cdef uint64_t* after = &self.wanted[0, 0]
        cdef uint64_t* before = &self.wanted[1, 0]
        cdef int last = self.read_rule(head, start), dot, row, at, k
        cdef bint grew = False
        memcpy(after, &self.outside[self.code[head] + self.terminals, start, 0], 8 * self.words)
        for dot in range(end - 1, head, -1):
            row = self.code[dot] + self.terminals
            memset(before, 0, 8 * self.words)
            for at in range(start, self.positions if dot > head + 1 else start + 1):
                if dot <= last and self.reached[dot, at >> 6] >> (at & 63) & 1:
                    grew |= add_to(&self.outside[row, at, 0], after, self.words) and at == start
                for k in range(self.words):
                    before[at >> 6] |= <uint64_t>(self.inside[row, at, k] & after[k] != 0) << (at & 63)
            before, after = after, before
        return grew

    cdef int fill(self, const int32_t[::1] ends) except -1 nogil:
        cdef int start, rule, head, k
        cdef uint64_t needed
        cdef bint grew
        for start in range(self.positions - 1, -1, -1):
            grew = True
            while grew:
                grew, head = False, 0
                for rule in range(ends.shape[0]):
                    if self.read_rule(head, start) == ends[rule]:
                        grew |= add_to(
                            &self.inside[self.code[head] + self.terminals, start, 0],
                            &self.reached[within(ends[rule], self.code.shape[0]), 0],
                            self.words,
                        )
                    head = ends[rule] + 1
            poll()
        for start in range(self.positions):
            grew = True
            while grew:
                grew, head = False, 0
                for rule in range(ends.shape[0]):
                    needed = 0
                    for k in range(self.words):
                        needed |= self.outside[self.code[head] + self.terminals, start, k]
                    if needed:
                        grew |= self.pass_down(head, start, ends[rule])
                    head = ends[rule] + 1
            poll()
        return 0


def inside_outside(Packed grammar not None, const int32_t[::1] string not None):
    """Two boolean arrays, indexed [nonterminal, i, j]. The string holds numbers of the grammar's terminals."""
    cdef Charts charts = Charts()
    cdef int length = string.shape[0], at
    code = np.frombuffer(grammar.code, np.int32)
    charts.code, charts.terminals = code, len(grammar.terminals)
    charts.positions, charts.words = length + 1, length // 64 + 1
    both = np.zeros((2, charts.terminals + grammar.nonterminals, charts.positions, charts.words), "<u8")
    charts.inside, charts.outside = both
    charts.reached, charts.wanted = (np.zeros((rows, charts.words), np.uint64) for rows in (len(code) + 1, 2))
    for at in range(length):
        if 0 <= string[at] < charts.terminals:
            charts.inside[charts.terminals + ~string[at], at, (at + 1) >> 6] = 1ULL << ((at + 1) & 63)
    charts.outside[charts.terminals, 0, length >> 6] = 1ULL << (length & 63)
    cdef const int32_t[::1] ends = np.flatnonzero(code == END).astype(np.int32)
    with nogil:
        charts.fill(ends)
    bits = np.unpackbits(both[:, charts.terminals:].view(np.uint8), axis=3, count=length + 1, bitorder="little")
    return bits[0].view(np.bool_), bits[1].view(np.bool_)
