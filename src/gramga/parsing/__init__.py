"""Recognising strings, and their parse trees."""
