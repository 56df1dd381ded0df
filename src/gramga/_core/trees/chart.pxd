cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from gramga._core.support.containers cimport Ints, Table
from gramga._core.support.runtime cimport Buffer
from gramga._core.trees.program cimport Program

cdef struct Item:
    int32_t dot         # past the code, a nonterminal that is finished
    int32_t goal        # the prediction that it serves
    int32_t before      # the item with the dot one place to the left
    int32_t child       # the finished nonterminal that moved the dot; or of that, the rule's last item
    int32_t sibling     # the next item that awaits the same goal, or OPEN until this one is settled
    int32_t rival       # twice the item that it was last compared with, plus 1 if it is the earlier
    int64_t cost

cdef struct Goal:       # a nonterminal predicted at a position
    int32_t position
    int32_t waiting     # the latest item that awaits it
    int32_t empty       # its finished item at that same position

cdef struct Turn:
    int32_t origin, rank, item
    int64_t cost


@cython.final
cdef class Chart:
    cdef Program program
    cdef const int32_t[::1] ranks
    cdef const uint8_t[:, ::1] ahead
    cdef Buffer item_buffer, goal_buffer, heap
    cdef int item_count, goal_count, waiting, next_bit
    cdef Ints goal_of, scanned, pending
    cdef Table seen
    cdef Py_ssize_t work

    cdef inline Item* item(self, int index) noexcept
    cdef inline Goal* goal(self, int index) noexcept
    cdef int queue(self, int index) except -1
    cdef int next_turn(self) noexcept
    cdef bint is_earlier(self, int first, int second) except -1
    cdef int offer(self, int dot, int goal, int before, int child, int64_t cost) except -1
    cdef int advance(self, int index, int child) except -1
    cdef int predict(self, int nonterminal, int position) except -1
    cdef int tell(self, int index, int position, Ints* out) except -1
    cdef int parse(self, int start, const int32_t* letters, int length, Ints* out) except -1
