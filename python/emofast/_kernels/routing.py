"""Telling the ``emofast.accel`` logger which calls ran on the kernels, and why others did not."""

import logging

logger = logging.getLogger("emofast.accel")


def accelerated(estimator: object, call: str, obstacle: str | None) -> bool:
    """Log where the call goes: to the kernels, unless there is an obstacle."""
    name = type(estimator).__name__
    if obstacle:
        logger.info("%s.%s ran in scikit-learn: %s", name, call, obstacle)
    else:
        logger.info("%s.%s was accelerated", name, call)
    return not obstacle


def overridden(estimator: object, names: tuple[str, ...], owner: type) -> str | None:
    """An obstacle, if one of these methods is not `owner`'s: the kernels would pass it over."""
    for name in names:
        if getattr(getattr(estimator, name), "__func__", None) is not getattr(owner, name):
            return f"{name} is overridden"
    return None
