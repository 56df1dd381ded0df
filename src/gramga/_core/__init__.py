"""The compiled core: every loop over grammars, strings or chromosomes."""
