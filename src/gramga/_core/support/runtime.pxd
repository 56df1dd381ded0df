from gramga._core.support.lanes cimport GRAMGA_CHECKED


cdef struct Buffer:
    char* data      # aligned to a cache line; NULL until the first `reserve`
    void* raw       # what the allocator returned
    size_t size     # bytes usable at `data`

cdef enum:
    POLL_WORK = 1 << 22  # inner-loop steps between two calls of `poll`: some milliseconds

cdef int enlarge(Buffer* buffer, size_t size) except -1 nogil
cdef void release(Buffer* buffer) noexcept nogil
cdef int poll() except -1 nogil
cdef void out_of_bounds(Py_ssize_t index, Py_ssize_t size) noexcept nogil


cdef inline void* reserve(Buffer* buffer, size_t size) except NULL nogil:
    """At least `size` bytes. Old contents are kept and new bytes are zero."""
    if size >= buffer.size:
        enlarge(buffer, size)
    return buffer.data


cdef inline Py_ssize_t within(Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    """`index`, which a checked build proves to be below `size`: bounds checks for bare pointers."""
    if GRAMGA_CHECKED and not 0 <= index < size:
        out_of_bounds(index, size)
    return index
