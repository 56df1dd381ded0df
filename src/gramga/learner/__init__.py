"""The default learner: islands of variable-size grammars, and a referee that picks among them."""
