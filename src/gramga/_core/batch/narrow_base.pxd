from gramga._core.batch.block cimport Block
from gramga._core.batch.chart cimport Chart


cdef int run_narrow(Chart chart, Block block) except -1 nogil
