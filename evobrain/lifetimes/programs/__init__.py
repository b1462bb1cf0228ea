"""Environments that are random programs, and the universal intelligence measure over them."""
