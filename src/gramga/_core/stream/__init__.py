"""The recogniser for one long string, and derivations."""
