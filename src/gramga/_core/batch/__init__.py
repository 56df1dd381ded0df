"""The recogniser for blocks of short strings."""
