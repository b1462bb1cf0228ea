"""Legg's universal intelligence, estimated on random programs."""
