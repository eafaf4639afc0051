"""One of each resource, for the tests that call every route."""

import secrets

from skerry.share.extra_specs import FEATURES, HANDLES_SERVERS
from skerry.share.services.ensure import EnsureShares
from skerry.share.shares.manage import ManageShare
from skerry.share.snapshots.manage import ManageSnapshot
from skerry.share.types.records import NewType
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, TYPES
from tests.support.routes import metadata_shapes
from tests.support.scenarios import id_in

API = "/share/v2"
_WITH_METADATA = (
    "/shares/{share_id}",
    "/shares/{share_id}/export_locations/{location_id}",
    "/share-networks/{network_id}/subnets/{subnet_id}",
    "/share-replicas/{replica_id}",
    "/snapshots/{snapshot_id}",
)
SHAPES = {
    **{route: shape for path in _WITH_METADATA for route, shape in metadata_shapes(path).items()},
    **{f"POST {path}/metadata/{{key}}": {"metadata": dict[str, str]} for path in _WITH_METADATA},
    "POST /services/ensure-shares": {"ensure_shares": EnsureShares},
    "POST /shares/manage": {"share": ManageShare},
    "POST /os-share-manage": {"share": ManageShare},
    "POST /snapshots/manage": {"snapshot": ManageSnapshot},
    "POST /types": {"share_type": NewType},
} | {
    f"PUT /{prefix}{path}": {"shares": int}
    for prefix in ("", "os-")
    for path in ("quota-sets/{project_id}", "quota-class-sets/{name}")
}

NEEDED = {"POST /shares": "size share_proto", "GET /share-access-rules": "share_id"}
_NEUTRON = {"neutron_net_id": "neutron_net_id", "neutron_subnet_id": "neutron_subnet_id"}
_ISOLATED = dict.fromkeys(["share_type", "share_types"], "isolated")
_MANAGED = {"service_host": "skerry@alpha#pool1", "protocol": "nfs", "project_id": "project_id"}
_MANAGED |= {"share_server_id": "share_server_id", "share_type": "isolated"}
_WITHOUT_SERVER = {
    "service_host": "skerry@gamma#pool1",
    "share_server_id": None,
    "share_type": None,
}
_NETWORK = "/share-networks/{network_id}"
_ATTACHED = {"network_id": "spare_network"} | dict.fromkeys(
    ["security_service_id", "current_service_id"], "attached_service"
)
REACHING = {
    "POST /shares share_network_id": _ISOLATED,
    "POST /shares volume_type": {"volume_type": "share_type"},
    "POST /share-groups share_network_id": _ISOLATED | {"share_group_type_id": "hosted_groups"},
    "POST /share-networks": _NEUTRON,
    f"PUT {_NETWORK}": _NEUTRON | {"network_id": "spare_network"},
    f"POST {_NETWORK}/subnets": _NEUTRON | {"availability_zone": "az1"},
    f"share_network_subnet_create_check {_NETWORK}/action": _NEUTRON,
    f"add_security_service {_NETWORK}/action": {"network_id": "bare_network"},
    f"remove_security_service {_NETWORK}/action": _ATTACHED,
    f"update_security_service {_NETWORK}/action": _ATTACHED,
    "migration_start /shares/{share_id}/action": {"share_id": "hosted_share"},
    "migration_start /shares/{share_id}/action new_share_network_id": {
        "share_id": "hosted_share",
        "host": "skerry@beta#pool1",
    },
    **{
        f"migration_{verb} /share-servers/{{server_id}}/action": {"host": "skerry@beta"}
        for verb in ("check", "start")
    },
    "POST /share-servers/manage": {"host": "skerry@alpha", "identifier": "filer"},
    "POST /shares/manage": _MANAGED,
    "POST /os-share-manage": _MANAGED | _WITHOUT_SERVER,
    "POST /snapshots/manage": {"share_id": "hosted_share"},
}
ANSWERS_STRANGERS = {
    # Tempest demands 403 here, and not 404.
    "GET /shares/{share_id}/export_locations",
    "GET /shares/{share_id}/export_locations/{location_id}",
    # These give everyone the same answer.
    "GET /quota-sets/{project_id}/defaults",
    "GET /os-quota-sets/{project_id}/defaults",
    # It is meant for another project, and a wrong key gets a 400.
    "POST /share-transfers/{transfer_id}/accept",
}


def furnish(cloud, user, name):
    admin = cloud.admin
    specs = dict.fromkeys(FEATURES, True) | {HANDLES_SERVERS: False, "a:b": name}
    kind = {"name": name, "share_type_access:is_public": False}
    kind["extra_specs"] = specs | {"replication_type": "readable"}
    type_id = admin.post(TYPES, share_type=kind)["share_type"]["id"]
    admin.act(f"{TYPES}/{type_id}", "addProjectAccess", {"project": user.project_id})
    group_type = {
        "name": name,
        "share_types": [type_id],
        "group_specs": {"a:b": name},
        "is_public": False,
    }
    group_type_id = admin.post(f"{API}/share-group-types", share_group_type=group_type)["id"]
    access = {"project": user.project_id}
    admin.act(f"{API}/share-group-types/{group_type_id}", "addProjectAccess", access)
    hosted_groups = {"name": f"hosted {name}", "share_types": ["isolated"], "is_public": False}
    hosted_groups = admin.post(f"{API}/share-group-types", share_group_type=hosted_groups)["id"]
    admin.act(f"{API}/share-group-types/{hosted_groups}", "addProjectAccess", access)
    share = make.make_share(user, name=name, share_type=type_id, metadata={"key": name})
    snapshot, replica = make.make_snapshot(user, share), make.make_replica(user, share)
    rule = make.allow(user, share, "10.0.0.0/24")
    user.put(f"{make.RULES}/{rule['id']}/metadata", metadata={"key": name})
    hosted = make.make_share(user, share_proto="CIFS", **(network := make.isolated(user)))
    network_id, group = network["share_network_id"], make.make_group(user, name=name)
    make.make_share(user, share_group_id=id_in(group))
    failed = make.request_share(user, share_type=make.make_type(admin, share_backend_name="none"))
    cloud.settle()
    (message,) = user.get(f"{API}/messages", resource_id=id_in(failed))
    instance = admin.get(f"{share}/instances")[0]["id"]
    copy = admin.get(f"{API}/snapshot-instances", snapshot_id=id_in(snapshot))[0]["id"]
    places = {
        "shares": f"{share}/export_locations",
        "snapshots": f"{snapshot}/export-locations",
        "share-replicas": f"{replica}/export-locations",
        "share_instances": f"{API}/share_instances/{instance}/export_locations",
        "snapshot-instances": f"{API}/snapshot-instances/{copy}/export-locations",
    }
    for path in (snapshot, replica, f"{places['shares']}/{user.get(places['shares'])[0]['id']}"):
        user.post(f"{path}/metadata", metadata={"key": name})
    lock = make.lock(user, make.make_share(user), lock_reason=name)
    transfer = make.offer(user, make.make_share(user), name=name)
    if not admin.get(make.QOS_TYPES):
        admin.post(make.QOS_TYPES, qos_type={"name": "gold", "specs": {"a:b": "c"}})
    service = {"type": "ldap", "name": name, "password": secrets.token_hex(8)}
    service_id = user.post(f"{API}/security-services", security_service=service)["id"]
    group_snapshot = id_in(make.make_group_snapshot(user, group))
    snapshot_rule = user.act(snapshot, "allow_access", {"access_type": "ip", "access_to": "::1"})
    spare_network = make.make_share_network(user)
    attached = user.post(f"{API}/security-services", security_service={"type": "ldap"})["id"]
    joining = {"security_service_id": attached}
    user.act(f"{SHARE_NETWORKS}/{spare_network}", "add_security_service", joining)
    subnet_id = user.get(f"{SHARE_NETWORKS}/{network_id}/subnets")[0]["id"]
    user.post(f"{SHARE_NETWORKS}/{network_id}/subnets/{subnet_id}/metadata", metadata={"key": "1"})
    return {
        **{f"{key}/location_id": admin.get(path)[0]["id"] for key, path in places.items()},
        **dict.fromkeys(
            ["share_id", "resource-locks/resource_id", "same_host", "different_host"], id_in(share)
        ),
        **dict.fromkeys(["type_id", "share_type", "share_types", "new_share_type_id"], type_id),
        **dict.fromkeys(["network_id", "share_network_id", "new_share_network_id"], network_id),
        **dict.fromkeys(["group_id", "share_group_id"], id_in(group)),
        **dict.fromkeys(["rule_id", "access_id"], rule["id"]),
        **dict.fromkeys(["service_id", "security_service_id"], service_id),
        **dict.fromkeys(["current_service_id", "new_service_id"], service_id),
        **dict.fromkeys(["types/name", "share-group-types/name", "qos-types/name"], "a:b"),
        **dict.fromkeys(["quota-class-sets/name", "os-quota-class-sets/name"], "default"),
        "snapshot_id": id_in(snapshot),
        "backup_id": id_in(make.make_backup(user, make.make_share(user))),
        "replica_id": id_in(replica),
        **dict.fromkeys(["subnet_id", "share_network_subnet_id"], subnet_id),
        **dict.fromkeys(["server_id", "share_server_id"], id_in(make.server_of(admin, hosted))),
        "snapshots/access_id": snapshot_rule["id"],
        "encryption_key_ref": "a key",
        "lock_id": id_in(lock),
        "transfer_id": transfer["id"],
        "qos-types/type_id": "gold",
        **dict.fromkeys(["services/binary", "os-services/binary"], "manila-share"),
        "hosted_groups": hosted_groups,
        "hosted_share": id_in(hosted),
        "spare_network": spare_network,
        "bare_network": user.post(SHARE_NETWORKS, share_network={})["id"],
        "attached_service": attached,
        "share-group-snapshots/snapshot_id": group_snapshot,
        "source_share_group_snapshot_id": group_snapshot,
        "share-group-types/type_id": group_type_id,
        "share_group_type_id": group_type_id,
        "instance_id": instance,
        "snapshot-instances/instance_id": copy,
        "message_id": message["id"],
        "share_proto": "nfs",
        "access_type": "ip",
        "access_to": "10.1.0.1",
        "host": "skerry@delta#pool1",
        "key": "key",
    }
