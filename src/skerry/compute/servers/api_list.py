"""The filters and the sort keys of the server list."""

from collections.abc import Iterator
from typing import Any

import re2
import sqlalchemy as sa

from skerry.compute.api_common import ComputeCall
from skerry.compute.servers.views import STATUS_BY_STATE, STATUS_BY_TASK
from skerry.compute.tables import SERVERS, Server
from skerry.core.fields import boolean
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.listing import Listing, Page
from skerry.network.tables import ADDRESSES, PORTS

_STATE = sa.case(
    (SERVERS.c.operation_id.is_(None), SERVERS.c.status), else_=SERVERS.c.interrupted_state
)
_STATUS = sa.case(
    STATUS_BY_TASK, value=SERVERS.c.status, else_=sa.case(STATUS_BY_STATE, value=_STATE)
)
_LISTING = Listing(
    SERVERS,
    ["user_id", "project_id", "launched_at", "reservation_id", "key_name", "launch_index"],
    filters={
        "status": lambda text: _STATUS.in_([text.upper()]),
        "vm_state": lambda text: _STATE.in_([text]),
        "changes-since": filters.at_least(SERVERS.c.updated_at),
        "deleted": lambda text: sa.literal(not boolean(text, "deleted")),  # Deleted rows are gone.
    },
    aliases={
        "uuid": "id",
        "display_name": "name",
        "flavor": "flavor_id",
        "image": "image_id",
        "image_ref": "image_id",
        "availability_zone": "zone",
    },
    admin_filters={"host": filters.equals(SERVERS.c.host), "node": filters.equals(SERVERS.c.host)},
    sort_aliases={"host": "host", "node": "host", "vm_state": "status"},
)


def list_servers(call: ComputeCall) -> Page[Server]:
    if call.query.number("limit") == 0:  # Nova returns nothing. To other services 0 is no limit.
        return Page([], None, lambda: 0)
    return _LISTING.page(call, call.scope(SERVERS), *_conditions(call))


def _conditions(call: ComputeCall) -> Iterator[Condition]:
    scope = call.scope(SERVERS)
    if call.query.flag("all_tenants") and (project_id := call.query.text("tenant_id")):
        yield SERVERS.c.project_id == project_id
    if pattern := call.query.text("name"):
        yield _matching(call, pattern, sa.select(SERVERS.c.id, SERVERS.c.name).where(scope))
    has_address = (PORTS.c.device_id == SERVERS.c.id) & (ADDRESSES.c.port_id == PORTS.c.id)
    addresses = sa.select(SERVERS.c.id, ADDRESSES.c.ip).where(scope, has_address, PORTS.c.bound)
    for name, is_v6 in (("ip", False), ("ip6", True)):
        if pattern := call.query.text(name):
            of_version = ADDRESSES.c.ip.contains(":") == is_v6
            yield _matching(call, f"^(?:{pattern})", addresses.where(of_version))


def _matching(call: ComputeCall, pattern: str, texts_by_id: sa.Select[Any, Any]) -> Condition:
    """Select the servers whose text matches a regular expression, which is what Nova takes.

    RE2 runs in linear time, so no pattern can stall a thread.
    """
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        expression = re2.compile(pattern, options)
    except re2.error:  # Clients look a server up by its name, whatever characters that has.
        expression = re2.compile(re2.escape(pattern), options)
    rows = call.tx.connection.execute(texts_by_id)
    return SERVERS.c.id.in_(
        [key for key, text in rows if text == pattern or expression.search(text)]
    )
