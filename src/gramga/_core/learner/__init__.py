"""The default learner's inner loop."""
