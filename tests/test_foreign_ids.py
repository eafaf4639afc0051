"""No id in a body ties one tenant's resource to another's, even if an administrator sends it.

Each id in each body is replaced by another project's, and then every row is searched for the ids
that it holds. A request must get as far as looking at the field, or the test says so.
"""

import re

import msgspec
import pytest
from msgspec import inspect

from skerry.core.table import TABLES
from skerry.http.policy import MEMBER
from tests.support import routes
from tests.support.routes import masked, rehearsal, targets

ANYONE_MAY_CROSS = {
    # Text, which nothing follows.
    "ports.device_id",
    # As in Manila, these are checked when a share server is built.
    *("share_subnets.neutron_net_id", "share_subnets.neutron_subnet_id"),
}
ADMINISTRATORS_MAY_CROSS = {
    # Neutron lets them join projects' networks, as with a router that several share.
    *("ports.network_id", "subnets.network_id", "addresses.subnet_id"),
    # A share of their own can have a hint about a tenant's, and both keep it.
    "shares.metadata",
}
NOT_A_TENANTS = {"id", "parent_id", "default_project_id", "return_reservation_id", "ref"}
NOT_REACHED = {
    "POST /floatingips subnet_id",  # Only a subnet of the external network is looked for.
    "POST /os-share-manage share_server_id",  # The route ends before the field's microversion.
    # These may only repeat a mapping's `uuid`.
    *(f"POST /servers {kind}_id" for kind in ("volume", "snapshot", "image")),
    # These need a disk that is not managed, and name no second resource of a tenant.
    *(f"POST /{path} volume_type" for path in ("manageable_volumes", "os-volume-manage")),
    *(f"POST /{path} volume_id" for path in ("manageable_snapshots", "os-snapshot-manage")),
}
_NAMES_AN_ID = re.compile(r"(.*_)?(id|ids|uuid|ref)|.*(Ref|Id)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def crossings(tx, tenants):
    """Return where a row holds the ids of both tenants' rows, counting its own."""
    rows = [(table, msgspec.structs.asdict(row)) for table in TABLES for row in table.all(tx)]
    owners = {row["id"]: row["project_id"] for _, row in rows if row.get("project_id") in tenants}
    found = set()
    for table, row in rows:
        if row.get("project_id") not in (None, *tenants):
            continue  # Administrators' own resources may use anyone's.
        named = [(key, owners.get(each)) for key in row for each in _UUID.findall(str(row[key]))]
        if len(projects := [project for _, project in named if project]) > 1:
            found |= {
                (f"{table.sql.name}.{column}", row["id"])
                for column, project in named
                if project not in (None, projects[0])
            }
    return found


def text_fields(target, furnished):
    for field, kind, put in target.variants(furnished) if target.shape else ():
        options = kind.types if isinstance(kind, inspect.UnionType) else [kind]
        if any(isinstance(each, inspect.StrType) for each in options):
            yield field, put


def places(furnished):
    """Yield each field that takes text, with a target and a body that lead to it."""
    for plain in targets():
        for field in dict(text_fields(plain, furnished)):
            target = plain.reaching(field)
            yield from (
                (target, *each) for each in text_fields(target, furnished) if each[0] == field
            )


@pytest.mark.slow
def test_no_body_ties_one_tenants_resource_to_anothers(cloud):
    own = routes.furnish(cloud, cloud.demo, "own")
    theirs = routes.furnish(cloud, cloud.stranger, "other")
    tenants, found, faults = {cloud.demo.project_id, cloud.stranger.project_id}, set(), []
    with cloud.node.db.read() as tx:
        assert crossings(tx, tenants) == set()
    with rehearsal(cloud, lambda tx: found.update(crossings(tx, tenants))):
        for target, field, put in places(own):
            usual, foreign = (target.specimen(each, field) for each in (own, theirs))
            if usual is None and _NAMES_AN_ID.fullmatch(field) and field not in NOT_A_TENANTS:
                faults.append(f"{target}: its specimens have no {field}")
            callers = {"admin": (cloud.admin, ANYONE_MAY_CROSS | ADMINISTRATORS_MAY_CROSS)}
            if target.route.allow is MEMBER:
                callers["member"] = (cloud.demo, ANYONE_MAY_CROSS)
            for role, (user, allowed) in callers.items() if usual != foreign else ():
                values = target.path_values(own)
                found.clear()
                reply = target.send(user, values, put(foreign))
                for column in sorted({column for column, _ in found} - allowed):
                    faults.append(f"{target}: {role} put a foreign {field} into {column}")
                control = target.send(user, values, put(usual))
                is_alike = control.is_error and masked(control) == masked(reply)
                is_known = f"{target.verb} {target.route.path} {field}" in NOT_REACHED
                if is_alike and foreign not in reply.text and not is_known:
                    faults.append(f"{target}: {role} did not reach {field}: {control.text[:200]}")
    assert not faults, "\n".join(faults)
