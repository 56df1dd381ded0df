from gramga._core.chart cimport Chart
from gramga._core.search.edit cimport Edit
from gramga._core.search.trial cimport Trial, Verdict

cdef int tighten(Edit* edit, Trial trial, Chart chart, const Verdict* verdict) except -1 nogil
