"""The default learner on raw text with no teacher: it nests the samples, cuts them up, and pools what is alike."""
