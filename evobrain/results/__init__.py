"""What every result shares: Datasets, provenance, saving, summaries and the style of figures."""
