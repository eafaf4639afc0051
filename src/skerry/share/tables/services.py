"""Whether an administrator has disabled a back end."""

from skerry.storage.backend_states import BackendState, BackendStates

BACKEND_STATES = BackendStates("share_backend_states", BackendState)
