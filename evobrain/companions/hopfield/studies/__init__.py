"""The questions that users ask of a Hopfield network."""
