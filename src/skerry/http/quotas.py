"""Parsing and rendering quota limits, for every service."""

from collections.abc import Collection, Mapping

from skerry.core.errors import Invalid
from skerry.core.fields import Json, Limit
from skerry.core.quota import UNLIMITED
from skerry.http import bodies

Figures = Mapping[str, int]


def wanted(body: Json, known: Collection[str], ignored: Collection[str] = ()) -> dict[str, int]:
    """Parse the new limits in a body. `ignored` are other keys that clients send among them."""
    names = [name for name in body if name not in ignored]
    if unknown := sorted(name for name in names if name not in known):
        raise Invalid(f"There is no quota '{unknown[0]}' here. These are: {', '.join(known)}.")
    return {name: bodies.convert(body, Limit, name) for name in names}


def require_above_use(limits: Figures, used: Figures) -> None:
    for name, limit in limits.items():
        if UNLIMITED != limit < used[name]:
            raise Invalid(f"{used[name]} {name} are in use, so a limit of {limit} needs 'force'.")


def in_detail(limits: Figures, used: Figures, use_key: str = "in_use") -> Json:
    """Render limits with their use. None is reserved, as a request is charged when accepted."""
    return {name: {"limit": limits[name], use_key: used[name], "reserved": 0} for name in limits}
