"""A population as a source of grammars, and a register that tells which of them are new."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from gramga._core.grammar.canonical cimport Summary, make_canonical
from gramga._core.support.containers cimport Table, entry
from gramga._core.grammar.dotted cimport Dotted
from gramga._core.genetic.decoding cimport Decoder
from gramga._core.support.runtime cimport Buffer, poll, release, reserve, within
from gramga._core.grammar.sources cimport Source

import numpy as np


cdef class Population(Source):
    """The rows must have passed their encoding's check. `symbols` is the decoder's `symbol_table`."""

    cdef Decoder decoder
    cdef const uint8_t[:, ::1] rows
    cdef const int32_t[::1] symbols

    def __init__(self, Decoder decoder not None, const uint8_t[:, ::1] rows, const int32_t[::1] symbols):
        self.decoder, self.rows, self.symbols, self.count = decoder, rows, symbols, rows.shape[0]

    cdef int decode(self, Py_ssize_t index, Dotted into, Summary* summary) except -1 nogil:
        cdef int size = self.decoder.decode(&self.rows[index, 0], &self.symbols[0], into)
        return make_canonical(into, size, self.decoder.nonterminals, self.decoder.trims, summary)

    cdef int load(self, Py_ssize_t index, Dotted into) except -1 nogil:
        cdef Summary summary
        self.decode(index, into, &summary)
        return into.analyse(summary.size, self.decoder.nonterminals)

    def summarise(self, Py_ssize_t first, Py_ssize_t last, uint64_t[:, ::1] out not None):
        """For rows [first, last), write the two words of the grammar's key and its count of useful rules."""
        cdef Dotted grammar = Dotted()
        cdef Summary summary
        cdef Py_ssize_t index
        with nogil:
            for index in range(first, last):
                self.decode(index, grammar, &summary)
                out[index, 0], out[index, 1], out[index, 2] = summary.key[0], summary.key[1], summary.useful
                if index & 0x3fff == 0x3fff:
                    poll()


cdef class Register:
    """Numbers the distinct keys, in the order in which they are first seen."""

    cdef Table table
    cdef Buffer checks  # [number] the key's second word
    cdef readonly Py_ssize_t count

    def __dealloc__(self):
        release(&self.table.buffer)
        release(&self.checks)

    def enter(self, const uint64_t[:, ::1] summaries not None):
        """Return each row's number, and the rows that got the new numbers."""
        numbers, firsts = np.empty(summaries.shape[0], np.int64), np.empty(summaries.shape[0], np.int64)
        cdef int64_t[::1] number_of = numbers, first_of = firsts
        cdef uint64_t* checks = <uint64_t*>reserve(&self.checks, (self.count + summaries.shape[0]) * 8)
        cdef Py_ssize_t row, before = self.count
        cdef int32_t* number
        cdef uint64_t key
        for row in range(summaries.shape[0]):
            key = summaries[row, 0]
            number = entry(&self.table, key)
            while number[0] >= 0 and checks[within(number[0], self.count)] != summaries[row, 1]:
                key += 1
                number = entry(&self.table, key)
            if number[0] < 0:
                number[0], checks[self.count], first_of[self.count - before] = self.count, summaries[row, 1], row
                self.count += 1
            number_of[row] = number[0]
        return numbers, firsts[:self.count - before]
