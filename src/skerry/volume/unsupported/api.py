"""The routes of unsupported features. Lists are empty, and other requests say what to use."""

from collections.abc import Callable

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.policy import ADMIN, MEMBER, READER, Permission
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import GROUP_PATH, VolumeCall

routes = Routes("/v3")

_NO_CONSISTENCY_GROUPS = (
    f"This cloud has no consistency groups. Use groups, from API version {mv.GROUPS}."
)
_NO_FAILOVER = "This cloud does not fail over. Create a volume with 'source_replica' instead."


def _add_empty_list(collection: str, allow: Permission) -> None:
    @routes.get(f"/{collection}", allow=allow)
    @routes.get(f"/{collection}/detail", allow=allow)
    def index(call: VolumeCall) -> Json:
        call.query.whole()  # No filter could make a difference.
        return {collection: []}


def _refuse(reason: str) -> Callable[..., None]:
    """Return a handler that refuses every request for this reason."""

    def refuse(call: VolumeCall, **path: str) -> None:
        raise Invalid(reason)

    return refuse


_add_empty_list("consistencygroups", READER)
_add_empty_list("cgsnapshots", READER)
routes.post("/consistencygroups", allow=MEMBER)(_refuse(_NO_CONSISTENCY_GROUPS))
routes.post("/cgsnapshots", allow=MEMBER)(_refuse(_NO_CONSISTENCY_GROUPS))

_add_empty_list("clusters", ADMIN)


routes.put("/os-services/failover_host", allow=ADMIN)(_refuse(_NO_FAILOVER))
routes.put("/os-services/failover", allow=ADMIN)(_refuse(_NO_FAILOVER))
routes.action(GROUP_PATH, "enable_replication", allow=MEMBER)(_refuse(_NO_FAILOVER))
routes.action(GROUP_PATH, "failover_replication", allow=MEMBER)(_refuse(_NO_FAILOVER))
