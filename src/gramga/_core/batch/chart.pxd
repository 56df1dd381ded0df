from libc.stdint cimport int32_t, int64_t, uint64_t

from gramga._core.batch.block cimport Block
from gramga._core.grammar.dotted cimport Dotted
from gramga._core.support.lanes cimport lanes
from gramga._core.support.runtime cimport Buffer


# The column under construction is a table of *cells*, one mask each. A finished nonterminal has cell
# `origin << head_bits | nonterminal`; after those, an item has cell `slot << origin_bits | origin`.

cdef struct Target:         # where an item lands when its dot moves: cell `base + (origin << shift)`
    int32_t base
    int32_t shift

cdef struct Slot:           # a dotted rule that awaits a symbol and is not at the start of its rule
    int32_t symbol
    int32_t first, last     # its targets: the next dotted rule, and those past nullable symbols

cdef struct Corner:         # a predicted item that awaits `symbol`, with one of its targets
    int32_t head
    int32_t symbol
    Target target

cdef struct Edge:           # predicting `parent` predicts `child`
    int32_t parent, child

cdef struct Plan:           # a grammar, laid out for blocks of one length
    int nonterminals, head_bits, origin_bits
    bint empty              # the start symbol is nullable
    int first_item          # the first cell of an item
    int first_scan          # the first cell of an item that awaits a terminal
    int scan_padding        # unused slots' worth of cells before `first_scan`
    int cells
    Slot* slots             # by awaited nonterminal, then those that await terminals
    Target* targets
    Corner* corners         # by awaited nonterminal, then those that await terminals
    int32_t* first_corner   # [nonterminal + 2]
    Edge* edges             # parents first, as far as cycles allow
    int edge_count
    bint cyclic
    int widest              # no column has more entries than this for each origin


cdef class Chart:
    cdef Dotted grammar
    cdef Plan plan
    cdef Buffer plan_buffer, cell_buffer, mark_buffer, column_buffer, mask_buffer, entry_buffer
    cdef Buffer row_buffer, dense_buffer, late_buffer, expected_buffer
    cdef int64_t work, polled   # inner-loop steps so far: a measure of time that repeats exactly

    # Set by the caller. A parse gives up once it has lost more than `may_lose` of the `guarded` strings.
    cdef lanes skipped          # strings to leave out
    cdef lanes guarded
    cdef int may_lose
    cdef bint track_expected

    # Results of the last parse.
    cdef lanes accepted
    cdef lanes lost             # guarded strings that were rejected
    cdef int columns            # one more than the longest viable prefix
    cdef lanes* alive           # [position < columns] the strings whose prefix of that length is viable
    cdef lanes* expected        # [position * terminals + terminal]; the spare terminal stands for the end

    cdef int lay_out(self, int length) except -1 nogil
    cdef int parse(self, Block block) except -1 nogil
    cdef int64_t prefix_sum(self, const lanes* strings) noexcept nogil
    cdef double choice_bits(
        self, int terminals, const lanes* steps, const lanes* only, const lanes* strings
    ) noexcept nogil


cdef Chart new_chart()
