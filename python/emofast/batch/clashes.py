"""Keeping what a run writes apart from what it reads."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from emofast.errors import InputError
from emofast.tables.locations import Location
from emofast.tables.sources import STANDARD_INPUT

STANDARD_OUTPUT = Location(Path("/dev/stdout"))
# The shell may have tied either to a file. Windows has no path for them.
_DESCRIPTOR_OF = {STANDARD_INPUT: 0, STANDARD_OUTPUT: 1}


def check_apart(written: Iterable[Location], read: Iterable[Location]) -> None:
    """Refuse to write a file that is read, or to write one twice, under whatever name."""
    inputs, outputs = set(map(identity, read)), set[object]()
    for place in written:
        if (own := identity(place)) in inputs:
            raise InputError(
                f"{place} is given twice, as both input and output, and would replace an input. "
                "Give the output another name, outside any folder that is read."
            )
        if own in outputs:
            raise InputError(f"{place} is given twice. Give each output a name of its own.")
        outputs.add(own)


def identity(place: Location) -> object:
    """What is the same for all names of a file. A pipe or a device equals nothing."""
    if place.store:
        return str(place)
    try:
        status = os.stat(_DESCRIPTOR_OF.get(place, place.path))
    except OSError:  # It is yet to be written.
        return str(place.absolute())
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else object()
