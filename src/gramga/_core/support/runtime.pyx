"""What every kernel needs while it runs without the GIL: memory that grows, and a way to be stopped."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdio cimport fprintf, stderr
from libc.stdlib cimport abort, calloc, free
from libc.string cimport memcpy

import math
import os
import threading
import time

from gramga.errors import LimitError

cdef size_t TABLE_LIMIT = 1ULL << 31
cdef object thread_state = threading.local()

CHECKED = bool(GRAMGA_CHECKED)


class Cancelled(BaseException):
    """Unwinds a worker thread whose caller has given up."""


class TimeUp(BaseException):
    """Work ran past the end of `within_seconds`. Like Ctrl-C, it passes a teacher's own `except Exception`."""


def within_seconds(double seconds, function, *arguments):
    """Call the function, and have its kernels raise `TimeUp` once that much time has passed."""
    outer = current_deadline()
    try:
        thread_state.deadline = min(outer, time.monotonic() + seconds)
        return function(*arguments)
    finally:
        thread_state.deadline = outer


def current_deadline():
    """When this thread's time is up, by `time.monotonic`."""
    return getattr(thread_state, "deadline", math.inf)


def stop_when(event, double deadline):
    """Make this thread's kernels raise `Cancelled` once `event` is set, and `TimeUp` after the deadline."""
    thread_state.stop, thread_state.deadline = event, deadline


def raise_if_stopped():
    """`poll`, for long loops in Python."""
    poll()


# A pool's worker that is forked during a run must not keep that run's deadline.
os.register_at_fork(after_in_child=lambda: stop_when(None, math.inf))


cdef int poll() except -1 nogil:
    """Raise if the user pressed Ctrl-C, or this thread was cancelled or is out of time."""
    with gil:
        PyErr_CheckSignals()
        stop = getattr(thread_state, "stop", None)
        if stop is not None and stop.is_set():
            raise Cancelled
        deadline = getattr(thread_state, "deadline", math.inf)
        if deadline < math.inf and time.monotonic() > deadline:
            raise TimeUp
    return 0


cdef int enlarge(Buffer* buffer, size_t size) except -1 nogil:
    cdef size_t room = min(max(size + 64, 2 * buffer.size), TABLE_LIMIT)
    cdef void* raw = calloc(room + 64, 1) if size < TABLE_LIMIT else NULL
    if raw == NULL:
        with gil:
            raise LimitError(
                f"this job needs a table of {size >> 20:,} MB, which is more than is free or than the limit "
                f"of {TABLE_LIMIT >> 20:,} MB; use shorter strings, or a smaller or less ambiguous grammar"
            )
    cdef char* data = <char*>raw + (-<size_t>raw & 63)
    if buffer.size:
        memcpy(data, buffer.data, buffer.size)
    free(buffer.raw)
    buffer[0] = Buffer(data, raw, room)
    return 0


cdef void release(Buffer* buffer) noexcept nogil:
    free(buffer.raw)
    buffer[0] = Buffer(NULL, NULL, 0)


cdef void out_of_bounds(Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    fprintf(stderr, "gramga: index %zd is outside a table of %zd\n", index, size)
    abort()
