"""Abstraction factors, and partial information decomposition (PID)."""
