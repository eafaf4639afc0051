"""Adding regions, services and endpoints to the catalog, and changing and deleting those."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.errors import Conflict, Forbidden, Invalid, as_invalid
from skerry.core.fields import Json, Name, Text, given
from skerry.identity.api_common import IdentityCall
from skerry.identity.catalog.lookup import get_changeable, get_entry, list_entries
from skerry.identity.tables import ENDPOINTS, REGIONS, SERVICES, Endpoint, Region, Service

RegionId = Annotated[str, Meta(pattern=r"^[^/]{1,255}\Z")]
Interface = Literal["public", "internal", "admin"]
Url = Annotated[str, Meta(max_length=225, pattern=r"^[a-zA-Z0-9+.-]+:\S+\Z")]


class RegionFields(Struct):
    id: RegionId | UnsetType = UNSET
    description: Text | UnsetType | None = UNSET
    parent_region_id: RegionId | UnsetType | None = UNSET


class ServiceFields(Struct):
    type: Name | UnsetType = UNSET
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET


class EndpointFields(Struct):
    service_id: str | UnsetType = UNSET
    interface: Interface | UnsetType = UNSET
    url: Url | UnsetType = UNSET
    region_id: RegionId | UnsetType | None = UNSET
    region: RegionId | UnsetType | None = UNSET  # The older name. It makes a missing region.
    enabled: bool | str | UnsetType = UNSET


def create_region(call: IdentityCall, body: RegionFields) -> Region:
    region = msgspec.convert(_region_columns(call, body, None), Region)
    if any(each.id == region.id for each in list_entries(call, REGIONS)):
        raise Conflict(f"The region {region.id} exists already.")
    return REGIONS.insert(call.tx, region)


def update_region(call: IdentityCall, region_id: str, body: RegionFields) -> Region:
    region, columns = (
        get_changeable(call, REGIONS, region_id),
        _region_columns(call, body, region_id),
    )
    if columns.pop("id", region.id) != region.id:
        raise Invalid("A region's 'id' must stay as it is.")
    return REGIONS.update(call.tx, region, **columns)


def delete_region(call: IdentityCall, region_id: str) -> None:
    """The regions below it go with it."""
    region = get_changeable(call, REGIONS, region_id)
    if endpoint := ENDPOINTS.first(call.tx, region_id=region.id):
        raise Forbidden(f"The region {region.id} still has the endpoint {endpoint.id}.")
    for child in REGIONS.all(call.tx, parent_region_id=region.id):
        delete_region(call, child.id)
    REGIONS.delete(call.tx, region)


def create_service(call: IdentityCall, body: ServiceFields) -> Service:
    _require(columns := {"name": ""} | _service_columns(body), "type")
    return SERVICES.insert(call.tx, msgspec.convert(columns, Service))


def update_service(call: IdentityCall, service_id: str, body: ServiceFields) -> Service:
    service = get_changeable(call, SERVICES, service_id)
    return SERVICES.update(call.tx, service, **_service_columns(body))


def delete_service(call: IdentityCall, service_id: str) -> None:
    SERVICES.delete(call.tx, get_changeable(call, SERVICES, service_id))
    ENDPOINTS.delete_all(call.tx, service_id=service_id)


def create_endpoint(call: IdentityCall, body: EndpointFields) -> Endpoint:
    _require(columns := _endpoint_columns(call, body), "service_id", "interface", "url")
    return ENDPOINTS.insert(call.tx, msgspec.convert(columns, Endpoint))


def update_endpoint(call: IdentityCall, endpoint_id: str, body: EndpointFields) -> Endpoint:
    endpoint = get_changeable(call, ENDPOINTS, endpoint_id)
    return ENDPOINTS.update(call.tx, endpoint, **_endpoint_columns(call, body))


def delete_endpoint(call: IdentityCall, endpoint_id: str) -> None:
    ENDPOINTS.delete(call.tx, get_changeable(call, ENDPOINTS, endpoint_id))


def _region_columns(call: IdentityCall, body: RegionFields, own_id: str | None) -> Json:
    above = body.parent_region_id or None
    while above:
        if above == own_id:
            raise Invalid(f"The region {own_id} cannot be below itself.")
        above = get_entry(call, REGIONS, above).parent_region_id
    return given(body) | ({"description": ""} if body.description is None else {})


def _service_columns(body: ServiceFields) -> Json:
    return given(body) | ({"name": ""} if body.name is None else {})


def _endpoint_columns(call: IdentityCall, body: EndpointFields) -> Json:
    columns = given(body)
    if isinstance(body.enabled, str):
        raise Invalid("'enabled' must be true or false, without quotes.")
    columns.pop("region", None)
    if (named := body.region) and not body.region_id:
        if all(each.id != named for each in list_entries(call, REGIONS)):
            REGIONS.insert(call.tx, Region(id=named))
        columns["region_id"] = named
    with as_invalid():
        if body.region_id:
            get_entry(call, REGIONS, body.region_id)
        if body.service_id is not UNSET:
            get_entry(call, SERVICES, body.service_id)
    return columns


def _require(columns: Json, *names: str) -> None:
    for name in names:
        if name not in columns:
            raise Invalid(f"The body lacks '{name}'.")
