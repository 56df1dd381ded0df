from gramga._core.block cimport Block
from gramga._core.chart cimport Chart


cdef int run_narrow(Chart chart, Block block) except -1 nogil
