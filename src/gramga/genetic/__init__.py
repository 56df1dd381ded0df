"""The genetic algorithms of Lankhorst (1996) and of Choubey and Kharat, as parts to recombine."""
