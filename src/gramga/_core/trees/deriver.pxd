cimport cython
from libc.stdint cimport int32_t

from gramga._core.grammar.terminals cimport TerminalMap
from gramga._core.stream.scanner cimport Scanner
from gramga._core.support.containers cimport Ints
from gramga._core.support.runtime cimport Buffer
from gramga._core.trees.chart cimport Chart
from gramga._core.trees.threads cimport Threads

cdef struct Node:       # parents come first, and siblings from left to right
    int32_t mark
    int32_t start, end  # in symbols of the string
    int32_t size        # of its subtree, in nodes
    int32_t depth

cdef enum:
    NODE_INTS = 5


@cython.final
cdef class Deriver:
    cdef Threads threads
    cdef Chart chart
    cdef object make_chart
    cdef TerminalMap alphabet
    cdef Scanner scanner
    cdef Py_ssize_t credit
    cdef Ints letters, events, opened, nodes
    cdef Buffer spans

    cdef bint read(self, string) except -1
    cdef int nest(self) except -1
    cdef bint derive(self, string, int start) except -1
