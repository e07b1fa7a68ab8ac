"""Which column of a table holds the items, which the raters, and so on."""

from collections.abc import Mapping, Sequence

from emofast.agreement.ratings import DIMENSIONS
from emofast.errors import InputError
from emofast.tables import find_column
from emofast.tables.columns import fold

USUAL_NAMES = {
    "item": ("item", "item id", "id"),
    "rater": ("rater", "rater id", "annotator", "annotator id", "coder", "worker", "worker id"),
    "group": ("group",),
    "label": ("label", "labels", "emotion"),
    "valence": ("valence",),
    "arousal": ("arousal", "activation"),
    "dominance": ("dominance",),
    "text": ("text",),
}
RATED = ("label", *DIMENSIONS)

Columns = Mapping[str, str | Sequence[str]]


def role_of(name: str) -> str:
    """The standard name of a column that goes by a usual one."""
    return next((role for role, names in USUAL_NAMES.items() if fold(name) in names), name)


def find_roles(names: Sequence[str], given: Mapping[str, str], source: str) -> dict[str, str]:
    """The column of each role: the one `given`, none for ``""``, else one with a usual name."""
    if unknown := given.keys() - USUAL_NAMES.keys():
        raise InputError(f'"{min(unknown)}" cannot be mapped. Use {", ".join(USUAL_NAMES)}.')
    roles = {
        role: find_column(names, name, source=source, parameter=role)
        for role, name in given.items()
        if name
    }
    free = {fold(name): name for name in names if name not in roles.values()}
    for role, usual in USUAL_NAMES.items():
        if role not in given and (found := [free[name] for name in usual if name in free]):
            roles[role] = found[0]
    return roles


def each_column(names: str | Sequence[str]) -> Sequence[str]:
    """The one column, or the several, that were given for a role."""
    return [names] if isinstance(names, str) else names


def listed(names: Sequence[str], most: int = 10) -> str:
    """Some names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:200] for name in names[:most]) + more
