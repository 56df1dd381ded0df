from gramga._core.batch.chart cimport Chart
from gramga._core.learner.edit cimport Edit
from gramga._core.learner.working_set cimport WorkingSet, Verdict

cdef int tighten(Edit* edit, WorkingSet working_set, Chart chart, const Verdict* verdict) except -1 nogil
