"""The filters and the sort keys of the server list."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, ComputeCall, changed_within, matcher
from skerry.compute.hardware.properties import CONFIG_DRIVE
from skerry.compute.metadata.host_names import host_name_of
from skerry.compute.servers import views
from skerry.compute.tables import ALL_SERVERS, DELETED_SERVERS, SERVERS, Server
from skerry.core.errors import Invalid
from skerry.core.fields import boolean
from skerry.core.json_columns import has_pair
from skerry.core.table import Condition, Table
from skerry.http import filters
from skerry.http.call import whole_number
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.http.routes import KnownParameters
from skerry.network.tables import ADDRESSES, PORTS

_STATUSES = {
    *views.STATUS_BY_STATE.values(),
    *views.STATUS_BY_TASK.values(),
    *("MIGRATING", "PASSWORD", "SOFT_DELETED"),
}
# Nova knows these names, and refuses them. Skerry does not store a root device's name.
_REFUSED_FILTERS = (
    *("block_device_mapping", "info_cache", "metadata", "pci_devices", "root_device_name"),
    *("security_groups", "services", "system_metadata"),
)
# Nova takes these sort keys until its requests become strict, and drops them.
_FORMER_SORT_KEYS = (
    *("architecture", "cell_name", "cleaned", "default_ephemeral_device", "default_swap_device"),
    *("deleted", "deleted_at", "disable_terminate", "ephemeral_gb", "ephemeral_key_uuid", "id"),
    *("key_data", "launched_on", "memory_mb", "os_type", "reservation_id", "root_gb"),
    *("shutdown_terminate", "user_data", "vcpus", "vm_mode"),
)


def _listing(table: Table[Server]) -> Listing[Server]:
    c = table.c
    is_idle, is_locked = c.operation_id.is_(None), c.locked_by.is_not(None)
    state = sa.case((is_idle, c.status), else_=c.interrupted_state)
    status = sa.case(
        views.STATUS_BY_TASK, value=c.status, else_=sa.case(views.STATUS_BY_STATE, value=state)
    )
    task = sa.case((~is_idle, sa.case(views.NOVA_TASK_NAMES, value=c.status, else_=c.status)))
    on_or_off = sa.case((c.runs, views.RUNNING), else_=views.SHUTDOWN)
    power = sa.case(views.POWER_STATES, value=state, else_=on_or_off)
    has_drive = has_pair(c.hardware_properties, CONFIG_DRIVE, "mandatory")
    is_automatic = c.disk_config == "AUTO"
    alike = c.id.is_(None)  # For a sort key in which no two servers differ.
    dropped = (key for key in _FORMER_SORT_KEYS if key not in ("id", "reservation_id"))
    return Listing(
        table,
        ["user_id", "project_id", "reservation_id", "key_name", "launch_index", "locked_by"],
        filters={
            **{
                key: filters.equals(c[key])
                for key in ("created_at", "launched_at", "terminated_at")
            },
            "status": lambda text: status == text.upper(),
            "vm_state": lambda text: state == text,
            "task_state": lambda text: task == text,
            "power_state": lambda text: power == whole_number(text, "power_state"),
            "progress": lambda text: sa.literal(whole_number(text, "progress") == 0),
            "config_drive": _flag(has_drive, "config_drive"),
            "auto_disk_config": _flag(is_automatic, "auto_disk_config"),
            "soft_deleted": _flag(sa.false(), "soft_deleted"),
            **dict.fromkeys(("kernel_id", "ramdisk_id"), lambda text: sa.literal(not text)),
            **filters.versioned(filters.tagged(c.tags), since=mv.SERVER_TAGS, ignored=True),
            **filters.versioned(
                {"locked": _flag(is_locked, "locked")}, since=mv.LOCKED_REASON, ignored=True
            ),
        },
        aliases={
            "uuid": "id",
            "display_name": "name",
            "flavor": "flavor_id",
            "image": "image_id",
            "image_ref": "image_id",
            "availability_zone": "zone",
            "access_ip_v4": "access_ipv4",
            "access_ip_v6": "access_ipv6",
        },
        admin_filters={"host": filters.equals(c.host), "node": filters.equals(c.host)},
        sort_aliases={
            **{key: key for key in ("host", "launched_at", "terminated_at")},
            "node": "host",
            "display_description": "description",
            "hostname": sa.func.coalesce(c.hostname, sa.func.lower(c.name)),
            "instance_type_id": "flavor_id",
            "vm_state": state,
            "task_state": task,
            "power_state": power,
            "locked": is_locked,
            "config_drive": has_drive,
            "auto_disk_config": is_automatic,
            **dict.fromkeys(("kernel_id", "ramdisk_id", "progress", "root_device_name"), alike),
            **dict.fromkeys(dropped, alike),
        },
    )


def _flag(is_set: Condition, name: str) -> Filter:
    return lambda text: is_set if boolean(text, name) else ~is_set


_LISTING, _LISTING_WITH_DELETED = _listing(SERVERS), _listing(ALL_SERVERS)

PARAMETERS = KnownParameters(
    mv.STRICT_REQUESTS,
    {
        *(*_LISTING.columns, *_LISTING.filters, *_LISTING.aliases, *_LISTING.admin_filters),
        *(*PAGING, "sort_key", "sort_dir", "all_tenants", "tenant_id"),
        *("name", "description", "display_description", "hostname", "ip", "ip6"),
        *("deleted", "changes-since", "changes-before"),
    },
)


def list_servers(call: ComputeCall) -> Page[Server]:
    _check_query(call)
    if call.query.number("limit") == 0:  # Nova returns nothing. To other services 0 is no limit.
        return Page([], None, lambda: 0)
    deleted, marker = _wants_deleted(call), call.query.text("marker")
    # A client may delete the servers of one page before it asks for the next.
    if deleted is False and not (marker and DELETED_SERVERS.find(call.tx, marker)):
        return _LISTING.page(call, call.scope(SERVERS), narrowed=_conditions(call, SERVERS))
    narrowed = list(_conditions(call, ALL_SERVERS))
    if deleted is not None:
        is_deleted = ALL_SERVERS.c.status == "deleted"
        narrowed.append(is_deleted if deleted else ~is_deleted)
    return _LISTING_WITH_DELETED.page(call, call.scope(ALL_SERVERS), narrowed=narrowed)


def _check_query(call: ComputeCall) -> None:
    values, caller = call.query.values, call.caller
    if call.query.flag("all_tenants"):
        caller.require_admin("list the servers of all projects")
    for name in values.keys() & _REFUSED_FILTERS:
        raise Invalid(f"Servers cannot be filtered by '{name}'.")
    for key in values.get("sort_key", ()):
        if key in ("host", "node"):
            caller.require_admin(f"sort servers by {key}")
        if key in _FORMER_SORT_KEYS and call.at_least(mv.STRICT_REQUESTS):
            raise Invalid(f"'{key}' is not a key that this list can be sorted by.")
    statuses = _statuses(call)
    if statuses and not statuses & _STATUSES and call.at_least(mv.STRICT_STATUS_FILTER):
        raise Invalid(f"'status' must be one of {', '.join(sorted(_STATUSES))}.")
    if statuses == {"DELETED"}:
        caller.require_admin("list deleted servers")


def _statuses(call: ComputeCall) -> set[str]:
    return {text.upper() for text in call.query.values.get("status", ())}


def _wants_deleted(call: ComputeCall) -> bool | None:
    """Return whether to list deleted servers or the others. None asks for both."""
    if _statuses(call) == {"DELETED"}:
        return True
    if call.query.text("deleted") is not None:
        return call.query.flag("deleted")
    return None if list(changed_within(call, SERVERS.c.updated_at)) else False


def _conditions(call: ComputeCall, table: Table[Server]) -> Iterator[Condition]:
    """Yield the conditions of the filters that need the request or a regular expression."""
    c, query, scope = table.c, call.query, call.scope(table)
    yield from changed_within(call, c.updated_at)
    if query.flag("all_tenants") and (project_id := query.text("tenant_id")):
        yield c.project_id == project_id
    texts = {"name": c.name, "description": c.description, "display_description": c.description}
    for name in ("name", "description", "display_description"):
        if pattern := query.text(name):
            yield c.id.in_(_matching(call, pattern, sa.select(c.id, texts[name]).where(scope)))
    if pattern := query.text("hostname"):
        matches = matcher(call.tx, pattern)
        yield c.id.in_([s.id for s in table.all(call.tx, scope) if matches(host_name_of(s))])
    has_address = (PORTS.c.device_id == c.id) & (ADDRESSES.c.port_id == PORTS.c.id)
    addresses = sa.select(c.id, ADDRESSES.c.ip).where(scope, has_address, PORTS.c.bound)
    for name, is_v6 in (("ip", False), ("ip6", True)):
        if pattern := query.text(name):
            of_version = ADDRESSES.c.ip.contains(":") == is_v6
            yield c.id.in_(_matching(call, f"^(?:{pattern})", addresses.where(of_version)))


def _matching(call: ComputeCall, pattern: str, texts_by_id: sa.Select[Any, Any]) -> list[str]:
    matches, rows = matcher(call.tx, pattern), call.tx.connection.execute(texts_by_id)
    return [key for key, text in rows if text is not None and matches(text)]
