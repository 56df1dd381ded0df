"""What can be worked out from a grammar: simpler rules, members, differences and parse trees."""
