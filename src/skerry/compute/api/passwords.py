"""The encrypted password that a guest has posted to the metadata service."""

from skerry.compute.api.common import SERVER, ComputeCall
from skerry.compute.tables import SERVERS
from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes

routes = Routes("/v2.1")


@routes.get(f"{SERVER}/os-server-password", allow=READER)
def show(call: ComputeCall, server_id: str) -> Json:
    return {"password": call.owned(SERVERS, server_id).encrypted_password or ""}


@routes.delete(f"{SERVER}/os-server-password", allow=MEMBER, status=204)
def clear(call: ComputeCall, server_id: str) -> None:
    SERVERS.update(call.tx, call.owned(SERVERS, server_id), encrypted_password=None)
