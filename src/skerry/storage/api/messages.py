"""The routes of user messages."""

from collections.abc import Callable

from skerry.core.fields import Json
from skerry.core.messages import MESSAGES, Message
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.microversions import Version
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.http.times import to_microsecond

DETAIL_ID = "001"  # Manila's code for a cause that is not in its list. The text has the cause.
LISTING = Listing(
    MESSAGES,
    ["resource_id", "resource_type", "request_id", "project_id", "expires_at"],
    filters={
        "message_level": filters.always("ERROR"),
        "detail_id": filters.always(DETAIL_ID),
        "created_since": filters.at_least(MESSAGES.c.created_at),
        "created_before": filters.at_most(MESSAGES.c.created_at),
    },
    aliases={"resource_uuid": "resource_id", "action_id": "action", "event_id": "action"},
)


def view(message: Message) -> Json:
    return {
        "id": message.id,
        "project_id": message.project_id,
        "action_id": message.action,
        "resource_type": message.resource_type,
        "resource_id": message.resource_id,
        "request_id": message.request_id,
        "message_level": "ERROR",
        "user_message": message.text,
        "created_at": to_microsecond(message.created_at),
        "expires_at": to_microsecond(message.expires_at),
    }


def routes_for(
    service: str, base: str, since: Version, render: Callable[[Message], Json]
) -> Routes:
    routes = Routes(base)

    def linked(call: Call[object], message: Message) -> Json:
        return render(message) | {"links": call.links("messages", message.id)}

    def get(call: Call[object], message_id: str) -> Message:
        if (message := call.owned(MESSAGES, message_id)).service != service:
            raise MESSAGES.not_found(message_id)
        return message

    @routes.get("/messages", since=since, allow=READER)
    def index(call: Call[object]) -> Json:
        page = LISTING.page(call, call.scope(MESSAGES), MESSAGES.c.service == service)
        return page.reply(call, "messages", [linked(call, message) for message in page.rows])

    @routes.get("/messages/{message_id}", since=since, allow=READER)
    def show(call: Call[object], message_id: str) -> Json:
        return {"message": linked(call, get(call, message_id))}

    @routes.delete("/messages/{message_id}", since=since, allow=MEMBER, status=204)
    def delete(call: Call[object], message_id: str) -> None:
        MESSAGES.delete(call.tx, get(call, message_id))

    return routes
