"""Fitness as a function of the weights: exact scans, cells, peaks and the best that a basis allows."""
