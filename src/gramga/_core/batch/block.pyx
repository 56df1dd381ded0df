"""Up to 256 strings, sliced so that one mask tells which of them have a symbol at a position."""

from libc.string cimport memset

from gramga._core.support.lanes cimport LANES, NO_LANES, set_lane
from gramga._core.support.runtime cimport release, reserve, within


cdef class Block:
    def __dealloc__(self):
        release(&self.buffer)

    cdef int fill(
        self, const int32_t* symbols, const int64_t* offsets, const int64_t* chosen, int count, int alphabet
    ) except -1 nogil:
        """Put string `chosen[k]` in lane k. A symbol outside the alphabet matches no terminal."""
        cdef Py_ssize_t length = 0, position, start
        cdef int lane
        for lane in range(count):
            length = max(length, offsets[chosen[lane] + 1] - offsets[chosen[lane]])
        cdef size_t size = (length + 1) * (alphabet + 2) * sizeof(lanes)
        self.ends = <lanes*>memset(reserve(&self.buffer, size), 0, size)
        self.has = self.ends + length + 1
        self.count, self.length, self.terminals = count, length, alphabet + 1
        self.used = NO_LANES
        for lane in range(count):
            start = offsets[chosen[within(lane, LANES)]]
            length = offsets[chosen[lane] + 1] - start
            set_lane(&self.used, lane)
            set_lane(&self.ends[length], lane)
            for position in range(length):
                if 0 <= symbols[start + position] < alphabet:
                    set_lane(&self.has[position * self.terminals + symbols[start + position]], lane)
        return 0
