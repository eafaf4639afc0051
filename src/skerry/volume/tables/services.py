"""The row that says whether an administrator has disabled or frozen a back end."""

from skerry.core.table import Record, Table


class BackendState(Record, frozen=True, kw_only=True):
    """Its id is the back end's name. A back end with no row is enabled and not frozen."""

    disabled: bool = False
    disabled_reason: str | None = None
    frozen: bool = False


BACKEND_STATES = Table("volume_backend_states", BackendState, "service")
