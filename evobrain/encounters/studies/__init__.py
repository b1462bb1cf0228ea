"""The questions that users ask of an encounter. Each returns a Dataset."""
