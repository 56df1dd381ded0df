from libc.stdint cimport int64_t

from gramga._core.support.runtime cimport Buffer
from gramga._core.learner.candidate cimport Candidate

cdef enum:
    LONGEST_COUNTED = 16

cdef int64_t count_derivations(const Candidate* grammar, int longest, Buffer* buffer, float* counts) except -1 nogil
