"""Basis functions E, fitted to a world. A basis turns any sense data into Terms."""
