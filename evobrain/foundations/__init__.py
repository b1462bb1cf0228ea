"""What every topic builds on: compilation and threads, random numbers, sense data, probabilities and fractions."""
