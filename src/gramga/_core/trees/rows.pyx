"""Fills dicts, or lines of a table, from the nodes of derivations."""

cimport cython
from cpython.unicode cimport (
    PyUnicode_4BYTE_KIND, PyUnicode_DATA, PyUnicode_FromKindAndData, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring
)
from libc.stdint cimport int32_t, uint8_t

from gramga._core.support.containers cimport Ints, append, extended, filled, items
from gramga._core.support.runtime cimport release, within
from gramga._core.trees.deriver cimport NODE_INTS, Deriver, Node


@cython.final
cdef class Role:
    """What a node puts into its column: its text if `value` is None, a record if that is `dict`, or else `value`."""

    cdef str column
    cdef bint is_listed
    cdef object value
    cdef int place  # of the column

    def __cinit__(self, str column not None, int place, bint is_listed, value):
        self.column, self.place, self.is_listed, self.value = column, place, is_listed, value


@cython.final
cdef class Rows:
    """`roles` are by mark, and a row starts as a copy of `blank`. Symbols that are no characters need `join`."""

    cdef list roles
    cdef dict blank
    cdef object readable, join

    def __cinit__(self, list roles not None, dict blank not None, readable, join):
        self.roles, self.blank, self.readable, self.join = roles, blank, readable, join

    def read(self, Deriver deriver not None, list strings not None):
        cdef list rows = [], strays = [], records = []
        cdef dict row, record
        cdef Role role
        cdef Node node
        cdef Py_ssize_t k, index
        for k in range(len(strings)):
            string = strings[k] if self.join is None and type(strings[k]) is str else self.readable(strings[k])
            deriver.nodes.count = 0
            if not deriver.derive(string, 0):
                strays.append(k)
                continue
            rows.append(row := self.blank.copy())
            for index in range(deriver.nodes.count // NODE_INTS):
                node = (<Node*>items(&deriver.nodes))[index]
                role, record = <Role?>self.roles[node.mark], records[node.depth - 1] if node.depth else row
                if role.value is dict:  # only records have nodes under them
                    value = {}
                    records[node.depth:] = [value]
                elif role.value is not None:
                    value = role.value
                elif self.join is None:
                    value = PyUnicode_Substring(string, node.start, node.end)
                else:
                    value = self.join(string[node.start:node.end])
                if not role.is_listed:
                    record[role.column] = value
                elif record.get(role.column) is None:
                    record[role.column] = [value]
                else:
                    record[role.column].append(value)
        return rows, strays


@cython.final
cdef class Lines:
    """Writes flat rows of characters as CSV, with no object for a cell. No role may be listed.

    A cell is copied as it is, unless it holds one of the `marks`, or starts with one of the `signs` or with what is
    not ASCII: then `escaped` writes it.
    """

    cdef list roles
    cdef object escaped
    cdef int width
    cdef uint8_t[129] is_sign, is_mark
    cdef Ints out, cells

    def __cinit__(self, list roles not None, int width, str signs not None, str marks not None, escaped):
        self.roles, self.width, self.escaped = roles, width, escaped
        self.is_sign = [chr(point) in signs or point == 128 for point in range(129)]
        self.is_mark = [chr(point) in marks for point in range(129)]

    def __dealloc__(self):
        release(&self.out.buffer)
        release(&self.cells.buffer)

    cdef bint add(self, str text, int start, int end) except -1:
        """Whether it needs no escape."""
        cdef int32_t* out = extended(&self.out, end - start)
        cdef const void* data = PyUnicode_DATA(text)
        cdef int kind = PyUnicode_KIND(text), at
        cdef bint is_odd = False
        for at in range(end - start):
            out[at] = PyUnicode_READ(kind, data, start + at)
            is_odd |= self.is_mark[min(out[at], 128)]
        return not (is_odd or (start < end and self.is_sign[min(out[0], 128)]))

    def read(self, Deriver deriver not None, list strings not None):
        cdef list strays = []
        cdef const Node* nodes
        cdef int32_t* cells
        cdef Role role
        cdef str text
        cdef Py_ssize_t k, index, start, end
        self.out.count = 0
        for k in range(len(strings)):
            deriver.nodes.count = 0
            if not deriver.derive(strings[k], 0):
                strays.append(k)
                continue
            nodes, cells = <Node*>items(&deriver.nodes), filled(&self.cells, self.width, -1)
            for index in range(deriver.nodes.count // NODE_INTS):
                cells[within((<Role?>self.roles[nodes[index].mark]).place, self.width)] = index
            for index in range(self.width):
                if cells[index] >= 0:
                    role = <Role>self.roles[nodes[cells[index]].mark]
                    text, start, end = strings[k], nodes[cells[index]].start, nodes[cells[index]].end
                    if role.value is not None:
                        text, start, end = role.value, 0, len(<str?>role.value)
                    if not self.add(text, start, end):
                        self.out.count -= end - start
                        text = self.escaped(text[start:end])
                        self.add(text, 0, len(text))
                append(&self.out, ord(",") if index < self.width - 1 else ord("\n"))
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, items(&self.out), self.out.count), strays
