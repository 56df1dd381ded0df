"""What every kernel needs: memory, containers, random numbers and packed strings."""
