"""The learner with a teacher: a draft that is precise first, and is widened and mended by questions."""
