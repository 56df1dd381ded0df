from libc.stdint cimport int16_t, int64_t

from gramga._core.chart cimport Chart
from gramga._core.lanes cimport LANES, lanes
from gramga._core.rng cimport Rng
from gramga._core.runtime cimport Buffer
from gramga._core.search.candidate cimport Candidate
from gramga._core.search.census cimport CENSUS_LENGTH

cdef enum:
    MAX_BLOCKS = 20

cdef struct Panel:          # what goes with a block of examples
    void* block             # a Block, kept alive by the trial
    const lanes* steps      # [position] the members that pay for that position; NULL for non-members
    const lanes* visits
    const lanes* unseen
    const int64_t* strings  # [lane] its index in the corpus
    const double* price     # [lane] the cost of misjudging it
    double least_price

cdef struct Verdict:
    lanes[MAX_BLOCKS] wrong
    double[MAX_BLOCKS] cost
    double bits             # for the accepted members
    double spread
    int[CENSUS_LENGTH + 1] accepted
    double total            # over the blocks; the grammar's size is not in it


cdef class Trial:
    cdef list blocks
    cdef tuple arrays
    cdef Buffer step_buffer
    cdef Panel[MAX_BLOCKS] panels
    cdef int member_blocks, block_count, length, terminals
    cdef double bit_price, unseen_price, census_price, symbol_bits
    cdef const int16_t* symbols     # the corpus, as a candidate's terminals
    cdef const int64_t* offsets

    cdef int judge(
        self, Chart chart, const Candidate* grammar, const Verdict* parent, int effect, double most, Verdict* out
    ) except -1 nogil
    cdef int add_spread(self, Chart chart, const Candidate* grammar, Verdict* verdict) except -1 nogil
    cdef int keeps_members(self, Chart chart, const Candidate* grammar, const Verdict* parent) except -1 nogil
    cdef double gain(self, Chart chart, const Verdict* parent) except -1 nogil
    cdef Py_ssize_t missed_member(self, const Verdict* verdict, Rng* rng) noexcept nogil
