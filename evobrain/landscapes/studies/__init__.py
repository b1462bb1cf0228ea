"""The questions that users ask of a landscape. Each returns a Dataset."""
