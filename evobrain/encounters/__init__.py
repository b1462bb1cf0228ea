"""Worden's encounters: the model, its optimum, bases, brains and the fitness kernel."""
