"""How each operation is started, for the harness that fails and repeats every step."""

from skerry.share import operations, tables
from skerry.share.driver_values import backend_instance
from tests.network.factories import make_subnet
from tests.share import directories
from tests.share import factories as make
from tests.share.factories import RULES, SHARE_SERVERS, SHARES, SNAPSHOTS, isolated, make_share
from tests.support.scenarios import GONE, acting, deleting, id_in, recovering, removing, scenario


def _unmanaging(collection):
    return lambda cloud, resource_id: make.unmanage(cloud.admin, f"{collection}/{resource_id}")


def _denying(cloud, rule_id):
    rule = cloud.admin.get(f"{RULES}/{rule_id}")
    make.deny(cloud.admin, f"{SHARES}/{rule['share_id']}", rule)


def _deleting_with_snapshots(cloud, share_id):
    for snapshot in cloud.admin.get(SNAPSHOTS, share_id=share_id, all_tenants=1):
        cloud.admin.remove(f"{SNAPSHOTS}/{snapshot['id']}")
    cloud.admin.remove(f"{SHARES}/{share_id}")


def _deleting_with_shares(cloud, server_id):
    for share in cloud.admin.get(SHARES, all_tenants=1, share_server_id=server_id):
        _deleting_with_snapshots(cloud, share["id"])
    cloud.admin.remove(f"{SHARE_SERVERS}/{server_id}")


def _share(cloud, **fields):
    make.allow(cloud.demo, share := make_share(cloud.demo, **fields), "10.0.0.0/24")
    return share


def _snapshot(cloud):
    return make.make_snapshot(cloud.demo, make_share(cloud.demo))


def _empty_server(cloud):
    server = make.server_of(cloud.admin, share := make_share(cloud.demo, **isolated(cloud.demo)))
    cloud.demo.remove(share)
    return server


@scenario(operations.create_share_operation, ends="available", discard=deleting(SHARES))
def create_share(cloud):
    snapshot = _snapshot(cloud)
    return lambda: id_in(make.request_share(cloud.demo, snapshot_id=id_in(snapshot)))


@scenario(operations.delete_share_operation, ends=GONE, discard=deleting(SHARES))
def delete_share(cloud):
    return removing(cloud.demo, _share(cloud))


@scenario(
    operations.force_delete_share_operation,
    ends=GONE,
    discard=deleting(SHARES),
    forces="discard_share",
)
def force_delete_share(cloud):
    return acting(cloud.admin, _share(cloud), "force_delete")


@scenario(operations.extend_share_operation, ends="available", discard=deleting(SHARES))
def extend_share(cloud):
    return acting(cloud.demo, _share(cloud), "extend", {"new_size": 2})


@scenario(operations.shrink_share_operation, ends="available", discard=deleting(SHARES))
def shrink_share(cloud):
    return acting(cloud.demo, _share(cloud, size=2), "shrink", {"new_size": 1})


@scenario(operations.revert_share_operation, ends="available", discard=_deleting_with_snapshots)
def revert_share(cloud):
    snapshot = make.make_snapshot(cloud.demo, share := _share(cloud))
    return acting(cloud.demo, share, "revert", {"snapshot_id": id_in(snapshot)})


def _deleting_with_backups(cloud, share_id):
    for backup in cloud.demo.get(make.BACKUPS, share_id=share_id):
        cloud.demo.remove(f"{make.BACKUPS}/{backup['id']}")
    cloud.demo.remove(f"{SHARES}/{share_id}")


@scenario(operations.create_backup_operation, ends="available", discard=deleting(make.BACKUPS))
def create_backup(cloud):
    share = _share(cloud)
    return lambda: id_in(make.request_backup(cloud.demo, share))


@scenario(operations.restore_backup_operation, ends="available", discard=_deleting_with_backups)
def restore_backup(cloud):
    backup = make.make_backup(cloud.demo, _share(cloud))
    return lambda: cloud.demo.act(backup, "restore")["share_id"]


@scenario(operations.recover_share_operation, ends="available", discard=_deleting_with_backups)
def recover_share(cloud):
    make.make_backup(cloud.demo, share := _share(cloud))
    with cloud.node.db.read() as tx:
        lost = backend_instance(cloud.node.shares, tx, tables.SHARES.get(tx, id_in(share)))
    lost.driver.delete_share(lost.share, lost.server)
    return recovering(cloud, operations.recover_share_operation, id_in(share))


@scenario(
    operations.ensure_share_operation,
    ends="available",
    discard=_deleting_with_snapshots,
    alone=True,
)
def ensure_share(cloud):
    for earlier in cloud.demo.get(SHARES):  # The harness counts the steps of one share.
        _deleting_with_snapshots(cloud, earlier["id"])
    make.make_snapshot(cloud.demo, share := _share(cloud, availability_zone="az2"))
    return lambda: make.ensure_shares(cloud.admin, "delta") or id_in(share)


@scenario(operations.manage_share_operation, ends="available", discard=_unmanaging(SHARES))
def manage_share(cloud):
    body = make.release_share(cloud.admin, _share(cloud))
    return lambda: id_in(make.request_manage(cloud.admin, SHARES, body))


@scenario(operations.unmanage_share_operation, ends=GONE, discard=_unmanaging(SHARES))
def unmanage_share(cloud):
    return acting(cloud.admin, _share(cloud), "unmanage")


@scenario(operations.allow_access_operation, ends="active", discard=_denying)
def allow_access(cloud):
    share = make_share(cloud.demo, share_proto="CIFS")
    return lambda: id_in(make.request_rule(cloud.demo, share, "alice", kind="user"))


@scenario(operations.deny_access_operation, ends=GONE, discard=_denying)
def deny_access(cloud):
    rule = make.allow(cloud.demo, share := make_share(cloud.demo), "10.0.0.7")
    return lambda: cloud.demo.act(share, "deny_access", {"access_id": rule["id"]}) or rule["id"]


@scenario(operations.update_access_operation, ends="active", discard=_denying)
def update_access(cloud):
    rule_id = make.allow(cloud.demo, make_share(cloud.demo), "10.0.0.7")["id"]
    body = {"access_level": "ro"}
    return lambda: cloud.demo.put(f"{RULES}/{rule_id}", update_access=body) and rule_id


@scenario(operations.accept_transfer_operation, ends="available", discard=_deleting_with_snapshots)
def accept_transfer(cloud):
    make.make_snapshot(cloud.demo, share := _share(cloud))
    offered = make.offer(cloud.demo, share)
    return lambda: make.accept(cloud.stranger, offered)


@scenario(operations.accept_transfer_operation, ends="available", discard=deleting(SHARES))
def accept_transfer_in_place(cloud):
    offered = make.offer(cloud.demo, _share(cloud))
    return lambda: make.accept(cloud.demo, offered, clear_access_rules=True)


@scenario(operations.create_snapshot_operation, ends="available", discard=deleting(SNAPSHOTS))
def create_snapshot(cloud):
    share = make_share(cloud.demo)
    return lambda: id_in(make.request_snapshot(cloud.demo, share))


@scenario(operations.delete_snapshot_operation, ends=GONE, discard=deleting(SNAPSHOTS))
def delete_snapshot(cloud):
    return removing(cloud.demo, _snapshot(cloud))


@scenario(
    operations.force_delete_snapshot_operation,
    ends=GONE,
    discard=deleting(SNAPSHOTS),
    forces="discard_snapshot",
)
def force_delete_snapshot(cloud):
    return acting(cloud.admin, _snapshot(cloud), "force_delete")


@scenario(operations.manage_snapshot_operation, ends="available", discard=_unmanaging(SNAPSHOTS))
def manage_snapshot(cloud):
    body = make.release_snapshot(cloud.admin, _snapshot(cloud))
    return lambda: id_in(make.request_manage(cloud.admin, SNAPSHOTS, body))


@scenario(operations.unmanage_snapshot_operation, ends=GONE, discard=_unmanaging(SNAPSHOTS))
def unmanage_snapshot(cloud):
    return acting(cloud.admin, _snapshot(cloud), "unmanage")


@scenario(operations.create_server_operation, ends="active", discard=_deleting_with_shares)
def create_server(cloud):
    fields = isolated(cloud.demo)
    return lambda: id_in(make.server_of(cloud.admin, make.request_share(cloud.demo, **fields)))


@scenario(operations.delete_server_operation, ends=GONE, discard=deleting(SHARE_SERVERS))
def delete_server(cloud):
    return removing(cloud.admin, _empty_server(cloud))


@scenario(
    operations.change_security_service_operation, ends="active", discard=deleting(SHARE_SERVERS)
)
def change_security_service(cloud):
    network = make.network_of(server := cloud.admin.get(_empty_server(cloud)))
    choice = {"security_service_id": make.make_security_service(cloud.demo, directories.LDAP)}
    cloud.demo.act(network, "add_security_service_check", choice)
    return lambda: cloud.demo.act(network, "add_security_service", choice) and server["id"]


@scenario(operations.add_subnet_operation, ends="active", discard=_deleting_with_shares)
def add_subnet(cloud):
    share, server = make.make_hosted_share(cloud)
    network, subnet = (
        make.network_of(cloud.demo.get(share)),
        make_subnet(cloud.demo, cidr="10.9.0.0/24"),
    )
    return lambda: make.add_subnet(cloud.demo, network, subnet) and id_in(server)


def _server_to_migrate(cloud):
    share, server = make.make_hosted_share(cloud)
    make.allow(cloud.demo, share, "10.0.0.0/24")
    make.make_snapshot(cloud.demo, share)
    return server


def _server_half_way(cloud):
    destination = make.copy_server(cloud.admin, server := _server_to_migrate(cloud), "beta")
    return server, destination


@scenario(
    operations.start_server_migration_operation,
    ends="server_migrating",
    discard=_deleting_with_shares,
)
def migrate_server(cloud):
    body = make.server_migration_to("beta")
    return acting(cloud.admin, _server_to_migrate(cloud), "migration_start", body)


@scenario(
    operations.cancel_server_migration_operation, ends="active", discard=_deleting_with_shares
)
def cancel_server_migration(cloud):
    return acting(cloud.admin, _server_half_way(cloud)[0], "migration_cancel")


@scenario(operations.complete_server_migration_operation, ends=GONE, discard=_deleting_with_shares)
def complete_server_migration(cloud):
    return acting(cloud.admin, _server_half_way(cloud)[0], "migration_complete")


@scenario(operations.activate_server_operation, ends="active", discard=_deleting_with_shares)
def activate_server(cloud):
    server, _ = _server_half_way(cloud)
    return lambda: cloud.admin.act(server, "migration_complete")


@scenario(operations.manage_server_operation, ends="active", discard=_unmanaging(SHARE_SERVERS))
def manage_server(cloud):
    body = make.release_server(cloud.admin, _empty_server(cloud))
    return lambda: id_in(make.request_manage(cloud.admin, SHARE_SERVERS, body))


@scenario(operations.unmanage_server_operation, ends=GONE, discard=_unmanaging(SHARE_SERVERS))
def unmanage_server(cloud):
    return acting(cloud.admin, _empty_server(cloud), "unmanage")


@scenario(
    operations.force_unmanage_server_operation,
    ends=GONE,
    discard=_unmanaging(SHARE_SERVERS),
    forces="release_server",
)
def force_unmanage_server(cloud):
    return acting(cloud.admin, _empty_server(cloud), "unmanage", {"force": True})


def _replica(cloud):
    make.allow(cloud.demo, share := make.make_replicated(cloud), "10.0.0.0/24")
    make.make_snapshot(cloud.demo, share)
    return share, make.make_replica(cloud.demo, share)


def _migrating(cloud, **options):
    share = _share(cloud, availability_zone="az1")
    if not options:
        make.make_snapshot(cloud.demo, share)
    return share, make.migration_to("delta", **options)


def _migrated_half_way(cloud):
    share, body = _migrating(cloud)
    cloud.admin.act(share, "migration_start", body)
    return share


def _group(cloud):
    make_share(cloud.demo, share_group_id=id_in(group := make.make_group(cloud.demo)))
    return group


def _deleting_group(cloud, group_id):
    for share in cloud.demo.get(SHARES, share_group_id=group_id):
        cloud.demo.remove(f"{SHARES}/{share['id']}")
    cloud.demo.remove(f"{make.GROUPS}/{group_id}")


@scenario(operations.create_replica_operation, ends="available", discard=deleting(make.REPLICAS))
def create_replica(cloud):
    share, _ = _replica(cloud)
    return lambda: id_in(make.request_replica(cloud.demo, share))


@scenario(operations.sync_replica_operation, ends="available", discard=deleting(make.REPLICAS))
def sync_replica(cloud):
    share, replica = _replica(cloud)
    make.make_snapshot(cloud.demo, share)
    return acting(cloud.admin, replica, "resync")


@scenario(operations.delete_replica_operation, ends=GONE, discard=deleting(make.REPLICAS))
def delete_replica(cloud):
    return removing(cloud.demo, _replica(cloud)[1])


@scenario(
    operations.force_delete_replica_operation,
    ends=GONE,
    discard=deleting(make.REPLICAS),
    forces="discard_replica",
)
def force_delete_replica(cloud):
    return acting(cloud.admin, _replica(cloud)[1], "force_delete")


@scenario(operations.promote_replica_operation, ends="available", discard=_deleting_with_snapshots)
def promote_replica(cloud):
    _, replica = _replica(cloud)
    return lambda: cloud.demo.act(replica, "promote")["share_id"]


@scenario(operations.start_migration_operation, ends="migrating", discard=_deleting_with_snapshots)
def migrate_share(cloud):
    share, body = _migrating(cloud)
    return acting(cloud.admin, share, "migration_start", body)


@scenario(operations.start_migration_operation, ends="migrating", discard=_deleting_with_snapshots)
def migrate_share_by_host(cloud):
    share, body = _migrating(cloud, force_host_assisted_migration=True)
    return acting(cloud.admin, share, "migration_start", body)


@scenario(
    operations.complete_migration_operation, ends="available", discard=_deleting_with_snapshots
)
def complete_migration(cloud):
    return acting(cloud.admin, _migrated_half_way(cloud), "migration_complete")


@scenario(operations.cancel_migration_operation, ends="available", discard=_deleting_with_snapshots)
def cancel_migration(cloud):
    return acting(cloud.admin, _migrated_half_way(cloud), "migration_cancel")


@scenario(operations.create_group_operation, ends="available", discard=_deleting_group)
def create_group(cloud):
    source = id_in(make.make_group_snapshot(cloud.demo, _group(cloud)))
    return lambda: id_in(make.request_group(cloud.demo, source_share_group_snapshot_id=source))


@scenario(
    operations.create_group_snapshot_operation,
    ends="available",
    discard=deleting(make.GROUP_SNAPSHOTS),
)
def create_group_snapshot(cloud):
    group = _group(cloud)
    return lambda: id_in(make.request_group_snapshot(cloud.demo, group))


@scenario(
    operations.delete_group_snapshot_operation, ends=GONE, discard=deleting(make.GROUP_SNAPSHOTS)
)
def delete_group_snapshot(cloud):
    return removing(cloud.demo, make.make_group_snapshot(cloud.demo, _group(cloud)))
