"""The evolutionary search, on islands."""
