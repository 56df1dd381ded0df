cimport cython
from libc.stdint cimport int32_t, int64_t

from gramga._core.grammar.terminals cimport TerminalMap
from gramga._core.support.containers cimport Ints, Table


@cython.final
cdef class Scanner:
    cdef TerminalMap letters
    cdef Ints table     # a row for each state: the next row for each letter and for the end, then its terminal
    cdef int width
    cdef int32_t opening    # the row in which the first token starts


@cython.final
cdef class Scan:
    cdef Scanner scanner
    cdef str text
    cdef const void* data
    cdef int kind
    cdef Py_ssize_t length
    cdef Py_ssize_t position    # where the next token starts
    cdef bint stuck             # no token starts there
    cdef Table passed           # the (position, row) pairs that matches have passed, at some positions
    cdef Py_ssize_t horizon     # the last of those positions

    cdef Py_ssize_t fill(self, int32_t* terminals, int64_t* spans, Py_ssize_t room) except -1 nogil
