"""Field types that request bodies and settings share."""

from functools import cache
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, inspect, structs

from skerry.core.errors import Invalid

MAX_INTEGER = 2**31 - 1
GIB = 2**30

Json = dict[str, Any]
Text = Annotated[str, Meta(max_length=255)]
LongText = Annotated[str, Meta(max_length=65535)]
Name = Annotated[str, Meta(min_length=1, max_length=255)]
Positive = Annotated[int, Meta(ge=1, le=MAX_INTEGER)]
Count = Annotated[int, Meta(ge=0, le=MAX_INTEGER)]
Limit = Annotated[int, Meta(ge=-1, le=MAX_INTEGER)]  # -1 is unlimited.
Label = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}\Z")]  # Safe in a path.
Flag = bool | int | str  # A boolean as OpenStack's users spell it. `boolean` parses it.
Unsupported = object  # A field of OpenStack's that clients send empty, and Skerry lacks.

_TRUTH = dict.fromkeys(("1", "t", "true", "on", "y", "yes"), True) | dict.fromkeys(
    ("0", "f", "false", "off", "n", "no"), False
)


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the configuration file. The string under a field is its entry in the manual."""


@cache
def type_info(kind: Any) -> inspect.Type:
    """Return msgspec's description of a type. It is slow to build, and requests need it."""
    return inspect.type_info(kind)


def truth(value: object) -> bool | None:
    """Read a boolean as OpenStack's users spell one, or return None if it is not one."""
    return _TRUTH.get(str(value).strip().lower().removeprefix("<is>").strip())


def boolean(value: object, field: str) -> bool:
    if (result := truth(value)) is None:
        raise Invalid(f"'{field}' must be true or false, not '{value}'.")
    return result


def whole_gib(size: int) -> int:
    """Return the size of the smallest disk that holds this many bytes."""
    return max(1, -(-size // GIB))


def given(body: Struct) -> Json:
    """Return the fields that the body of an update has set."""
    return {name: value for name, value in structs.asdict(body).items() if value is not UNSET}


def refuse_unsupported(body: Struct) -> None:
    """Refuse a value in any field that the body declares `Unsupported`, instead of ignoring it."""
    for name, kind in type(body).__annotations__.items():
        if kind is Unsupported and getattr(body, name):
            raise Invalid(f"This cloud does not support '{name}'.")
