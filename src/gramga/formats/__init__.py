"""Example readers and grammar writers."""
