"""Selection, crossover, mutation and distance. Rows are bytes, and a locus is 1, 8 or 16 bits of them."""

from libc.math cimport log, log1p
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from gramga._core.support.lanes cimport count_bits
from gramga._core.support.rng cimport Rng, below, coin, random_word, uniform

import numpy as np


def select(double[::1] scores, const int64_t[::1] order, Py_ssize_t count, double pressure, uint64_t seed):
    """Stochastic universal sampling on linear ranks, shuffled. `order` sorts the scores, lowest first.

    Equal scores share their mean rank, so the way that ties were sorted does not matter. The scores are
    overwritten with the expected numbers of copies.
    """
    cdef Py_ssize_t size = scores.shape[0], first = 0, last, k, made = 0, other
    chosen = np.empty(count, np.int64)
    cdef int64_t[::1] out = chosen
    cdef Rng rng = Rng(seed)
    cdef double share, reached = -uniform(&rng)
    while first < size:
        last = first + 1
        while last < size and scores[order[last]] == scores[order[first]]:
            last += 1
        share = 2 - pressure + (pressure - 1) * (first + last - 1) / (size - 1) if size > 1 else 1
        for k in range(first, last):
            scores[order[k]] = share * count / size
        first = last
    for k in range(size):
        reached += scores[k]
        while made < count and (made < reached or k == size - 1):
            other = below(&rng, made + 1)
            out[made] = out[other]
            out[other] = k
            made += 1
    return chosen


cdef inline void swap_masked(uint8_t* first, uint8_t* second, uint8_t mask) noexcept nogil:
    mask &= first[0] ^ second[0]
    first[0] ^= mask
    second[0] ^= mask


cdef inline void swap_bits(uint8_t* first, uint8_t* second, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Swapping whole bytes and then swapping the ends back also serves a range inside one byte."""
    cdef Py_ssize_t byte
    for byte in range(start >> 3, (end + 7) >> 3):
        first[byte], second[byte] = second[byte], first[byte]
    if start & 7:
        swap_masked(first + (start >> 3), second + (start >> 3), ~(0xff >> (start & 7)))
    if end & 7:
        swap_masked(first + (end >> 3), second + (end >> 3), 0xff >> (end & 7))


def cross(uint8_t[:, ::1] rows, Py_ssize_t loci, int width, int points, double rate, uint64_t seed):
    """Cross rows 2k and 2k + 1 in place, at one or two points, or at every locus if `points` is 0."""
    cdef Rng rng = Rng(seed)
    cdef Py_ssize_t pair, start, end, byte
    cdef uint8_t* first
    cdef uint8_t* second
    cdef uint8_t mask = 0
    for pair in range(rows.shape[0] // 2 if loci > 1 else 0):
        if uniform(&rng) > rate:
            continue
        first, second = &rows[2 * pair, 0], &rows[2 * pair + 1, 0]
        if not points:
            for byte in range(rows.shape[1]):
                if width == 1:
                    mask = <uint8_t>random_word(&rng)
                elif width == 8 or not byte & 1:
                    mask = 0xff * coin(&rng)
                swap_masked(first + byte, second + byte, mask)
            continue
        start, end = 1 + below(&rng, loci - 1), loci
        if points == 2 and loci > 2:
            end = 1 + below(&rng, loci - 2)
            end += end >= start
        swap_bits(first, second, min(start, end) * width, max(start, end) * width)


def mutate(uint8_t[:, ::1] rows, Py_ssize_t loci, int width, tuple domains, double rate, uint64_t seed):
    """Give each locus another value with that probability, in place. Locus k has `domains[k % len]` values."""
    cdef Rng rng = Rng(seed)
    cdef double scale = 1 / log1p(-rate) if rate < 1 else 0, total = <double>rows.shape[0] * loci, gap
    cdef int64_t at = -1, locus, domain
    cdef uint8_t* row
    while rate > 0:
        gap = log(uniform(&rng)) * scale  # loci to the next mutation: geometric
        if at + 1 + gap >= total:
            break
        at += 1 + <int64_t>gap
        row, locus = &rows[at // loci, 0], at % loci
        if width == 1:
            row[locus >> 3] ^= 0x80 >> (locus & 7)
            continue
        domain = domains[locus % len(domains)]
        if width == 8:
            row[locus] = (row[locus] + 1 + below(&rng, domain - 1)) % domain
        else:
            (<uint16_t*>row)[locus] = ((<uint16_t*>row)[locus] + 1 + below(&rng, domain - 1)) % domain


def distances(const uint8_t[:, ::1] first, const uint8_t[:, ::1] second, int width):
    """For each pair of rows, the number of loci at which they differ."""
    found = np.empty(first.shape[0], np.int64)
    cdef int64_t[::1] out = found
    cdef Py_ssize_t row, byte, size = first.shape[1], total, words = size & ~7
    cdef uint64_t one, other
    for row in range(first.shape[0]):
        total = 0
        if width == 1:
            for byte in range(0, words, 8):
                memcpy(&one, &first[row, byte], 8)
                memcpy(&other, &second[row, byte], 8)
                total += count_bits(one ^ other)
            one = 0
            for byte in range(words, size):
                one = one << 8 | (first[row, byte] ^ second[row, byte])
            total += count_bits(one)
        elif width == 8:
            for byte in range(size):
                total += first[row, byte] != second[row, byte]
        else:
            for byte in range(size // 2):
                total += (<const uint16_t*>&first[row, 0])[byte] != (<const uint16_t*>&second[row, 0])[byte]
        out[row] = total
    return found
