"""Bennett's tasks: weakness, the stack and generalisation."""
