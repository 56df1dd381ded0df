"""The one run loop, which gives every method the same guarantees."""
