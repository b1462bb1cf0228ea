"""The questions that users ask of an environment. Each returns a Dataset."""
