from libc.stdint cimport int64_t

from gramga._core.learner.candidate cimport Candidate


cdef int parted_rules(const Candidate* grammar, const int64_t* brackets) noexcept nogil
