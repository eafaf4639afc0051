from skerry.storage.api import messages

routes = messages.routes_for(
    "share", "/v2", "2.37", lambda message: messages.view(message) | {"detail_id": "001"}
)
