"""Resources and request values with which the tests of every route reach Nova's routes."""

from typing import Literal

from tests.compute import factories as make
from tests.network.factories import allow, make_group
from tests.share.factories import make_share
from tests.support.routes import metadata_shapes
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

API = "/compute/v2.1"
SHAPES = {
    "reboot /servers/{server_id}/action": {"type": Literal["SOFT"]},
    # Only an administrator may name a host.
    "os-migrateLive /servers/{server_id}/action": {"host": type(None), "block_migration": bool},
    "resize /servers/{server_id}/action": {"flavorRef": str, "shutdown_type": Literal["HARD"]},
    **metadata_shapes("/servers/{server_id}"),
    "PUT /os-quota-sets/{project_id}": {"cores": int},
    "PUT /os-quota-class-sets/{name}": {"cores": int},
}

NEEDED = {
    "POST /servers": "imageRef networks uuid",
    "POST /os-keypairs": "public_key",
    "GET /os-migrations": "project_id",
}
_MAPPING = {"source_type": "image", "volume_size": 2, "destination_type": "volume"}
REACHING = {
    "PUT /servers/{server_id}/os-volume_attachments/{volume_id}": {"volumeId": "volume_id"},
    "POST /servers uuid": _MAPPING,
    "POST /servers volume_type": _MAPPING | {"source_type": "blank"},
}
_SERIAL = {"protocol": "serial", "type": "serial"}
ANSWERS_STRANGERS = {"GET /os-quota-sets/{project_id}/defaults"}  # They are the same for everyone.


def furnish(cloud, user, name):
    flavor = {"name": user.project_id, "ram": 192, "vcpus": 1, "disk": 1}
    flavor["os-flavor-access:is_public"] = False
    flavor_id = cloud.admin.post(f"{API}/flavors", flavor=flavor)["id"]
    cloud.admin.act(f"{API}/flavors/{flavor_id}", "addTenantAccess", {"tenant": user.project_id})
    cloud.admin.post(f"{API}/flavors/{flavor_id}/os-extra_specs", extra_specs={"key": name})
    one_line = "".join(filter(str.isprintable, name))  # As Nova demands of a server's name.
    server = make.make_server(user, name=one_line, metadata={"key": name})
    make.attach(user, server, volume := make_volume(user))
    group, pair = make_group(user), f"key-{user.project_id}"
    public_key = user.post(f"{API}/os-keypairs", keypair={"name": pair})["public_key"]
    affinity = {"name": one_line, "policies": ["affinity"]}
    server_group = user.post(f"{API}/os-server-groups", server_group=affinity)["id"]
    latest = make.at(user, "latest")
    latest.request("PUT", f"{server}/tags/tag")
    url = latest.post(f"{server}/remote-consoles", remote_console=_SERIAL)["url"]
    aggregate = cloud.admin.post(f"{API}/os-aggregates", aggregate={"name": user.project_id})
    admin = make.at(cloud.admin, "latest")
    (interface,) = user.get(f"{server}/os-interface")
    # A server of its own, since one that has a share refuses many actions.
    with_share, share = (
        make.make_server(user, networks=[{"uuid": interface["net_id"]}]),
        make_share(user),
    )
    make.take(user, with_share, "os-stop")
    latest.post(f"{with_share}/shares", share={"share_id": id_in(share)})
    return {
        "servers/port_id": interface["port_id"],
        "servers/net_id": interface["net_id"],
        "servers/shares/server_id": id_in(with_share),
        "servers/shares/share_id": id_in(share),
        "servers/migration_id": "1",
        **{f"servers/remote-consoles/{key}": value for key, value in _SERIAL.items()},
        "public_key": public_key,
        "alias": "os-keypairs",
        "aggregate_id": str(aggregate["id"]),
        "hypervisor": admin.get(f"{API}/os-hypervisors")[0]["id"],
        "service_id": admin.get(f"{API}/os-services")[0]["id"],
        "tag": "tag",
        "token": url.partition("token=")[2],
        **dict.fromkeys(
            [
                "server_id",
                "serverId",
                "instance_uuid",
                "server_uuid",
                "same_host",
                "different_host",
            ],
            id_in(server),
        ),
        **dict.fromkeys(["flavor_id", "flavorRef"], flavor_id),
        **dict.fromkeys(["group_id", "parent_group_id"], group["id"]),
        **dict.fromkeys(["os-server-groups/group_id", "group"], server_group),
        **dict.fromkeys(["os-keypairs/name", "key_name"], pair),
        "rule_id": allow(user, group, "tcp", 22, 22)["id"],
        "volume_id": id_in(volume),
        "request_id": make.actions(user, server)[0]["request_id"],
        "network": "net",
        "os-quota-class-sets/name": "default",
        "host": "host1",
        "key": "key",
    }
