"""What every kernel needs while it runs without the GIL: memory that grows, and a way to be stopped."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdio cimport fprintf, stderr
from libc.stdlib cimport abort, calloc, free
from libc.string cimport memcpy

import threading
import time

from gramga.errors import LimitError

cdef size_t TABLE_LIMIT = 1ULL << 31
cdef object thread_state = threading.local()

CHECKED = bool(GRAMGA_CHECKED)


class Cancelled(BaseException):
    """Unwinds a worker thread whose caller has given up."""


class TimeUp(Exception):
    """A kernel ran past the end of `within_seconds`."""


def within_seconds(double seconds, function, *arguments):
    """Call the function, and have its kernels raise `TimeUp` once that much time has passed."""
    thread_state.deadline = time.monotonic() + seconds
    try:
        return function(*arguments)
    finally:
        thread_state.deadline = None


def stop_when(event):
    """Make this thread's kernels raise `Cancelled` once `event` is set."""
    thread_state.stop = event


cdef int poll() except -1 nogil:
    """Raise if the user pressed Ctrl-C, or this thread was cancelled or is out of time."""
    with gil:
        PyErr_CheckSignals()
        stop = getattr(thread_state, "stop", None)
        if stop is not None and stop.is_set():
            raise Cancelled
        deadline = getattr(thread_state, "deadline", None)
        if deadline is not None and time.monotonic() > deadline:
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
