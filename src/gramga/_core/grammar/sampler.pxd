from libc.stdint cimport int32_t

from gramga._core.support.containers cimport Ints
from gramga._core.grammar.dotted cimport Dotted
from gramga._core.support.rng cimport Rng
from gramga._core.support.runtime cimport Buffer


cdef class Sampler:
    cdef Dotted grammar
    cdef int longest, words, proofs
    cdef Buffer length_buffer   # [row][length] a bit: it derives a string that long
    cdef Ints ranks             # [row][length] in what order that was proved, or 0
    cdef Ints least, most       # [row] its extreme lengths
    cdef Ints lengths           # those of the start symbol that are wanted
    cdef Ints stack

    cdef int prepare(self, int shortest, int longest) except -1 nogil
    cdef int prove(self, int row, int length) except -1 nogil
    cdef int pass_on(self, int row, int length) except -1 nogil
    cdef int draw(self, int length, Rng* rng, Ints* out) except -1 nogil
