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
