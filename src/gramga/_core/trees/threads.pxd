cimport cython
from libc.stdint cimport int32_t

from gramga._core.support.containers cimport Ints, Table
from gramga._core.trees.program cimport Program


@cython.final
cdef class Threads:
    cdef Program program
    cdef bint has_costs
    cdef Ints states    # a row for each: where its threads start and end, then each letter's next row and move
    cdef Ints threads   # a dot and a stack for each
    cdef Ints moves     # whether two threads met; then for each thread of the target, its source and its last event
    cdef Ints events    # each with the one before it
    cdef Ints stacks    # the dot to return to, and the stack under it
    cdef Ints pending, trail
    cdef Table known_states, known_stacks, openings, seen
    cdef Py_ssize_t work

    cdef void forget(self) noexcept
    cdef int push(self, int dot, int stack) except -1
    cdef int noted(self, int event, int before) except -1
    cdef int follow(self, int dot, int stack, int source, int move) except -1
    cdef int settle(self, int first) except -1
    cdef int extend(self, int row, int letter) except -1
    cdef int opening(self, int start) except -1
    cdef int parse(self, int start, const int32_t* letters, int length, Ints* out) except -1
