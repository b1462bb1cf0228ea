"""The questions that users ask of the information in the senses."""
