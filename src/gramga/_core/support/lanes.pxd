from libc.stdint cimport uint64_t


cdef extern from "lanes.h" nogil:
    # A vector in C. Cython is told of an integer so that it allows &, | and ~.
    ctypedef uint64_t lanes
    const lanes NO_LANES
    const bint GRAMGA_CHECKED
    bint any_lane(lanes mask)
    int count_lanes(lanes mask)
    lanes four_times(uint64_t word)
    int lowest_bit(uint64_t word)
    int highest_bit(uint64_t word)
    int count_bits(uint64_t word)
    bint has_avx2()

cdef enum:
    LANES = 256
    LANE_WORDS = 4


cdef inline void set_lane(lanes* mask, int lane) noexcept nogil:
    (<uint64_t*>mask)[lane >> 6] |= 1ULL << (lane & 63)


cdef inline bint has_lane(const lanes* mask, int lane) noexcept nogil:
    return (<const uint64_t*>mask)[lane >> 6] >> (lane & 63) & 1


cdef inline int pop_lane(lanes* mask) noexcept nogil:
    """Clear the lowest lane and return it, or -1 if there is none."""
    cdef uint64_t* words = <uint64_t*>mask
    cdef int w, bit
    for w in range(LANE_WORDS):
        if words[w]:
            bit = lowest_bit(words[w])
            words[w] &= words[w] - 1
            return 64 * w + bit
    return -1
