cimport cython
from libc.stdint cimport int32_t

from gramga._core.support.containers cimport Ints, items


@cython.final
cdef class TerminalMap:
    cdef Ints direct            # [code point] its terminal, for the lower code points
    cdef Ints starts, numbers   # for all of them: from each start on, up to the next, that number holds
    cdef dict words
    cdef int32_t unknown

    cpdef int32_t number(self, symbol) except -1
    cdef int32_t search(self, Py_UCS4 character) noexcept nogil


cdef inline int32_t number_of(TerminalMap found, Py_UCS4 character) noexcept nogil:
    if <Py_ssize_t>character < found.direct.count:
        return items(&found.direct)[<Py_ssize_t>character]
    return found.search(character)
