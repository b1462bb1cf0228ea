"""Hopfield brains: weighted clauses as a network that relaxes, learns and acts."""
