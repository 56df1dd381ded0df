"""The default learner: islands of variable-size grammars, and a objective that picks among them."""
