"""Making shares and the resources around them, through the API."""

import uuid

from skerry.cli.client import Refused, until
from skerry.share.extra_specs import FEATURES, HANDLES_SERVERS
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in

SHARES, SNAPSHOTS, RULES, SHARE_NETWORKS, SHARE_SERVERS, TYPES = (
    f"/share/v2/{name}"
    for name in (
        *("shares", "snapshots", "share-access-rules"),
        *("share-networks", "share-servers", "types"),
    )
)

BACKUPS = "/share/v2/share-backups"
SECURITY_SERVICES = "/share/v2/security-services"
LOCKS, TRANSFERS, QOS_TYPES = (
    f"/share/v2/{name}" for name in ("resource-locks", "share-transfers", "qos-types")
)
REPLICAS, GROUPS, GROUP_SNAPSHOTS = (
    f"/share/v2/share-{name}" for name in ("replicas", "groups", "group-snapshots")
)


def make_share_network(user, subnet=None):
    """Return the id of a share network, by default on a new subnet."""
    return user.post(SHARE_NETWORKS, share_network=neutron_ids(subnet or make_subnet(user)))["id"]


def neutron_ids(subnet):
    return {"neutron_net_id": subnet["network_id"], "neutron_subnet_id": subnet["id"]}


def add_subnet(user, network, subnet, **fields):
    """Return the path of a share network's new subnet."""
    made = user.post(f"{network}/subnets", **{"share-network-subnet": neutron_ids(subnet) | fields})
    return f"{network}/subnets/{made['id']}"


def make_security_service(user, fields):
    return user.post(SECURITY_SERVICES, security_service=fields)["id"]


def is_compatible(user, network, action, body):
    return user.act(network, f"{action}_check", body)["compatible"]


def change_network(user, network, action, body):
    """Check a change of security services, make it, and wait for the servers to follow."""
    if not is_compatible(user, network, action, body | {"reset_operation": True}):
        raise Refused(user.messages(id_in(network))[0])
    user.act(network, action, body)
    user.wait(network, "active")


def add_service(user, share_fields, wanted):
    body = {"security_service_id": make_security_service(user, wanted)}
    change_network(user, network_of(share_fields), "add_security_service", body)


def replace_service(user, share_fields, wanted):
    """Replace the security service of this type, in the share network of these fields."""
    network = network_of(share_fields)
    attached = user.get(SECURITY_SERVICES, share_network_id=id_in(network))
    (old,) = [each["id"] for each in attached if each["type"] == wanted["type"]]
    body = {"current_service_id": old, "new_service_id": make_security_service(user, wanted)}
    change_network(user, network, "update_security_service", body)


def secured(user, subnet, *services):
    """Return the fields that put a share on a share server with these security services."""
    fields = isolated(user, subnet) | {"availability_zone": "az1"}
    for each in services:
        choice = {"security_service_id": make_security_service(user, each)}
        user.act(network_of(fields), "add_security_service", choice)
    return fields


def network_of(share_fields):
    return f"{SHARE_NETWORKS}/{share_fields['share_network_id']}"


def isolated(user, subnet=None):
    """Return the fields that put a share on a share server of its own."""
    return {"share_type": "isolated", "share_network_id": make_share_network(user, subnet)}


def request_share(user, **fields):
    """Return the path of a share that has been accepted."""
    return f"{SHARES}/{user.post(SHARES, share={'share_proto': 'NFS', 'size': 1} | fields)['id']}"


def make_share(user, **fields):
    user.wait(path := request_share(user, **fields), "available")
    return path


def request_snapshot(user, share):
    return f"{SNAPSHOTS}/{user.post(SNAPSHOTS, snapshot={'share_id': id_in(share)})['id']}"


def make_snapshot(user, share):
    user.wait(path := request_snapshot(user, share), "available")
    return path


def request_backup(user, share, **options):
    wanted = {"share_id": id_in(share), "backup_options": options}
    return f"{BACKUPS}/{user.post(BACKUPS, share_backup=wanted)['id']}"


def make_backup(user, share, **options):
    user.wait(path := request_backup(user, share, **options), "available")
    return path


def request_rule(user, share, to, level="rw", kind="ip"):
    wanted = {"access_type": kind, "access_to": to, "access_level": level}
    return f"{RULES}/{user.act(share, 'allow_access', wanted)['id']}"


def allow(user, share, to, level="rw", kind="ip"):
    """Return the view of an active rule."""
    return user.wait(request_rule(user, share, to, level, kind), "active")


def deny(user, share, rule):
    user.act(share, "deny_access", {"access_id": rule["id"]})
    user.wait_until_gone(f"{RULES}/{rule['id']}")


def change_level(user, rule, level):
    user.put(path := f"{RULES}/{rule['id']}", update_access={"access_level": level})
    return user.wait(path, "active")


def lock(user, path, **fields):
    """Lock a share or a rule, and return the lock's path."""
    kind = "access_rule" if path.startswith(RULES) else "share"
    wanted = {"resource_id": id_in(path), "resource_type": kind} | fields
    return f"{LOCKS}/{user.post(LOCKS, resource_lock=wanted)['id']}"


def offer(user, share, **fields):
    """Return a new transfer, with its key."""
    return user.post(TRANSFERS, transfer={"share_id": id_in(share)} | fields)


def accept(user, transfer, **fields):
    body = {"auth_key": transfer["auth_key"]} | fields
    user.post(f"{TRANSFERS}/{transfer['id']}/accept", accept=body)
    return transfer["resource_id"]


def transfer(giver, taker, share, **fields):
    accept(taker, offer(giver, share), **fields)
    return taker.wait(share, "available")


def export_of(user, share):
    return user.get(f"{share}/export_locations")[0]["path"]


def server_of(admin, share):
    return f"{SHARE_SERVERS}/{admin.get(share)['share_server_id']}"


def make_type(admin, *, servers=False, features=True, **extra_specs):
    """Return the name of a new share type that has every feature, or asks for none."""
    name = f"type-{uuid.uuid4().hex}"
    extra_specs = (
        dict.fromkeys(FEATURES * features, True) | {HANDLES_SERVERS: servers} | extra_specs
    )
    admin.post(TYPES, share_type={"name": name, "extra_specs": extra_specs})
    return name


def make_replicated(cloud, **fields):
    """Return a share in az1 that can have replicas."""
    servers = "share_network_id" in fields
    kind = make_type(cloud.admin, servers=servers, replication_type="readable")
    return make_share(cloud.demo, **{"availability_zone": "az1"} | fields | {"share_type": kind})


def request_replica(user, share, **fields):
    made = user.post(REPLICAS, share_replica={"share_id": id_in(share)} | fields)
    return f"{REPLICAS}/{made['id']}"


def make_replica(user, share, **fields):
    user.wait(path := request_replica(user, share, **fields), "available")
    return path


def active_replica(user, share):
    found = user.get(REPLICAS, share_id=id_in(share))
    (active,) = [each for each in found if each["replica_state"] == "active"]
    return f"{REPLICAS}/{active['id']}"


def migration_to(host, **options):
    flags = ("writable", "preserve_metadata", "preserve_snapshots", "nondisruptive")
    return (
        dict.fromkeys(flags, False) | {"host": host if "@" in host else f"skerry@{host}"} | options
    )


def request_group(user, **fields):
    return f"{GROUPS}/{user.post(GROUPS, share_group=fields)['id']}"


def make_group(user, **fields):
    user.wait(path := request_group(user, **fields), "available")
    return path


def request_group_snapshot(user, group):
    made = user.post(GROUP_SNAPSHOTS, share_group_snapshot={"share_group_id": id_in(group)})
    return f"{GROUP_SNAPSHOTS}/{made['id']}"


def make_group_snapshot(user, group):
    user.wait(path := request_group_snapshot(user, group), "available")
    return path


def unmanage(admin, path):
    admin.act(path, "unmanage")
    admin.wait_until_gone(path)


def release_share(admin, share):
    """Unmanage a share, and return the body of the request that manages it again."""
    view = admin.get(share)
    body = {
        "service_host": view["host"],
        "protocol": view["share_proto"],
        "export_path": export_of(admin, share),
        "share_type": view["share_type"],
        "share_server_id": view["share_server_id"],
    }
    unmanage(admin, share)
    return body


def release_snapshot(admin, snapshot):
    body = {key: admin.get(snapshot)[key] for key in ("share_id", "provider_location")}
    unmanage(admin, snapshot)
    return body


def release_server(admin, server):
    body = {key: admin.get(server)[key] for key in ("host", "identifier", "share_network_id")}
    unmanage(admin, server)
    return body


def request_manage(admin, collection, body):
    """Return the path of what is being managed."""
    noun = {SHARES: "share", SNAPSHOTS: "snapshot", SHARE_SERVERS: "share_server"}[collection]
    return f"{collection}/{admin.post(f'{collection}/manage', **{noun: body})['id']}"


def manage(admin, collection, body):
    path = request_manage(admin, collection, body)
    admin.wait(path, "active" if collection == SHARE_SERVERS else "available")
    return path


def make_hosted_share(cloud, **fields):
    """Return a share and its server."""
    fields = isolated(cloud.demo) | {"availability_zone": "az1"} | fields
    return (share := make_share(cloud.demo, **fields)), server_of(cloud.admin, share)


def why_manage_fails(admin, collection, body):
    """Return why a manage fails. Its record is then released."""
    admin.wait(path := request_manage(admin, collection, body), "manage_error")
    unmanage(admin, path)
    return admin.messages(id_in(path))[0]


SMALL_POOL = [
    f"share.backends.delta.{s}" for s in ("capacity_gib=10", "max_over_subscription_ratio=1")
]


def server_migration_to(host, **options):
    flags = {"writable": True, "preserve_snapshots": True, "nondisruptive": False}
    return flags | {"host": host if "@" in host else f"skerry@{host}"} | options


def copy_server(admin, server, host, **options):
    """Start a server's migration, wait for its first phase, and return the destination."""
    admin.act(server, "migration_start", server_migration_to(host, **options))
    view = await_task_state(admin, server, "migration_driver_phase1_done")
    (destination,) = admin.get(
        SHARE_SERVERS, source_share_server_id=view["id"], status="server_migrating_to"
    )
    return f"{SHARE_SERVERS}/{destination['id']}"


def complete_server_migration(admin, server):
    destination = f"{SHARE_SERVERS}/{admin.act(server, 'migration_complete')}"

    def is_over():
        reply = admin.send("GET", server)
        if reply.is_success and reply.json()["share_server"]["status"] in ("active", "error"):
            raise Refused(admin.messages(id_in(server))[0])
        return not reply.is_success

    until(is_over, "the source to go")
    return destination


def await_task_state(admin, server, wanted):
    def reached():
        if (view := admin.get(server))["task_state"] == "migration_error" != wanted:
            raise Refused(until(lambda: admin.messages(view["id"]), "a message")[0])
        return view if view["task_state"] == wanted else None

    return until(reached, wanted)


def ensure_shares(admin, backend):
    admin.post("/share/v2/services/ensure-shares", host=f"skerry@{backend}")
