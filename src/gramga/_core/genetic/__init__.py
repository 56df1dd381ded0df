"""The loops of the genetic algorithms."""
