"""The batch recogniser for x86-64 processors with AVX2."""

include "wide.pxi"
