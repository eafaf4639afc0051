"""What clients ask, within a version, to learn which calls there are."""

from skerry.core.fields import Json
from skerry.http.routes import ANYONE, READER, Routes
from skerry.share.api import discovery
from skerry.share.api.common import ShareCall

routes = Routes("/v2")


@routes.get("", allow=ANYONE)
def show_version(call: ShareCall) -> Json:
    return discovery.index(call)


@routes.get("/extensions", allow=READER)
def index_extensions(call: ShareCall) -> Json:
    """Manila has moved all of its extensions into the core."""
    return {"extensions": []}
