"""What all readers share: text, TOML, expressions and tables."""
