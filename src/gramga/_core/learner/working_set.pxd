from libc.stdint cimport int16_t, int64_t

from gramga._core.batch.chart cimport Chart
from gramga._core.support.lanes cimport lanes
from gramga._core.support.rng cimport Rng
from gramga._core.support.runtime cimport Buffer
from gramga._core.learner.candidate cimport Candidate
from gramga._core.learner.counting cimport LONGEST_COUNTED

cdef enum:
    MAX_BLOCKS = 8

cdef struct Panel:          # what goes with a block of examples
    void* block             # a Block, kept alive by the working set
    const int64_t* strings  # [lane] its index in the corpus
    const double* price     # [lane] the cost of misjudging it
    double least_price
    # For members only:
    lanes* present          # [position] those at least that long
    lanes* unseen           # [position][terminal] those in whose context there it is oddly absent

cdef struct Verdict:
    lanes[MAX_BLOCKS] wrong
    double[MAX_BLOCKS] cost
    int[LONGEST_COUNTED + 1] accepted     # members, by length
    double spread                       # the cost of the grammar's derivations
    double total                        # of the blocks and the spread; the grammar's size is not in it


cdef class WorkingSet:
    cdef list blocks
    cdef tuple arrays
    cdef Buffer mask_buffer
    cdef Panel[MAX_BLOCKS] panels
    cdef double[::1] prices
    cdef int member_blocks, block_count, length, shortest, terminals
    cdef double bit_price, shortness_price
    cdef const int16_t* symbols     # the corpus, as a candidate's terminals
    cdef const int64_t* offsets

    cdef int load(self, Chart chart, const Candidate* grammar) except -1 nogil
    cdef int judge(
        self, Chart chart, const Candidate* grammar, const Verdict* parent, int effect, double most, Verdict* out
    ) except -1 nogil
    cdef int judge_members(self, Chart chart, int k, Verdict* out) except -1 nogil
    cdef int keeps_members(self, Chart chart, const Candidate* grammar, const Verdict* parent) except -1 nogil
    cdef int count_spread(self, Chart chart, const Candidate* grammar, Verdict* verdict) except -1 nogil
    cdef double gain(self, Chart chart, const Verdict* parent) except -1 nogil
    cdef Py_ssize_t missed_member(self, const Verdict* verdict, Rng* rng) noexcept nogil
