"""The routes of user messages, which are Cinder's with one more field."""

from skerry.share import microversions as mv
from skerry.storage.api import messages

routes = messages.routes_for(
    "share",
    "/v2",
    mv.MESSAGES,
    lambda message: messages.view(message) | {"detail_id": messages.DETAIL_ID},
)
