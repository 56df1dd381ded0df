"""A grammar as flat code: its analysis, canonical form and samples."""
