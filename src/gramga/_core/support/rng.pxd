# SplitMix64 (Steele, Lea and Flood, 2014). A stream is one word, so each unit of work can have its own,
# seeded from a NumPy generator, and results never depend on which thread ran what.

from libc.stdint cimport uint64_t


cdef struct Rng:
    uint64_t state


cdef inline uint64_t mix(uint64_t word) noexcept nogil:
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ULL
    word = (word ^ word >> 27) * 0x94d049bb133111ebULL
    return word ^ word >> 31


cdef inline Rng stream(uint64_t seed, uint64_t unit) noexcept nogil:
    return Rng(mix(seed + mix(unit)))


cdef inline uint64_t random_word(Rng* rng) noexcept nogil:
    rng.state += 0x9e3779b97f4a7c15ULL
    return mix(rng.state)


cdef inline int below(Rng* rng, uint64_t count) noexcept nogil:
    """Uniform on [0, count), for a count below 2**31."""
    return (random_word(rng) >> 32) * count >> 32


cdef inline double uniform(Rng* rng) noexcept nogil:
    """Uniform on (0, 1)."""
    return ((random_word(rng) >> 12) + 0.5) / 4503599627370496.0


cdef inline bint coin(Rng* rng) noexcept nogil:
    return random_word(rng) >> 63
