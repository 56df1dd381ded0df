# The batch recogniser on all 256 lanes, and the measures that are read off its chart.
# The file that includes this one cimports `run_narrow`.

from libc.math cimport log2

from gramga._core.support.lanes cimport any_lane, has_lane, lanes, pop_lane

ctypedef lanes Mask

cdef extern from "lanes.h" nogil:
    const Mask NO_MASK "NO_LANES"
    bint any_set "any_lane"(Mask mask)


cdef inline Mask narrowed(const lanes* mask) noexcept nogil:
    return mask[0]


cdef inline lanes repeated(Mask mask) noexcept nogil:
    return mask


cdef inline void include_in(lanes* target, Mask mask) noexcept nogil:
    target[0] |= mask


include "earley.pxi"

cdef double[256] LOG2
for count in range(1, 256):
    LOG2[count] = log2(count)


cdef class Earley(Chart):
    cdef int parse(self, Block block) except -1 nogil:
        return run(self, block) if block.count > 64 else run_narrow(self, block)

    cdef int64_t prefix_sum(self, const lanes* strings) noexcept nogil:
        cdef int64_t total = 0
        cdef int column
        for column in range(1, self.columns):
            total += count_lanes(self.alive[column] & strings[0])
        return total

    cdef double choice_bits(
        self, int terminals, const lanes* steps, const lanes* only, const lanes* strings
    ) noexcept nogil:
        cdef lanes[32] digits  # each lane's number of choices, in binary
        cdef const lanes* expected
        cdef lanes paying, carry, same
        cdef int width = highest_bit(terminals + 1) + 1, column, terminal, digit, lane, choices
        cdef double bits = 0
        for column in range(self.columns):
            paying = steps[column] & strings[0]
            if not any_lane(paying):
                continue
            for digit in range(width):
                digits[digit] = NO_LANES
            expected = self.expected + <size_t>column * terminals
            if only:
                digits[0], carry = paying, NO_LANES
                for terminal in range(terminals):
                    carry |= expected[terminal] & only[<size_t>column * terminals + terminal]
                paying &= carry
                if not any_lane(paying):
                    continue
            for terminal in range(terminals):
                carry = expected[terminal]
                if only:
                    carry &= only[<size_t>column * terminals + terminal]
                for digit in range(width):
                    digits[digit], carry = digits[digit] ^ carry, digits[digit] & carry
            self.work += 2 * terminals + 16
            while any_lane(paying):
                same, choices = paying, 0
                lane = pop_lane(&paying)
                for digit in range(width):
                    choices |= has_lane(&digits[digit], lane) << digit
                    same &= digits[digit] if choices >> digit else ~digits[digit]
                bits += count_lanes(same) * (LOG2[choices] if choices < 256 else log2(choices))
                paying &= ~same
        return bits
