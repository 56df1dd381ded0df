"""The batch recogniser for any processor."""

from gramga._core.batch.narrow_base cimport run_narrow

include "wide.pxi"
