"""Weber's self-optimising Hopfield networks, and drives as a controller."""
