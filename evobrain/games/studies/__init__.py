"""The questions that users ask of a contest. Each returns a Dataset."""
