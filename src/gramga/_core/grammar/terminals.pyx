"""From a symbol to the number of the terminal that holds it."""

cimport cython

from gramga._core.support.containers cimport append, filled
from gramga._core.support.runtime cimport release

from gramga.errors import InputTypeError

cdef enum:
    FEWEST_DIRECT = 0x100
    MOST_DIRECT = 0x10000  # higher code points are searched for, so a large class costs no large table


@cython.final
cdef class TerminalMap:
    """The terminals are disjoint. A symbol that none of them holds gets the number after the last."""

    def __cinit__(self, terminals):
        cdef int32_t unknown = len(terminals), number, low, high, end = 0
        cdef list ranges = []
        self.words, self.unknown = {}, unknown
        for number, terminal in enumerate(terminals):
            if not isinstance(terminal, str):
                ranges += [(*pair, number) for pair in terminal.ranges]
            elif len(terminal) == 1:
                ranges.append((ord(terminal), ord(terminal), number))
            else:
                self.words[terminal] = number
        ranges.sort()
        cdef int32_t size = min(max(ranges[len(ranges) - 1][0] if ranges else 0, FEWEST_DIRECT) + 1, MOST_DIRECT)
        cdef int32_t* direct = filled(&self.direct, size, 0)
        for low in range(size):
            direct[low] = unknown
        for low, high, number in ranges:
            append(&self.starts, end)
            append(&self.numbers, unknown)
            append(&self.starts, low)
            append(&self.numbers, number)
            for end in range(low, min(high + 1, size)):
                direct[end] = number
            end = high + 1
        append(&self.starts, end)
        append(&self.numbers, unknown)

    def __dealloc__(self):
        release(&self.direct.buffer)
        release(&self.starts.buffer)
        release(&self.numbers.buffer)

    cpdef int32_t number(self, symbol) except -1:
        if not isinstance(symbol, str):
            raise InputTypeError(f"a symbol must be a str, not {symbol!r:.60}")
        return number_of(self, symbol) if len(symbol) == 1 else self.words.get(symbol, self.unknown)

    cdef int32_t search(self, Py_UCS4 character) noexcept nogil:
        cdef Py_ssize_t low = 0, high = self.starts.count, middle
        while high - low > 1:
            middle = (low + high) // 2
            if items(&self.starts)[middle] <= <int32_t>character:
                low = middle
            else:
                high = middle
        return items(&self.numbers)[low]
