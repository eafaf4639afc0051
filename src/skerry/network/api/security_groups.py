from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import ownership
from skerry.network.api.common import NetworkCall, described, listing
from skerry.network.tables import SECURITY_GROUPS

routes = Routes("/v2.0")

_LISTING = listing(SECURITY_GROUPS, "", {})


@routes.get("/security-groups", allow=READER)
def index(call: NetworkCall) -> Json:
    page = _LISTING.page(call, ownership.visible(call.caller, SECURITY_GROUPS))
    return page.reply(call, "security_groups", list(map(described, page.rows)))


@routes.delete("/security-groups/{group_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, group_id: str) -> None:
    ownership.drop(call.tx, SECURITY_GROUPS, call.owned(SECURITY_GROUPS, group_id))
