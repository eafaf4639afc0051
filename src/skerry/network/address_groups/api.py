"""The routes of address groups."""

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.address_groups.records import (
    AddressGroupChanges,
    AddressList,
    NewAddressGroup,
    add_addresses,
    create_address_group,
    delete_address_group,
    remove_addresses,
    update_address_group,
)
from skerry.network.api_common import Collection, NetworkCall, if_match, plain
from skerry.network.tables import ADDRESS_GROUPS

routes = Routes("/v2.0")

_VIEWS = Collection(
    "address_group",
    ADDRESS_GROUPS,
    plain("addresses"),
    [],
    lambda _: {"addresses": lambda text: has_item(ADDRESS_GROUPS.c.addresses, text)},
)


@routes.get("/address-groups", allow=READER)
def index(call: NetworkCall) -> Json:
    return _VIEWS.index(call)


@routes.post("/address-groups", allow=MEMBER, status=201, envelope="address_group")
def create(call: NetworkCall, body: NewAddressGroup) -> Json:
    return _VIEWS.reply(call, create_address_group(call, body))


@routes.get("/address-groups/{address_group_id}", allow=READER)
def show(call: NetworkCall, address_group_id: str) -> Json:
    return _VIEWS.show(call, address_group_id)


@routes.put("/address-groups/{address_group_id}", allow=MEMBER, envelope="address_group")
def update(call: NetworkCall, address_group_id: str, body: AddressGroupChanges) -> Json:
    return _VIEWS.reply(
        call, update_address_group(call, if_match(call, ADDRESS_GROUPS, address_group_id), body)
    )


@routes.delete("/address-groups/{address_group_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, address_group_id: str) -> None:
    delete_address_group(call, if_match(call, ADDRESS_GROUPS, address_group_id))


@routes.put("/address-groups/{address_group_id}/add_addresses", allow=MEMBER)
def add(call: NetworkCall, address_group_id: str, body: AddressList) -> Json:
    return _VIEWS.reply(call, add_addresses(call, address_group_id, body))


@routes.put("/address-groups/{address_group_id}/remove_addresses", allow=MEMBER)
def remove(call: NetworkCall, address_group_id: str, body: AddressList) -> Json:
    return _VIEWS.reply(call, remove_addresses(call, address_group_id, body))
