"""The batch recogniser for any processor."""

include "wide.pxi"
