"""The batch recogniser for x86-64 processors with AVX2."""

from gramga._core.batch.narrow_avx2 cimport run_narrow

include "wide.pxi"
