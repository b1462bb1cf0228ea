"""Lifetimes: environments in which actions have consequences (Legg)."""
