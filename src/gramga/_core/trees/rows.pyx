"""Fills dicts from the nodes of derivations."""

cimport cython
from cpython.unicode cimport PyUnicode_Substring

from gramga._core.support.containers cimport items
from gramga._core.trees.deriver cimport NODE_INTS, Deriver, Node


@cython.final
cdef class Role:
    """What a node puts into its column: its text if `value` is None, a record if that is `dict`, or else `value`."""

    cdef str column
    cdef bint is_listed
    cdef object value

    def __cinit__(self, str column not None, bint is_listed, value):
        self.column, self.is_listed, self.value = column, is_listed, value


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
