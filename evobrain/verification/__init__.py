"""Worden's three claims, each tested beside a negative control, and the report on them."""
