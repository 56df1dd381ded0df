"""Python strings to flat arrays of symbol numbers, and back."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from gramga._core.runtime cimport Buffer, release, reserve

import numpy as np

from gramga.errors import InputTypeError


cdef int32_t number_of(object symbol, dict numbers, Py_ssize_t index) except -1:
    number = numbers.get(symbol) if isinstance(symbol, str) else None
    if number is None:
        if not isinstance(symbol, str) or not symbol:
            raise InputTypeError(f"string {index}: a symbol must be a non-empty str, not {symbol!r}")
        number = numbers[str(symbol)] = len(numbers)
    return number


def pack(list strings not None, bint words):
    """Return (alphabet, codes, offsets). A `str` is split at white space if `words`, else into characters."""
    cdef dict numbers = {}
    cdef Buffer buffer = Buffer(NULL, NULL, 0)  # [code point] one more than its number, or 0
    cdef int32_t* known
    cdef Py_ssize_t index, at = 0
    cdef Py_UCS4 character
    cdef list rows = []
    offsets = np.zeros(len(strings) + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    for index, string in enumerate(strings):
        if isinstance(string, str):
            string = tuple(string.split()) if words else str(string)
        elif type(string) is not tuple:
            if not hasattr(string, "__iter__") or isinstance(string, (bytes, set, frozenset, dict)):
                raise InputTypeError(f"string {index}: expected a str or a sequence of str, not {string!r:.60}")
            string = tuple(string)
        rows.append(string)
        ends[index + 1] = ends[index] + len(string)
    codes = np.empty(ends[len(rows)], np.int32)
    cdef int32_t[::1] out = codes
    try:
        for index, string in enumerate(rows):
            if type(string) is tuple:
                for symbol in <tuple>string:
                    out[at] = number_of(symbol, numbers, index)
                    at += 1
                continue
            for character in <str>string:
                known = <int32_t*>reserve(&buffer, (<size_t>character + 1) * sizeof(int32_t)) + <size_t>character
                if not known[0]:
                    known[0] = number_of(character, numbers, index) + 1
                out[at] = known[0] - 1
                at += 1
    finally:
        release(&buffer)
    return tuple(numbers), codes, offsets


@cython.boundscheck(True)
def unpack(tuple alphabet not None, const int32_t[::1] codes, const int64_t[::1] offsets):
    """Each string as a tuple of symbols."""
    cdef Py_ssize_t index, at
    return tuple([
        tuple([alphabet[codes[at]] for at in range(offsets[index], offsets[index + 1])])
        for index in range(offsets.shape[0] - 1)
    ])


@cython.boundscheck(True)
def first_occurrences(const int32_t[::1] codes, const int64_t[::1] offsets):
    """For each string, the index of the first one equal to it."""
    cdef Py_ssize_t index
    cdef const char* text = <const char*>&codes[0] if codes.shape[0] else <const char*>&offsets[0]
    cdef dict seen = {}
    firsts = np.empty(offsets.shape[0] - 1, np.int64)
    cdef int64_t[::1] out = firsts
    for index in range(out.shape[0]):
        out[index] = seen.setdefault(text[4 * offsets[index]:4 * offsets[index + 1]], index)
    return firsts
