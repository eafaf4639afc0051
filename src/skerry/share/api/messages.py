from skerry.share import microversions as mv
from skerry.storage.api import messages

routes = messages.routes_for(
    "share", "/v2", mv.V2_37, lambda message: messages.view(message) | {"detail_id": "001"}
)
