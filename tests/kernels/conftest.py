from unittest import mock

import pytest

from emofast._kernels import kernels as in_use
from emofast._kernels import load_backend


def _load(name):
    try:
        return load_backend(name)
    except ModuleNotFoundError as error:
        if error.name != "emofast._kernels._core":
            raise
        pytest.skip("the C++ kernels are not built")


@pytest.fixture(scope="session")
def native():
    return _load("native")


@pytest.fixture(scope="session", params=["native", "numba"])
def kernels(request):
    """Each back end in turn."""
    return _load(request.param)


@pytest.fixture(scope="session")
def using():
    """`with using(kernels):` puts the whole package on that back end."""
    return lambda module: mock.patch.dict(vars(in_use), vars(module))


@pytest.fixture(scope="session")
def on_both(native, using):
    """Gives a function's result on the C++ kernels, and then on the Numba ones."""

    def run(function, *arguments):
        for module in native, load_backend("numba"):
            with using(module):
                result = function(*arguments)
            yield result

    return run
