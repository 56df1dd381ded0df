"""The batch recogniser for small blocks, for any processor."""

include "narrow.pxi"
