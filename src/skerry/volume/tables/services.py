"""The row that says whether an administrator has disabled or frozen a back end."""

from skerry.storage import backend_states


class BackendState(backend_states.BackendState, frozen=True, kw_only=True):
    frozen: bool = False

    @property
    def is_closed(self) -> bool:
        return self.disabled or self.frozen


BACKEND_STATES = backend_states.BackendStates("volume_backend_states", BackendState)
