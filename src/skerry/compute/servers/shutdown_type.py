"""The `shutdown_type` field, with which a request skips the guest's graceful shutdown."""

from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.errors import Invalid

ShutdownType = Annotated[object, Meta(description="`SOFT` or `HARD`, in any letter case")]


class PowerOff(Struct, kw_only=True, forbid_unknown_fields=True):
    """The body of an action that powers a guest off.

    Unknown keys are refused, because ignoring a misspelt one would change the kind of shutdown.
    """

    shutdown_type: ShutdownType = "SOFT"


def wants_hard_shutdown(body: PowerOff | None) -> bool:
    return body is not None and is_hard(body.shutdown_type)


def is_hard(shutdown_type: object, field: str = "shutdown_type") -> bool:
    if not isinstance(shutdown_type, str) or shutdown_type.lower() not in ("soft", "hard"):
        raise Invalid(f"'{field}' must be SOFT or HARD, not {shutdown_type!r}.")
    return shutdown_type.lower() == "hard"
