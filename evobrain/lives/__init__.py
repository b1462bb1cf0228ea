"""Real lives: finite, learned within, lived with the wrong prior, or in a world that changes."""
