"""Back ends as JSON, each as the service that Manila would run for it."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.services.ensure import backends_ensuring
from skerry.share.services.records import BINARY
from skerry.share.tables import BACKEND_STATES
from skerry.storage.api import views
from skerry.storage.backend_states import BackendState


def service_views(call: ShareCall) -> list[Json]:
    rows, ensuring = [], backends_ensuring(call.tx)
    for number, backend in enumerate(call.service.backends, 1):
        row = views.service(call, backend, BINARY) | {"id": number}
        row |= call.versioned(since=mv.ENSURE_SHARES, ensuring=backend.name in ensuring)
        state = BACKEND_STATES.get(call.tx, backend.name)
        rows.append(row | _status(call, state) if state.disabled else row)
    return rows


def state_reply(call: ShareCall, state: BackendState) -> Json:
    return {
        "host": call.service.pools.host(state.id),
        "binary": BINARY,
        **_status(call, state),
        **call.versioned(until=mv.DISABLED_REASON, disabled=state.disabled),
    }


def _status(call: ShareCall, state: BackendState) -> Json:
    return {
        "status": "disabled" if state.disabled else "enabled",
        **call.versioned(since=mv.DISABLED_REASON, disabled_reason=state.disabled_reason),
    }
