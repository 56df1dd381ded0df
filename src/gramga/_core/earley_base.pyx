"""The batch recogniser for any processor."""

include "earley.pxi"
