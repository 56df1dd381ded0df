"""The first stage: the tokens that the search works on."""
