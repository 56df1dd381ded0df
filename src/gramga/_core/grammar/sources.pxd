from libc.stdint cimport int32_t

from gramga._core.grammar.dotted cimport Dotted
from gramga._core.support.runtime cimport Buffer


cdef class Packed:
    cdef readonly bytes code
    cdef readonly int nonterminals
    cdef readonly tuple terminals
    cdef readonly bint has_classes

    cdef int load(self, Dotted into) except -1


cdef class Source:
    cdef readonly Py_ssize_t count

    cdef int load(self, Py_ssize_t index, Dotted into) except -1 nogil


cdef class GrammarList(Source):
    cdef Buffer code_buffer, start_buffer
