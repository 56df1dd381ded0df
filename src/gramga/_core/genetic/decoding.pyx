"""Chromosomes to rules. A chromosome is a row of bytes; bits count from the most significant."""

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from gramga._core.grammar.dotted cimport END
from gramga._core.support.runtime cimport within

import numpy as np


cdef inline uint32_t read_bits(const uint8_t* row, Py_ssize_t bit, int count) noexcept nogil:
    """From 1 to 32 bits."""
    cdef uint64_t value = 0
    cdef Py_ssize_t byte
    for byte in range(bit >> 3, (bit + count + 7) >> 3):
        value = value << 8 | row[byte]
    return value >> (-(bit + count) & 7) & ((1ULL << count) - 1)


cdef class Decoder:
    """A subclass reads one gene. It numbers the nonterminals first and then the terminals."""

    def __init__(self, int nonterminals, int terminals, int rules, int max_body, int gene_bits):
        self.nonterminals, self.terminals, self.rules = nonterminals, terminals, rules
        self.max_body, self.gene_bits = max_body, gene_bits

    cdef int decode_rule(self, const uint8_t* row, Py_ssize_t bit, int32_t* out, int32_t* scratch) noexcept nogil:
        """Write the head and the body, and return the body's length. `scratch` can hold the gene."""

    cdef int decode(self, const uint8_t* row, const int32_t* symbols, Dotted into) except -1 nogil:
        """Write the code, renumbered by a `symbol_table`, and return its length."""
        cdef int room = self.rules * (self.max_body + 2), size = 0, rule, at, length
        cdef int32_t* code = into.rewrite(room + self.gene_bits // 32 + 1)
        for rule in range(self.rules):
            length = self.decode_rule(row, <Py_ssize_t>rule * self.gene_bits, code + size, code + room)
            for at in range(size + 1, size + 1 + length):
                code[at] = symbols[within(code[at], self.nonterminals + self.terminals)]
            size += length + 2
            code[size - 1] = END
        return size

    def code(self, const uint8_t[::1] row not None):
        """One chromosome's rules, in order, as a list."""
        cdef const int32_t[::1] symbols = self.symbol_table(np.arange(self.terminals))
        cdef Dotted grammar = Dotted()
        cdef int size = self.decode(&row[0], &symbols[0], grammar), at
        return [grammar.code[at] for at in range(size)]

    def symbol_table(self, terminals):
        return np.append(np.arange(self.nonterminals), ~np.asarray(terminals)).astype(np.int32)


cdef inline int next_digit(uint32_t* limbs, int count, uint64_t radix) noexcept nogil:
    """Multiply the fraction by the radix, and take off its whole part."""
    cdef uint64_t carry = 0
    cdef int k
    for k in range(count - 1, -1, -1):
        carry += limbs[k] * radix
        limbs[k] = <uint32_t>carry
        carry >>= 32
    return carry


cdef class IntervalDecoder(Decoder):
    """Lankhorst's (5.3): a gene is a fraction whose digits are the length, the head and the body."""

    cdef int decode_rule(self, const uint8_t* row, Py_ssize_t bit, int32_t* out, int32_t* scratch) noexcept nogil:
        cdef uint32_t* limbs = <uint32_t*>scratch
        cdef int count = (self.gene_bits + 31) >> 5, k, width
        for k in range(count):
            width = min(32, self.gene_bits - 32 * k)
            limbs[k] = read_bits(row, bit + 32 * k, width) << (32 - width)
        cdef int length = next_digit(limbs, count, self.max_body + 1)
        out[0] = next_digit(limbs, count, self.nonterminals)
        for k in range(length):
            out[k + 1] = next_digit(limbs, count, self.nonterminals + self.terminals)
        return length


cdef class SymbolicDecoder(Decoder):
    """A gene is a head and body symbols, of one or two bytes each. The highest number ends the body."""

    cdef int decode_rule(self, const uint8_t* row, Py_ssize_t bit, int32_t* out, int32_t* scratch) noexcept nogil:
        cdef bint wide = self.gene_bits > 8 * (self.max_body + 1)
        cdef int k
        row += bit >> 3
        for k in range(self.max_body + 1):
            out[k] = (<const uint16_t*>row)[k] if wide else row[k]
            if out[k] == self.nonterminals + self.terminals:
                return k - 1
        return self.max_body


cdef class BlockDecoder(Decoder):
    """Choubey and Kharat's blocks. A code's first bit tells a terminal from a variable, and is ignored in a
    head. The terminal codes that are left over stand for the empty string."""

    def __cinit__(self):
        self.trims = True

    cdef int decode_rule(self, const uint8_t* row, Py_ssize_t bit, int32_t* out, int32_t* scratch) noexcept nogil:
        cdef int width = self.gene_bits // (self.max_body + 1), half = 1 << (width - 1), length = 0, k, value
        cdef uint64_t window = 0
        cdef int held = 0, left = self.gene_bits, more
        for k in range(self.max_body + 1):
            if held < width:
                more = min(32, left)
                window = window << more | read_bits(row, bit + self.gene_bits - left, more)
                held, left = held + more, left - more
            held -= width
            value = window >> held & (2 * half - 1 if k else half - 1)
            if self.nonterminals <= value < half:
                value %= self.nonterminals
            out[length] = value if value < half else value - half + self.nonterminals
            length += value < half + self.terminals
        return length - 1
