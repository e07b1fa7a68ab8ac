"""Find the emotions in text, fast.

Examples
--------
>>> import emofast
>>> emofast.score(["We got the job!", "My dog passed away."])["emotion"].to_pylist()
['joy', 'sadness']
"""

import lazy_loader

__version__ = "0.2.0"

# These can be reached as attributes, but are no part of the interface.
_INTERNAL = {"batch", "cli", "decomposition", "emotion", "errors", "findings", "tables", "text"}

# The names in __init__.pyi load on first use: importing scikit-learn takes longer than scoring a
# million texts.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in _INTERNAL]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
