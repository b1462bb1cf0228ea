"""evobrain: evolve decision-making brains, and measure them against the Bayes optimum."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi are imported on first use, so that `import evobrain` and `--help` are instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
