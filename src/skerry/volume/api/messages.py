from skerry.core.fields import Json
from skerry.core.messages import Message
from skerry.storage.api import messages
from skerry.volume import microversions as mv


def _view(message: Message) -> Json:
    shared = messages.view(message)
    kept = ("id", "request_id", "message_level", "user_message", "resource_type", "created_at")
    return {key: shared[key] for key in kept} | {
        "event_id": message.action,
        "resource_uuid": message.resource_id,
        "guaranteed_until": shared["expires_at"],
    }


routes = messages.routes_for("volume", "/v3", mv.V3_3, _view)
