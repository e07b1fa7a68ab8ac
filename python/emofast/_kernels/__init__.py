"""The kernels, and the choice between their C++ and their Numba build."""

import os
import warnings
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from emofast.errors import InputError

_MODULES = {"native": "emofast._kernels._core", "numba": "emofast._kernels.jit"}


def load_backend(name: str | None) -> ModuleType:
    """The kernels of the named back end, or of the best one that is installed."""
    if name:
        if name not in _MODULES:
            raise InputError(f'EMOFAST_BACKEND is "{name}". Set it to native or numba.')
        return import_module(_MODULES[name])
    try:
        return import_module(_MODULES["native"])
    except ModuleNotFoundError:
        warnings.warn(
            "emofast was installed without a C++ compiler, so it runs on its slower Numba kernels, "
            "which compile on first use. Set EMOFAST_BACKEND=numba to hide this message.",
            stacklevel=2,
        )
        return import_module(_MODULES["numba"])


class _Kernels:
    """Stands for the back end's module, which loads at the first call."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if not vars(self):
            vars(self).update(vars(load_backend(os.environ.get("EMOFAST_BACKEND"))))
        return object.__getattribute__(self, name)


if TYPE_CHECKING:
    from emofast._kernels import _core as kernels
else:
    kernels = _Kernels()

__all__ = ["backend", "instruction_set", "kernels", "load_backend"]


def instruction_set() -> str:
    """What the kernels in use were compiled for."""
    return kernels.INSTRUCTION_SET


def backend() -> str:
    """Tell which back end is in use. The variable ``EMOFAST_BACKEND`` chooses one.

    Returns
    -------
    {"native", "numba"}
        The C++ kernels, or their Numba twins.

    Examples
    --------
    >>> import emofast
    >>> emofast.backend() in ("native", "numba")
    True
    """
    return "numba" if instruction_set() == "jit" else "native"
