"""``emofast info``."""

import platform

import emofast


def info() -> None:
    """Show the version, the back end and the built-in model."""
    from importlib.metadata import version

    from emofast._kernels import instruction_set
    from emofast._kernels.pool import thread_count
    from emofast.emotion.model import builtin_model

    model = builtin_model()
    libraries = (f"{name} {version(name)}" for name in ("numpy", "pyarrow", "scikit-learn"))
    facts = {
        "emofast": emofast.__version__,
        "back end": emofast.backend(),
        "instructions": instruction_set(),
        "threads": thread_count(None),
        "model": f"built in, {len(model.table):,} entries",
        "emotions": ", ".join(model.classes),
        "checksum": model.checksum,
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        "libraries": ", ".join(libraries),
    }
    for name, value in facts.items():
        print(f"{name:<14}{value}")
