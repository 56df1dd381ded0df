# A growing list of ints and a hash table, for code that runs without the GIL. Zeroed memory is an empty one.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memset

from gramga._core.support.runtime cimport Buffer, release, reserve


cdef struct Ints:
    Buffer buffer
    Py_ssize_t count

cdef struct Bucket:
    uint64_t key
    uint32_t era    # the bucket is taken if this is one more than the table's
    int32_t value

cdef struct Table:
    Buffer buffer
    size_t count, size  # size is 0 or a power of two
    uint32_t era


cdef inline int32_t* items(const Ints* ints) noexcept nogil:
    return <int32_t*>ints.buffer.data


cdef inline int append(Ints* ints, int32_t value) except -1 nogil:
    (<int32_t*>reserve(&ints.buffer, (ints.count + 1) * sizeof(int32_t)))[ints.count] = value
    ints.count += 1
    return 0


cdef inline int32_t* extended(Ints* ints, Py_ssize_t count) except NULL nogil:
    """Add that many items, which the caller is to set."""
    cdef int32_t* added = <int32_t*>reserve(&ints.buffer, (ints.count + count) * sizeof(int32_t)) + ints.count
    ints.count += count
    return added


cdef inline int32_t pop(Ints* ints) noexcept nogil:
    ints.count -= 1
    return items(ints)[ints.count]


cdef inline int32_t* filled(Ints* ints, Py_ssize_t count, char byte) except NULL nogil:
    """Resize the list and set every byte of it."""
    ints.count = count
    return <int32_t*>memset(reserve(&ints.buffer, count * sizeof(int32_t)), byte, count * sizeof(int32_t))


cdef inline void clear(Table* table) noexcept nogil:
    table.count = 0
    table.era += 1
    if table.era + 1 == 0:
        memset(table.buffer.data, 0, table.size * sizeof(Bucket))
        table.era = 0


cdef inline Bucket* probe(const Table* table, uint64_t key) noexcept nogil:
    cdef Bucket* buckets = <Bucket*>table.buffer.data
    cdef size_t at = (key * 0x9e3779b97f4a7c15ULL >> 32) & (table.size - 1)
    while buckets[at].era == table.era + 1 and buckets[at].key != key:
        at = (at + 1) & (table.size - 1)
    return &buckets[at]


cdef inline int double_table(Table* table) except -1 nogil:
    cdef Table larger = table[0]
    cdef Bucket* old = <Bucket*>table.buffer.data
    cdef size_t at
    larger.buffer, larger.size = Buffer(NULL, NULL, 0), 2 * table.size if table.size else 64
    reserve(&larger.buffer, larger.size * sizeof(Bucket))
    for at in range(table.size):
        if old[at].era == table.era + 1:
            probe(&larger, old[at].key)[0] = old[at]
    release(&table.buffer)
    table[0] = larger
    return 0


cdef inline int32_t* entry(Table* table, uint64_t key) except NULL nogil:
    """The key's value, which is -1 for a new key. The pointer lasts until the next call."""
    if 2 * table.count >= table.size:
        double_table(table)
    cdef Bucket* bucket = probe(table, key)
    if bucket.era != table.era + 1:
        bucket[0] = Bucket(key, table.era + 1, -1)
        table.count += 1
    return &bucket.value
