"""Contests: worlds in which the rival is a conspecific, so that G depends on the population."""
