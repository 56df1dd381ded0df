"""Python strings to flat arrays of symbol numbers, and back."""

cimport cython
from cpython cimport array
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memset

from gramga._core.support.containers cimport Table, entry
from gramga._core.support.rng cimport mix
from gramga._core.support.runtime cimport Buffer, release, reserve

import array

import numpy as np

from gramga._support import limits
from gramga.errors import InputTypeError


@cython.final
cdef class Packer:
    """Collects strings. A `str` is split into its characters, its words or the bytes of its UTF-8."""

    cdef bint words, binary
    cdef dict numbers
    cdef array.array codes, offsets
    cdef Buffer by_character  # [code point] one more than its number, or 0
    cdef Py_ssize_t longest, most_symbols, most_strings

    def __cinit__(self, str symbols):
        self.words, self.binary, self.numbers = symbols == "words", symbols == "bytes", {}
        self.codes, self.offsets = array.array("i"), array.array("q", [0])
        self.longest, self.most_symbols = limits.STRING_LENGTH, limits.CORPUS_SYMBOLS
        self.most_strings = limits.EXAMPLES

    def __dealloc__(self):
        release(&self.by_character)

    cdef int32_t number_of(self, symbol) except -1:
        number = self.numbers.get(symbol) if isinstance(symbol, str) else None
        if number is None:
            if not isinstance(symbol, str) or not symbol:
                raise self.refusal(f"a symbol must be a non-empty str, not {symbol!r:.60}")
            number = self.numbers[str(symbol)] = len(self.numbers)
        return number

    cdef refusal(self, str cause):
        return InputTypeError(f"string {len(self.offsets) - 1}: {cause}")

    cdef split(self, string):
        """Its symbols, as a sequence. A byte is the character of that number."""
        if isinstance(string, str):
            if not self.binary:
                return string.split() if self.words else str(string)
            try:
                string = string.encode("utf-8", "surrogateescape")  # as Python holds stray bytes in text
            except UnicodeEncodeError:
                raise self.refusal(f"{string!r:.60} has no UTF-8 form") from None
        if isinstance(string, (bytes, bytearray, memoryview)):
            if not self.binary:
                raise self.refusal(f'{string!r:.60} is bytes, but the symbols are not; decode it, or use "bytes"')
            return bytes(string).decode("latin-1")
        if not hasattr(string, "__iter__") or isinstance(string, (set, frozenset, dict)):
            raise self.refusal(f"expected a str or a sequence of str, not {string!r:.60}")
        return tuple(string)

    cpdef add(self, string):
        if type(string) is not tuple:
            string = self.split(string)
        cdef Py_ssize_t at = len(self.codes), count = len(self.offsets), length = len(string)
        cdef Py_UCS4 character
        cdef int32_t* known
        if length > self.longest or at + length > self.most_symbols or count > self.most_strings:
            limits.check_limit("the length of a string", length, self.longest)
            limits.check_limit("the number of symbols", at + length, self.most_symbols)
            limits.check_limit("the number of strings", count, self.most_strings)
        array.resize_smart(self.codes, at + length)
        if type(string) is str:
            for character in <str>string:
                known = <int32_t*>reserve(&self.by_character, (<size_t>character + 1) * sizeof(int32_t))
                if not known[<size_t>character]:
                    known[<size_t>character] = self.number_of(character) + 1
                self.codes.data.as_ints[at] = known[<size_t>character] - 1
                at += 1
        else:
            for symbol in string:
                self.codes.data.as_ints[at] = self.number_of(symbol)
                at += 1
        array.resize_smart(self.offsets, count + 1)
        self.offsets.data.as_longlongs[count] = at

    def extend(self, strings):
        for string in strings:
            self.add(string)

    def finish(self):
        """Hand over (alphabet, codes, offsets), and start afresh."""
        parts = tuple(self.numbers), np.frombuffer(self.codes, np.int32), np.frombuffer(self.offsets, np.int64)
        self.codes, self.offsets = array.array("i"), array.array("q", [0])
        return parts


@cython.boundscheck(True)
def unpack(tuple alphabet not None, const int32_t[::1] codes, const int64_t[::1] offsets):
    """Each string as a tuple of symbols."""
    cdef Py_ssize_t index, at
    return tuple([
        tuple([alphabet[codes[at]] for at in range(offsets[index], offsets[index + 1])])
        for index in range(offsets.shape[0] - 1)
    ])


def first_occurrences(const int32_t[::1] codes, const int64_t[::1] offsets):
    """For each string, the index of the first one equal to it."""
    firsts = np.empty(offsets.shape[0] - 1, np.int64)
    cdef int64_t[::1] out = firsts
    cdef Py_ssize_t index, at, length
    cdef uint64_t key
    cdef int32_t* first
    cdef Table seen
    memset(&seen, 0, sizeof(seen))
    try:
        for index in range(out.shape[0]):
            key = length = offsets[index + 1] - offsets[index]
            for at in range(offsets[index], offsets[index + 1]):
                key = (key ^ key >> 29) * 0x9e3779b97f4a7c15ULL + codes[at]
            while True:
                key = mix(key + 1)
                first = entry(&seen, key)
                if first[0] < 0:
                    first[0] = index
                at = offsets[first[0]]
                if offsets[first[0] + 1] - at == length:
                    if not length or not memcmp(&codes[at], &codes[offsets[index]], length * sizeof(int32_t)):
                        break
            out[index] = first[0]
    finally:
        release(&seen.buffer)
    return firsts
