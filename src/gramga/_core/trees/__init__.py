"""Derivations as arrays of nodes, and the rows that are read from them."""
