"""A Dataset in, a Figure out."""
