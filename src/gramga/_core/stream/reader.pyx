"""Feeds Python strings, token lists and integer arrays to a `Stream`, a chunk at a time."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport int32_t, int64_t

from gramga._core.stream.automaton cimport Automaton, State, state_of
from gramga._core.grammar.terminals cimport TerminalMap, number_of
from gramga._core.stream.scanner cimport Scan, Scanner
from gramga._core.support.containers cimport items
from gramga._core.grammar.sources cimport Packed
from gramga._core.stream.stream cimport Items, Stream

import re

import numpy as np

from gramga.errors import InputError, InputTypeError

cdef enum:
    CHUNK = 4096
    WORTH_THE_GIL = 256  # shorter runs take less time than giving the GIL up and back

cdef object SPACE = re.compile(r"\s|\Z")


@cython.final
cdef class Tables:
    """What readers of one grammar share."""

    cdef Automaton automaton
    cdef tuple terminals
    cdef TerminalMap numbers
    cdef bint busy

    def __cinit__(self, Packed grammar not None):
        self.automaton, self.terminals = Automaton(), grammar.terminals
        grammar.load(self.automaton.grammar)
        self.automaton.reset(len(self.terminals))
        self.numbers = TerminalMap(self.terminals)


cpdef as_characters(string, str symbols):
    """Text as a `str`, in which a byte is the character of that number. Anything else as it is."""
    if symbols == "bytes":
        string = string.encode(errors="surrogateescape") if isinstance(string, str) else string
        return str(string, "latin-1") if isinstance(string, (bytes, bytearray, memoryview)) else string
    return str(string) if isinstance(string, str) else string


cdef class Reader:
    """Reads one input from left to right, in as many pieces as the caller likes."""

    cdef Tables tables
    cdef Stream stream
    cdef str symbols
    cdef bint words, raw
    cdef readonly bint stuck

    def __init__(self, Packed grammar not None, str symbols not None):
        self.tables, self.symbols = Tables(grammar), symbols
        self.words, self.raw = symbols == "words", symbols == "bytes"
        self.stream = Stream(self.tables.automaton)
        self.reset()

    cdef int lock(self) except -1:
        if self.tables is None or self.tables.busy:
            raise InputError("a Recognizer and its copies are for one thread at a time")
        self.tables.busy = True
        return 0

    cpdef reset(self):
        """Go back to the start of the input."""
        self.lock()
        try:
            self.stream.restart()
            self.stuck = False
        finally:
            self.tables.busy = False

    cdef int read_chunk(self, const int32_t* terminals, Py_ssize_t count) except -1:
        cdef Py_ssize_t done
        self.stuck = True  # it stays so if the parse is interrupted
        if count < WORTH_THE_GIL:
            done = self.stream.read(terminals, count)
        else:
            with nogil:
                done = self.stream.read(terminals, count)
        self.stuck = done < count
        return 0

    cdef int read_characters(self, str text) except -1:
        cdef int32_t[CHUNK] chunk
        cdef TerminalMap numbers = self.tables.numbers
        cdef Py_ssize_t start = 0, count, k
        cdef int kind = PyUnicode_KIND(text)
        cdef void* data = PyUnicode_DATA(text)
        while start < len(text) and not self.stuck:
            count = min(len(text) - start, <Py_ssize_t>CHUNK)
            for k in range(count):
                chunk[k] = number_of(numbers, PyUnicode_READ(kind, data, start + k))
            self.read_chunk(chunk, count)
            start += count
        return 0

    cdef int read_scanned(self, Scan scan) except -1:
        cdef int32_t[CHUNK] chunk
        cdef Py_ssize_t count = CHUNK
        while count == CHUNK and not self.stuck:
            if scan.length < WORTH_THE_GIL:
                count = scan.fill(chunk, NULL, CHUNK)
            else:
                with nogil:
                    count = scan.fill(chunk, NULL, CHUNK)
            self.read_chunk(chunk, count)
        self.stuck |= scan.stuck
        return 0

    cdef int read_tokens(self, tokens) except -1:
        cdef int32_t[CHUNK] chunk
        cdef int count = 0
        for token in tokens:
            chunk[count] = self.tables.numbers.number(token)
            count += 1
            if count == CHUNK:
                self.read_chunk(chunk, count)
                count = 0
                if self.stuck:
                    return 0
        return self.read_chunk(chunk, count)

    cdef int read_numbers(self, numbers) except -1:
        cdef int32_t[CHUNK] chunk
        cdef const int64_t[::1] part
        cdef Py_ssize_t start = 0, k, unknown = len(self.tables.terminals)
        while start < len(numbers) and not self.stuck:
            part = np.ascontiguousarray(numbers[start:start + CHUNK], np.int64)
            for k in range(part.shape[0]):
                chunk[k] = part[k] if 0 <= part[k] < unknown else unknown
            self.read_chunk(chunk, part.shape[0])
            start += CHUNK
        return 0

    cdef int read_any(self, symbols) except -1:
        cdef Py_ssize_t start = 0, end
        if self.raw:
            symbols = as_characters(symbols, self.symbols)
        if isinstance(symbols, str):
            if not self.words:
                return self.read_characters(str(symbols))
            while start < len(symbols) and not self.stuck:  # in slices, so that memory stays flat
                end = len(symbols)
                if end > start + 8 * CHUNK:
                    end = SPACE.search(symbols, start + 8 * CHUNK).start()
                self.read_tokens(symbols[start:end].split())
                start = end
            return 0
        if isinstance(symbols, np.ndarray) and symbols.ndim == 1 and symbols.dtype.kind in "iu":
            return self.read_numbers(symbols)
        if not hasattr(symbols, "__iter__") or isinstance(symbols, (bytes, set, frozenset, dict)):
            raise InputTypeError(f"expected a str, a sequence of str or an integer array, not {symbols!r:.60}")
        return self.read_tokens(symbols)

    cpdef bint feed(self, symbols) except -1:
        """Read more symbols. Return whether all the input so far is a viable prefix."""
        self.lock()
        try:
            if not self.stuck:
                self.read_any(symbols)
        finally:
            self.tables.busy = False
        return not self.stuck

    @property
    def position(self):
        """How many symbols were read: the length of the viable prefix."""
        return self.stream.position if self.stream is not None else 0

    @property
    def complete(self):
        """Whether the input so far is a member."""
        self.lock()
        try:
            return not self.stuck and bool(self.stream.is_complete())
        finally:
            self.tables.busy = False

    def expected(self):
        """The terminals that may come next."""
        self.lock()
        cdef Automaton automaton = self.tables.automaton
        cdef set found = set(), states = set()
        cdef State state
        cdef int k, symbol
        try:
            if self.stuck:
                return frozenset()
            self.stream.complete()
            states = {(<Items*>self.stream.column.buffer.data)[k].state for k in range(self.stream.column.count)}
            pending = list(states)
            while pending:
                state = state_of(automaton, pending.pop())[0]
                for k in range(state.first_open, state.last_open):
                    symbol = automaton.grammar.code[items(&automaton.pool)[k]]
                    if symbol < 0:
                        found.add(self.tables.terminals[~symbol])
                    elif automaton.start(symbol) not in states:
                        states.add(automaton.start(symbol))
                        pending.append(automaton.start(symbol))
            return frozenset(found)
        finally:
            self.tables.busy = False

    def copy(self):
        """A recogniser at the same point, to try a continuation on."""
        cdef Reader twin = type(self).__new__(type(self))
        self.lock()
        try:
            twin.tables, twin.stuck = self.tables, self.stuck
            twin.symbols, twin.words, twin.raw = self.symbols, self.words, self.raw
            twin.stream = Stream(self.tables.automaton)
            twin.stream.copy_from(self.stream)
        finally:
            self.tables.busy = False
        return twin


cdef class Recognizable(Packed):
    """A grammar that keeps a reader between calls, so that its cached transitions are built once.

    With a scanner, the code is over its tokens, and `_scannerless` is the same language over characters.
    """

    cdef Reader spare  # None while a call has it, so threads never share one
    cdef readonly Scanner _scanner
    cdef readonly str symbols

    def __init__(self, bytes code, int nonterminals, tuple terminals, str symbols not None, Scanner scanner=None):
        super().__init__(code, nonterminals, terminals)
        self.symbols, self._scanner = symbols, scanner
        self.has_classes |= scanner is not None

    cdef Reader borrow(self):
        cdef Reader reader = self.spare
        self.spare = None
        if reader is None:
            reader = Reader(self, self.symbols)
        reader.stream.restart()
        reader.stuck = False
        return reader

    cdef void keep(self, Reader reader):
        if reader.stream.waiting.buffer.size < 1 << 24:  # large tables are not worth holding on to
            self.spare = reader

    def accepts(self, string):
        """Whether the string is a member. An unknown symbol is a rejection."""
        if self._scanner is not None:
            string = as_characters(string, self.symbols)
            if isinstance(string, (list, tuple)) and all([isinstance(s, str) and len(s) == 1 for s in string]):
                string = "".join(string)
            if type(string) is not str:
                return self._scannerless.accepts(string)
        cdef Reader reader = self.borrow()
        if self._scanner is None:
            reader.read_any(string)
        else:
            reader.read_scanned(Scan(self._scanner, string))
        cdef bint accepted = not reader.stuck and reader.stream.is_complete()
        self.keep(reader)
        return accepted

    def prefix_length(self, string):
        """How many symbols a left-to-right parse reads before it is stuck (Lankhorst's 5.6)."""
        if self._scanner is not None:
            return self._scannerless.prefix_length(string)
        cdef Reader reader = self.borrow()
        reader.read_any(string)
        cdef int64_t position = reader.stream.position
        self.keep(reader)
        return position
