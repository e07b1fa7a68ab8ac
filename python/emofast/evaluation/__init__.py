"""How well models, or any tool's predictions, match gold labels."""

import lazy_loader

# The names in __init__.pyi load on first use: measuring predictions needs no scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
