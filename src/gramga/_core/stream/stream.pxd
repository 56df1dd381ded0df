cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from gramga._core.stream.automaton cimport Automaton
from gramga._core.support.containers cimport Ints, Table
from gramga._core.support.runtime cimport Buffer


cdef struct Items:      # one state, with up to 64 origins
    int32_t state
    int32_t word
    uint64_t origins    # bit k is origin 64 * word + k

cdef struct ItemList:
    Buffer buffer
    Py_ssize_t count


@cython.final
cdef class Stream:
    cdef Automaton automaton
    cdef int64_t position       # terminals read
    cdef int64_t work           # since the last poll
    cdef ItemList scanned       # the items after the last terminal, before completion
    cdef ItemList column        # the same, completed
    cdef ItemList waiting       # for each origin, what goes on once its goal is complete
    cdef ItemList pending
    cdef Ints first_waiting     # [origin + 1] where its part of `waiting` starts
    cdef Ints new_origins       # [origin made by this terminal] its first state
    cdef Buffer resumed         # a bit for each origin; all clear between columns
    cdef Table places           # (state, word) to its index in `column`

    cdef int restart(self) except -1 nogil
    cdef int copy_from(self, Stream other) except -1 nogil
    cdef Py_ssize_t read(self, const int32_t* terminals, Py_ssize_t count) except -1 nogil
    cdef int is_complete(self) except -1 nogil
    cdef int complete(self) except -1 nogil
    cdef int scan(self, int terminal) except -1 nogil
    cdef Py_ssize_t read_alone(self, const int32_t* terminals, Py_ssize_t count) except -1 nogil
