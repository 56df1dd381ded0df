from gramga._core.search.candidate cimport Candidate, Rule
from gramga._core.search.edit cimport Edit

cdef int pick_move(Edit* edit) noexcept nogil
cdef int apply_move(Edit* edit, int move) noexcept nogil
cdef int factor_pair(Edit* edit, Rule* first, Rule* second) noexcept nogil
cdef int graft(Edit* edit, const Candidate* donor) noexcept nogil
