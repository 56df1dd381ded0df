from libc.stdint cimport int16_t

from gramga._core.learner.edit cimport Edit

cdef int repair(Edit* edit, const int16_t* string, int length) noexcept nogil
