"""Plumbing that knows nothing of grammars."""
