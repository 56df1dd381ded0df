from gramga._core.learner.candidate cimport Rule
from gramga._core.learner.edit cimport Edit

cdef enum:
    MUTATIONS = 11

cdef int mutate(Edit* edit, int mutation) noexcept nogil
cdef int factor_pair(Edit* edit, Rule* first, Rule* second) noexcept nogil
