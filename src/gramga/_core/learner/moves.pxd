from gramga._core.learner.candidate cimport Candidate, Rule
from gramga._core.learner.edit cimport Edit

cdef int mutate(Edit* edit) noexcept nogil
cdef int factor_pair(Edit* edit, Rule* first, Rule* second) noexcept nogil
cdef int graft(Edit* edit, const Candidate* donor) noexcept nogil
