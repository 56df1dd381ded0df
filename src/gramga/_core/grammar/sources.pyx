"""Where a batch gets its grammars from."""

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from gramga._core.grammar.dotted cimport END
from gramga._core.grammar.terminals cimport TerminalMap
from gramga._core.support.runtime cimport release, reserve, within

from array import array


cdef class Packed:
    """The compiled part of a `Grammar`: its code (see `dotted.pxd`), over its own list of terminals.

    One that `has_classes` among those, or a lexer, must offer `_scannerless`, which has no lexer.
    """

    def __init__(self, bytes code not None, int nonterminals, tuple terminals not None):
        self.code, self.nonterminals, self.terminals = code, nonterminals, terminals
        self.has_classes = not all([isinstance(terminal, str) for terminal in terminals])

    cdef int load(self, Dotted into) except -1:
        if self.code is None:
            raise TypeError("an uninitialised grammar")
        cdef int size = len(self.code) // sizeof(int32_t)
        memcpy(into.rewrite(size), <const char*>self.code, len(self.code))
        return into.analyse(size, self.nonterminals)


cdef Packed over_alphabet(Packed grammar, tuple alphabet):
    """With each class as a choice among those of its characters that are in the alphabet."""
    cdef TerminalMap numbers = TerminalMap(grammar.terminals)
    cdef list holders = [[] for _ in range(len(grammar.terminals) + 1)], renamed = [], added = []
    cdef int nonterminals = grammar.nonterminals
    for number, symbol in enumerate(alphabet):
        holders[numbers.number(symbol)].append(~number)
    for held in holders[:len(grammar.terminals)]:
        if len(held) > 1:
            added += [part for terminal in held for part in (nonterminals, terminal, END)]
            held, nonterminals = [nonterminals], nonterminals + 1
        renamed.append(held[0] if held else ~len(alphabet))
    code = array("i", [symbol if symbol >= 0 else renamed[~symbol] for symbol in array("i", grammar.code)] + added)
    return Packed(code.tobytes(), nonterminals, (*alphabet, ""))


cdef class Source:
    """`count` grammars over the alphabet of some strings. Several threads may load from one at once."""

    cdef int load(self, Py_ssize_t index, Dotted into) except -1 nogil:
        """Write and analyse one grammar. A terminal that the strings lack is `~len(alphabet)`."""
        with gil:
            raise NotImplementedError


cdef class GrammarList(Source):
    def __init__(self, grammars, tuple alphabet not None):
        cdef dict numbers = {symbol: number for number, symbol in enumerate(alphabet)}
        cdef Buffer renamed_buffer = Buffer(NULL, NULL, 0)
        cdef Py_ssize_t used = 0, size, k
        cdef const int32_t* code
        cdef int32_t* renamed
        cdef int32_t* out
        cdef int64_t* starts
        cdef Packed grammar
        missing = len(alphabet)
        try:
            for item in grammars:
                grammar = <Packed?>item
                if grammar.has_classes:
                    grammar = over_alphabet(item._scannerless, alphabet)
                if grammar.code is None:
                    raise TypeError("an uninitialised grammar")
                renamed = <int32_t*>reserve(&renamed_buffer, len(grammar.terminals) * sizeof(int32_t))
                for k in range(len(grammar.terminals)):
                    renamed[k] = ~<int32_t>numbers.get(grammar.terminals[k], missing)
                code, size = <const int32_t*><const char*>grammar.code, len(grammar.code) // sizeof(int32_t)
                out = <int32_t*>reserve(&self.code_buffer, (used + size + 1) * sizeof(int32_t)) + used
                out[0] = grammar.nonterminals
                for k in range(size):
                    out[k + 1] = code[k] if code[k] >= 0 else renamed[~code[k]]
                used += size + 1
                starts = <int64_t*>reserve(&self.start_buffer, (self.count + 2) * sizeof(int64_t))
                self.count += 1
                starts[self.count] = used
        finally:
            release(&renamed_buffer)

    def __dealloc__(self):
        release(&self.code_buffer)
        release(&self.start_buffer)

    cdef int load(self, Py_ssize_t index, Dotted into) except -1 nogil:
        cdef const int64_t* starts = <int64_t*>self.start_buffer.data + within(index, self.count)
        cdef const int32_t* record = <int32_t*>self.code_buffer.data + starts[0]
        cdef int size = starts[1] - starts[0] - 1
        memcpy(into.rewrite(size), record + 1, size * sizeof(int32_t))
        return into.analyse(size, record[0])
