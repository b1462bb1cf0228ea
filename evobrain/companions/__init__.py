"""Four systems beside the core, which imports none of them."""
