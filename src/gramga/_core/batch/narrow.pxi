# The batch recogniser for blocks of up to 64 strings, whose chart is a quarter of the size.

from libc.stdint cimport uint64_t

from gramga._core.support.lanes cimport four_times, lanes

ctypedef uint64_t Mask

cdef enum:
    NO_MASK = 0


cdef inline bint any_set(Mask mask) noexcept nogil:
    return mask != 0


cdef inline Mask narrowed(const lanes* mask) noexcept nogil:
    return (<const uint64_t*>mask)[0]


cdef inline lanes repeated(Mask mask) noexcept nogil:
    return four_times(mask)


cdef inline void include_in(lanes* target, Mask mask) noexcept nogil:
    (<uint64_t*>target)[0] |= mask


include "earley.pxi"


cdef int run_narrow(Chart chart, Block block) except -1 nogil:
    return run(chart, block)
