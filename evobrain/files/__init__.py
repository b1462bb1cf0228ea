"""Reading and writing: model files, tables, brains and results."""
