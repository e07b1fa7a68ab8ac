"""Figures and self-contained HTML pages, drawn from finished results."""

import lazy_loader

# The names in __init__.pyi load on first use: a table for the terminal needs no matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
