"""The routes of share networks."""

import re

import sqlalchemy as sa

from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Flag, Json, boolean
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall, like_filters
from skerry.share.networks.create import NewNetwork, SubnetCheck, check_subnet, create_network
from skerry.share.networks.delete import delete_network
from skerry.share.networks.lookup import require_no_servers
from skerry.share.networks.security_services import (
    Change,
    ChoiceCheck,
    ReplacementCheck,
    SecurityServiceChoice,
    SecurityServiceReplacement,
    apply_change,
    check_change,
    detach_security_service,
    plan_addition,
    plan_replacement,
)
from skerry.share.networks.update import NetworkChanges, reset_network_status, update_network
from skerry.share.networks.views import (
    check_reply,
    network_reply,
    network_views,
    subnet_check_reply,
)
from skerry.share.tables import NETWORKS, SUBNETS, ShareNetwork

routes = Routes("/v2")

_NETWORK = "/share-networks/{network_id}"


def _by_day(make: Filter) -> Filter:
    def by_day(text: str) -> Condition:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            raise Invalid(f"Share networks are filtered by a date, YYYY-MM-DD, and not '{text}'.")
        return make(text)

    return by_day


def _by_subnet(name: str) -> Filter:
    having = sa.select(SUBNETS.c.share_network_id)
    return lambda text: NETWORKS.c.id.in_(having.where(filters.equals(SUBNETS.c[name])(text)))


_LISTING = Listing(
    NETWORKS,
    ["name", "description", "project_id"],
    filters={
        **{
            name: _by_subnet(name)
            for name in (
                "neutron_net_id",
                "neutron_subnet_id",
                "cidr",
                "ip_version",
                "network_type",
                "segmentation_id",
            )
        },
        "security_service_id": lambda text: has_item(NETWORKS.c.security_service_ids, text),
        "created_since": _by_day(filters.at_least(NETWORKS.c.created_at)),
        "created_before": _by_day(filters.at_most(NETWORKS.c.created_at)),
        **like_filters(NETWORKS),
    },
)


@routes.get("/share-networks", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "share_networks", [{"id": n.id, "name": n.name} for n in page.rows])


@routes.get("/share-networks/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "share_networks", network_views(call, page.rows))


@routes.post("/share-networks", allow=MEMBER, envelope="share_network")
def create(call: ShareCall, body: NewNetwork) -> Json:
    return network_reply(call, create_network(call, body))


@routes.get(_NETWORK, allow=READER)
def show(call: ShareCall, network_id: str) -> Json:
    return network_reply(call, call.owned(NETWORKS, network_id))


@routes.put(_NETWORK, allow=MEMBER, envelope="share_network")
def update(call: ShareCall, network_id: str, body: NetworkChanges) -> Json:
    return network_reply(call, update_network(call, network_id, body))


@routes.delete(_NETWORK, allow=MEMBER, status=202)
def delete(call: ShareCall, network_id: str) -> None:
    delete_network(call, network_id)


@routes.action(_NETWORK, "add_security_service", allow=MEMBER, status=200)
def add_security_service(call: ShareCall, network_id: str, body: SecurityServiceChoice) -> Json:
    if not call.at_least(mv.UPDATE_SECURITY_SERVICE):
        consequence = f"adding a security service needs version {mv.UPDATE_SECURITY_SERVICE}"
        require_no_servers(call, call.owned(NETWORKS, network_id), consequence)
    change = plan_addition(call, network_id, body.security_service_id)
    return network_reply(call, apply_change(call, change))


@routes.action(_NETWORK, "remove_security_service", allow=MEMBER, status=200)
def remove_security_service(call: ShareCall, network_id: str, body: SecurityServiceChoice) -> Json:
    return network_reply(call, detach_security_service(call, network_id, body.security_service_id))


@routes.action(_NETWORK, "update_security_service", since=mv.UPDATE_SECURITY_SERVICE, allow=MEMBER)
def update_security_service(
    call: ShareCall, network_id: str, body: SecurityServiceReplacement
) -> Json:
    return network_reply(call, apply_change(call, plan_replacement(call, network_id, body)))


@routes.action(
    _NETWORK, "add_security_service_check", since=mv.UPDATE_SECURITY_SERVICE, allow=MEMBER
)
def check_addition(call: ShareCall, network_id: str, body: ChoiceCheck) -> Json:
    call.owned(NETWORKS, network_id)  # Only an unknown service is a 400.
    with as_invalid():
        change = plan_addition(call, network_id, body.security_service_id)
    return _check(call, change, body.reset_operation)


@routes.action(
    _NETWORK, "update_security_service_check", since=mv.UPDATE_SECURITY_SERVICE, allow=MEMBER
)
def check_replacement(call: ShareCall, network_id: str, body: ReplacementCheck) -> Json:
    return _check(call, plan_replacement(call, network_id, body), body.reset_operation)


@routes.action(
    _NETWORK, "share_network_subnet_create_check", since=mv.MULTIPLE_SUBNETS, allow=MEMBER
)
def check_new_subnet(call: ShareCall, network_id: str, body: SubnetCheck) -> Json:
    return subnet_check_reply(call, check_subnet(call, network_id, body))


@routes.action(_NETWORK, "reset_status", since=mv.UPDATE_SECURITY_SERVICE, allow=ADMIN)
def reset_status(call: ShareCall, network_id: str, body: NewStatus) -> None:
    reset_network_status(call, network_id, body.status)


def _check(call: ShareCall, change: Change, reset: Flag) -> Json:
    afresh = boolean(reset, "reset_operation")
    return check_reply(call, change, check_change(call, change, afresh=afresh))


def _page(call: ShareCall) -> Page[ShareNetwork]:
    """Select a page. An administrator who names a project need not also say `all_tenants`."""
    if call.caller.is_admin and call.query.text("project_id"):
        return _LISTING.page(call)
    return _LISTING.page(call, call.scope(NETWORKS))
