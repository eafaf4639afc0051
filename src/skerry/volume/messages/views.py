"""A user message as JSON. Cinder has its own names for three of Manila's fields."""

from skerry.core.fields import Json
from skerry.core.messages import Message
from skerry.storage.api import messages


def detail(message: Message) -> Json:
    common = messages.view(message)
    kept = ("id", "request_id", "message_level", "user_message", "resource_type", "created_at")
    return {key: common[key] for key in kept} | {
        "event_id": message.action,
        "resource_uuid": message.resource_id,
        "guaranteed_until": common["expires_at"],
    }
