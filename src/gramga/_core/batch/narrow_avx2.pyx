"""The batch recogniser for small blocks, for x86-64 processors with AVX2."""

include "narrow.pxi"
