from libc.stdint cimport int32_t, int64_t

from gramga._core.support.lanes cimport lanes
from gramga._core.support.runtime cimport Buffer


cdef class Block:
    cdef Buffer buffer
    cdef int count          # strings, one a lane
    cdef int length         # of the longest
    cdef int terminals      # symbols of the alphabet, and one more that no string has
    cdef lanes used
    cdef lanes* has         # [position * terminals + terminal] the strings with that symbol there
    cdef lanes* ends        # [position] the strings of that length

    cdef int fill(
        self, const int32_t* symbols, const int64_t* offsets, const int64_t* chosen, int count, int alphabet
    ) except -1 nogil
