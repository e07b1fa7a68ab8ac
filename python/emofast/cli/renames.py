"""The ``--map`` option of ``evaluate`` and ``agree``."""

from emofast.errors import InputError


def parse_renames(pairs: list[str]) -> dict[str, str]:
    """Each old label's new name, from ``OLD=NEW`` pairs, which commas may also divide."""
    renames = {}
    for pair in ",".join(pairs).split(",") if pairs else ():
        old, equals, new = pair.partition("=")
        if not (old.strip() and equals):
            raise InputError(f'--map has "{pair}". Give OLD=NEW, as in happy=joy.')
        renames[old] = new
    return renames
